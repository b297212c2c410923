# frozen_string_literal: true

require_relative 'lookup'
require_relative 'signature'

using NyxShim::Originals

module NyxShim
  # A manifest's `entry`: a method, and the object to call it on.
  class Entry
    # Seconds. An object that takes longer to build is kept for later inputs.
    SLOW = 0.02

    # @param spec [String] the method's name
    # @param file [String]
    # @param fixed [Hash{String => Object}] the manifest's `args`
    def initialize(spec, file, fixed)
      @found = Lookup.find(spec, file)
      @built = 0
      scope = @found.scope
      @signature = Signature.new(@found.definition, scope, fixed)
      return unless @found.on_instance && scope.is_a?(Class) && !shared?

      @constructor = Signature.new(scope.instance_method(:initialize), scope, fixed)
      # A method without parameters works on what its object was made from.
      @through_constructor = @signature.names.empty? && @constructor.inputs.any?
    end

    # @return [Hash] the fields of the `loaded` message
    def about
      file, line = @found.definition.source_location
      signature = @through_constructor ? @constructor : @signature
      variants = [signature.variants, @constructor&.variants || 1].max
      { params: signature.inputs, variants: variants, file: file, line: line }
    end

    # @param param [String, nil]
    # @param variant [Integer]
    # @param input [String]
    # @param values [Hash{String => String}] text for other parameters
    # @return [Proc] the call with this input
    def prepare(param, variant, input, values)
      texts = values.merge(param => input)
      return @signature.bind(receiver(variant), @found.name, texts, variant) unless @through_constructor

      construct = @constructor.bind(@found.scope, :new, texts, variant)
      -> { @signature.bind(construct.call, @found.name, {}, variant).call }
    end

    private

    def shared? = @found.scope.respond_to?(:instance) && !@found.scope.respond_to?(:new)

    def receiver(variant)
      scope = @found.scope
      return scope unless @found.on_instance
      return Object.new.extend(scope) unless scope.is_a?(Class)

      shared? ? scope.instance : construct(variant)
    end

    def construct(variant)
      return @object if @keep

      started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      @object = @constructor.bind(@found.scope, :new, {}, variant).call
      # The first one may be slow only because it loads libraries, and a later one because the machine is busy.
      @keep = (@built += 1) == 2 && Process.clock_gettime(Process::CLOCK_MONOTONIC) - started > SLOW
      @object
    rescue StandardError
      # It may work only once, as when it creates a table.
      @object or Kernel.raise
    end
  end
end
