# frozen_string_literal: true

module NyxShim
  # Makes values that suit a Usage: harmless ones, or ones that carry the input.
  module Values
    HARMLESS = '1'
    PLACEHOLDER = '{input}'
    FOLDER = /(?:\A|_)(?:dir|directory|folder|root|base)(?:_path)?\z/
    QUERIES = %i[execute execute2 execute_batch get_first_row get_first_value prepare query].freeze
    STREAM = %i[read gets readlines puts write rewind close string].freeze
    # The first of these that has every method that is called gives the shape.
    CLASSES = { text: String, list: Array, table: Hash, number: Integer, callable: Proc }.freeze
    DEFAULTS = { Array => :list, Hash => :table, TrueClass => :flag, FalseClass => :flag }.freeze

    class << self
      # @param usage [Usage]
      # @param default [Object] the parameter's default value, if it is known
      # @return [Symbol] the name of the function below that builds such a value
      def shape(usage, default = nil)
        calls = usage.calls - Object.instance_methods
        return :table if usage.signs.include?(:pairs) || (usage.keys.any? && calls.none? { |name| text_only?(name) })
        return DEFAULTS[default.class] if DEFAULTS.key?(default.class)
        return :list if usage.signs.include?(:splatted) && calls.empty?
        return :number if usage.signs.include?(:numeric)

        shape_with(calls)
      end

      # @param usage [Usage]
      # @param variant [Integer]
      # @param input [String, nil] nil for a harmless value
      # @param shape [Symbol]
      # @param name [#to_s] what the value is called
      # @return [Object]
      def build(usage, variant, input, shape: shape(usage), name: nil)
        return pick(usage.constants, variant) if !input && usage.constants.any?
        return folder if !input && shape == :text && FOLDER.match?(name.to_s)

        __send__(shape, usage, variant, input)
      end

      # @param usage [Usage]
      # @return [Integer] how many variants give it different values
      def variety(usage)
        parts = usage.keys.size > 1 ? usage.keys.size + 1 : 1
        [parts, usage.constants.uniq.size + 1, *usage.keys.each_value.map { |each| variety(each) }].max
      end

      # @param value [Object] one that was built with PLACEHOLDER for the input
      # @return [String] source for it, or for text where it has none
      def spell(value)
        case value
        when PLACEHOLDER then 'input'
        when Array then "[#{value.map { |item| spell(item) }.join(', ')}]"
        when Hash then "{ #{value.map { |pair| pair.map { |part| spell(part) }.join(' => ') }.join(', ')} }"
        when Proc then 'proc { |value| value }'
        when String then value == folder ? "'.'" : value.inspect
        when Symbol, Numeric, true, false, nil then value.inspect
        else spell(value.respond_to?(:string) ? value.string : HARMLESS)
        end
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

      # The last choice is none of the constants, for an `else`.
      def pick(constants, variant) = [*constants.uniq, HARMLESS].then { |all| all[variant % all.size].dup }

      def folder
        path = File.join(ENV.fetch('TMPDIR', '/tmp'), 'nyx-folder')
        Dir.mkdir(path) unless File.directory?(path)
        path
      end

      def text(_usage, _variant, input) = (input || HARMLESS).dup
      def number(_usage, _variant, input) = input&.dup || 1
      def flag(_usage, variant, _input) = variant.odd?
      def callable(*) = proc { |value| value }
      def database(*) = ::SQLite3::Database.new(':memory:')
      def list(usage, variant, input) = [build(usage.item || Usage.new, variant, input)]
      def pathname(_usage, _variant, input) = ::Pathname.new(input || folder)

      def stream(usage, variant, input)
        Kernel.require 'stringio'
        ::StringIO.new(text(usage, variant, input))
      end

      # Variant 0 gives the input to every open field, and each later one to a single field.
      def table(usage, variant, input)
        return { text(usage, variant, input) => text(usage, variant, input) } if usage.keys.empty?

        chosen = usage.keys.keys[(variant - 1) % usage.keys.size] if variant.positive?
        usage.keys.to_h do |key, field|
          carries = chosen ? key == chosen : field.constants.empty? && !FOLDER.match?(key.to_s)
          [key, build(field, variant, (input if carries || usage.keys.size == 1), name: key)]
        end
      end

      # Text that also answers what is asked of it. A method that String gains later still wins.
      def object(usage, variant, input)
        text(usage, variant, input).tap do |value|
          value.define_singleton_method(:method_missing) do |name, *args|
            next super(name, *args) unless usage.calls.include?(name)

            name.end_with?('?') || Values.build(usage.results[name], variant, input, name: name)
          end
        end
      end
    end
  end
end
