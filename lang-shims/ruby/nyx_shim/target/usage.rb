# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # What a method does with one value, which stands in for the type that Ruby does not declare.
  class Usage
    # @return [Array<Symbol>] the methods that are called on it
    attr_reader :calls
    # @return [Array] the literals that it is compared with
    attr_reader :constants
    # @return [Array] harmless values that may pass a check on it
    attr_reader :samples
    # @return [Array<Boolean>] for each test of its truth, the value with which the work seems to go on
    attr_reader :truths
    # @return [Hash{Object => Usage}] by the key that is looked up in it
    attr_reader :keys
    # @return [Hash{Symbol => Usage}] what is done with the result of each call
    attr_reader :results
    # @return [Array<Symbol>] further signs: :numeric, :splatted, :pairs, :indexed, :file, :folder, :commanded
    #   (a method is called on it with arguments) and :used (it goes somewhere that is not followed)
    attr_reader :signs
    # @return [Usage, nil] what is done with each item, if it is iterated
    attr_accessor :item
    # @return [Integer] how many items it needs, if it is a list
    attr_accessor :length
    # @return [Module, nil] the class that is demanded or documented
    attr_accessor :type

    def initialize(constants = [], samples = [])
      @constants = constants
      @samples = samples
      @calls, @signs, @truths = Array.new(3) { [] }
      @keys, @results = Array.new(2) { Hash.new { |table, key| table[key] = Usage.new } }
      @length = 1
    end

    # @return [Usage] that of a converted value: what it is compared with is the original's, but its methods are not
    def converted = @converted ||= Usage.new(constants, samples)

    # @return [Boolean] whether nothing but its truth matters
    def switch? = !truths.empty? && [calls, signs, keys, constants].all?(&:empty?)

    # @return [Array] the values among which the code chooses
    def options = @options ||= switch? ? [truths.first, !truths.first] : constants.uniq
  end
end
