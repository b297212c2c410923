# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Decides which kind of value suits a Usage.
  module Shape
    QUERIES = %i[execute execute2 execute_batch get_first_row get_first_value prepare query].freeze
    STREAM = %i[read gets readlines puts write rewind close string].freeze
    # The first of these that has every method that is called gives the shape.
    CLASSES = { text: String, list: Array, table: Hash, number: Integer, callable: Proc, time: Time }.freeze
    DEFAULTS = { Array => :list, Hash => :table, TrueClass => :flag, FalseClass => :flag }.freeze
    TYPES = { 'Array' => :list, 'Hash' => :table, 'Integer' => :number, 'Numeric' => :number, 'Float' => :number,
              'Proc' => :callable, 'Time' => :time, 'Pathname' => :pathname, 'IO' => :stream, 'String' => :text,
              'Symbol' => :symbol, 'Object' => nil, 'SQLite3::Database' => :database }.freeze

    class << self
      # @param usage [Usage]
      # @param default [Object] the parameter's default value, if it is known
      # @return [Symbol] the name of the function of Values that builds such a value
      def of(usage, default = nil)
        calls = usage.calls - Object.instance_methods
        return :table if usage.signs.include?(:pairs) || (usage.keys.any? && calls.none? { |name| text_only?(name) })
        return DEFAULTS[default.class] if DEFAULTS.key?(default.class)

        declared = TYPES.fetch(usage.type.name, :object) if usage.type.is_a?(Class)
        return declared if declared
        return :list if calls.empty? && (usage.signs.include?(:splatted) || indexed?(usage))
        return :number if usage.signs.include?(:numeric) || default.is_a?(Numeric)

        shape_with(calls)
      end

      private

      def text_only?(name) = String.method_defined?(name) && !Hash.method_defined?(name)

      def shape_with(calls)
        known = CLASSES.find { |_, type| calls.all? { |name| type.method_defined?(name) } }
        return known.first if known
        return :database if defined?(::SQLite3::Database) && (calls & QUERIES).any?
        return :stream if (calls - STREAM).empty?

        defined?(::Pathname) && calls.all? { |name| ::Pathname.method_defined?(name) } ? :pathname : :object
      end

      # Text is indexed too, but is then used whole as well, or compared a character at a time.
      def indexed?(usage)
        usage.signs.uniq == [:indexed] && usage.item.constants.none? { |each| each.to_s.size == 1 }
      end
    end
  end
end
