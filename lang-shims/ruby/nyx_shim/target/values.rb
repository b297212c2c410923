# frozen_string_literal: true

require_relative 'objects'
require_relative 'shape'
require_relative 'swallowed'
require_relative 'usage'

using NyxShim::Originals

module NyxShim
  # Makes values that suit a Usage: harmless ones, or ones that carry the input.
  module Values
    HARMLESS = '1'
    ANY = Usage.new
    PLACEHOLDER = '{input}'
    FOLDER = /(?:\A|_)(?:dir|directory|folder|root|base)(?:_path)?\z/

    @shapes, @choices, @plans = Array.new(3) { {}.compare_by_identity }

    class << self
      # @param usage [Usage]
      # @param variant [Integer]
      # @param input [String, nil] nil for a harmless value
      # @param shape [Symbol]
      # @param name [#to_s] what the value is called
      # @return [Object]
      def build(usage, variant, input, shape: shape_of(usage), name: nil)
        return __send__(shape, usage, variant, input) if input

        choices = choices(usage, shape)
        # The last choice is none of them, for an `else`.
        choice = variant % (choices.size + 1)
        return choices[choice].dup if choice < choices.size
        return folder if shape == :text && (FOLDER.match?(name.to_s) || usage.signs.include?(:folder))

        __send__(shape, usage, variant, nil)
      end

      # @param usage [Usage]
      # @return [Integer] how many variants give it different values
      def variety(usage)
        own = usage.switch? ? 2 : choices(usage, shape_of(usage)).size + 1
        [own, plans(usage).size, *(variety(usage.item) if usage.item)].max
      end

      # @param value [Object] one that was built with PLACEHOLDER for the input
      # @return [String] source for it, or for text where it has none
      def spell(value)
        case value
        when PLACEHOLDER then 'input'
        when Array then "[#{value.map { |item| spell(item) }.join(', ')}]"
        when Hash then "{ #{value.map { |pair| pair.map { |part| spell(part) }.join(' => ') }.join(', ')} }"
        when Proc then 'proc { |value| value }'
        when String then value.start_with?(folder) ? "'.'" : value.inspect
        when Symbol, Numeric, true, false, nil then value.inspect
        else spell(value.respond_to?(:string) ? value.string : HARMLESS)
        end
      end

      private

      def shape_of(usage) = @shapes[usage] ||= Shape.of(usage)

      def choices(usage, shape)
        @choices[usage] ||=
          case shape
          when :text
            numbers = usage.results.slice(:to_i, :to_f).values.flat_map { |each| each.options + each.samples }
            usage.options | usage.samples | numbers.map(&:to_s) | (usage.signs.include?(:file) ? [file] : [])
          when :number then usage.options | usage.samples
          else usage.options
          end
      end

      # For each variant of a table: the fields that get the input, and the variant of every field.
      def plans(usage)
        @plans[usage] ||= begin
          fields = usage.keys
          open, closed = fields.keys.partition { |key| fields[key].options.empty? && !FOLDER.match?(key.to_s) }
          open, closed = closed, open if open.empty?
          varied = (1...(fields.values.map { |field| variety(field) }.max || 1)).map { |choice| [open, choice] }
          alone = (open + closed.reject { |key| fields[key].switch? }).map { |key| [[key], 0] }
          [[open, 0], *Array.new([varied.size, alone.size].max) { [alone[_1], varied[_1]] }.flatten(1).compact].uniq
        end
      end

      def file = File.join(folder, 'nyx-file').tap { |path| File.write(path, HARMLESS) }

      def folder
        path = File.join(ENV.fetch('TMPDIR', '/tmp'), 'nyx-folder')
        Dir.mkdir(path) unless File.directory?(path)
        path
      end

      def text(_usage, _variant, input) = (input || HARMLESS).dup
      def number(_usage, _variant, input) = input&.dup || 1
      def symbol(_usage, _variant, input) = (input || HARMLESS).scrub.to_sym
      def time(usage, variant, input) = input ? object(usage, variant, input) : Time.at(0).utc
      def flag(_usage, variant, _input) = variant.odd?
      def callable(*) = proc { |value| value }
      def database(*) = ::SQLite3::Database.new(':memory:')
      def list(usage, variant, input) = Array.new(usage.length) { build(usage.item || ANY, variant, input) }
      def pathname(_usage, _variant, input) = ::Pathname.new(input || folder)

      def stream(usage, variant, input)
        Kernel.require 'stringio'
        ::StringIO.new(text(usage, variant, input))
      end

      def table(usage, variant, input)
        return { text(usage, variant, input) => text(usage, variant, input) } if usage.keys.empty?

        carriers, choice = plans(usage).then { |all| all[variant % all.size] }
        usage.keys.to_h { |key, field| [key, build(field, choice, (input if carriers.include?(key)), name: key)] }
      end

      def object(usage, variant, input) = Objects.build(usage, variant, input) || made_up(usage, variant, input)

      # Text that also answers what is asked of it. A method that String gains later still wins.
      def made_up(usage, variant, input)
        text(usage, variant, input).tap do |value|
          value.define_singleton_method(:method_missing) do |name, *args|
            next super(name, *args) unless usage.calls.include?(name)

            Swallowed.note(name, args)
            name.end_with?('?') || Values.build(usage.results[name], variant, input, name: name)
          end
        end
      end
    end
  end
end
