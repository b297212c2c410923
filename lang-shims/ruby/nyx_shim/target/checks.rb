# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Reads the checks that code makes on a value, and notes what would pass them.
  class Checks
    SAMPLES = %w[1 a A abcdefgh a.txt example.test a@example.test http://example.test/ https://example.test/ 1.0.0
                 v1.0.0 2020-01-01 12:00 1x1 1234 12345678 #000000 A-1 AB /a
                 00000000-0000-4000-8000-000000000000].freeze
    MEMBERSHIP = %i[include? member? cover? key? has_key? fetch [] === match? match =~].freeze
    ORDER = { :< => 0, :>= => 0, :> => 1, :<= => 1, :between? => 0 }.freeze
    ARITHMETIC = %i[+ - / < > <= >= clamp between?].freeze
    # Their argument is a number.
    COUNTED = %i[* / - ** < > <= >= first last take drop ljust rjust center round sleep each_slice upto].freeze
    EXITS = %i[raise fail abort exit throw].freeze
    ON_DISK = { file: %i[file? exist? readable? read readlines foreach size], folder: %i[directory? chdir] }.freeze

    # @param syntax [Syntax]
    def initialize(syntax)
      @syntax = syntax
    end

    # The value is the receiver of a call.
    # @return [void]
    def receiver(usage, call, name, argument)
      other = @syntax.value(argument)
      usage.signs << :numeric if ARITHMETIC.include?(name) && other.is_a?(Numeric)
      case name
      when :==, :!=, :eql?, :casecmp?, :match?, :match, :=~ then against(usage, other, wanted(call))
      when :!~ then against(usage, other, !wanted(call))
      when :is_a?, :kind_of?, :instance_of? then demand(usage, other, call)
      when :start_with?, :end_with?, :include? then affix(usage, name, other, wanted(call))
      when *ORDER.keys then bound(usage, name, other, wanted(call))
      end
    end

    # The value is an argument of a call.
    # @return [void]
    def argument(usage, call, name, receiver)
      holder = @syntax.value(receiver)
      usage.signs << :numeric if COUNTED.include?(name) || (name == :+ && holder.is_a?(Numeric))
      usage.signs.concat(on_disk(holder, name))
      return demand(usage, holder, call) if name == :=== && holder.is_a?(Module)

      against(usage, holder, wanted(call)) if name == :== || (MEMBERSHIP.include?(name) && !holder.is_a?(String))
    end

    # @param other [Object] a value, or a collection, range or pattern of values, that is tested for
    # @param good [Boolean] whether a match seems to let the work go on
    # @return [void]
    def against(usage, other, good = nil)
      case other
      when String, Symbol, Numeric then usage.constants << other
      when Regexp then match(usage, other, good)
      when Range then range(usage, other.begin, good)
      when Hash then against(usage, other.keys)
      when Array then other.first(16).each { |each| against(usage, each) }
      else against(usage, other.to_a) if defined?(::Set) && other.is_a?(::Set)
      end
    end

    # `send("show_#{name}")` chooses among the file's methods.
    # @return [void]
    def interpolation(usage, part)
      usage.signs << :used
      text, _, call = @syntax.above(part)
      prefix = @syntax.parts(text).first
      return unless prefix.is_a?(String) && !prefix.empty? && %i[send public_send].include?(Tree.call(call)&.at(1))

      names = @syntax.definitions(part).map { |each| @syntax.parts(each)[-2].name }
      usage.constants.concat(names.select { |name| name.start_with?(prefix) }.map { _1.delete_prefix(prefix) })
    end

    # @param test [Tree::Node] a condition
    # @return [Boolean] its value with which the work seems to go on
    def wanted(test)
      outer = @syntax.parent(test)
      return !wanted(outer) if outer.type == :OPCALL && @syntax.parts(outer)[1] == :!
      return wanted(outer) if Tree.node?(outer, :AND, :OR)
      return true unless Tree.node?(outer, :IF, :UNLESS)

      yes, = branches(outer)
      !yes.nil? && !exits?(yes)
    end

    private

    def branches(node) = @syntax.parts(node).drop(1).then { |both| node.type == :UNLESS ? both.reverse : both }

    def exits?(node)
      node = node.children.last if Tree.node?(node, :BLOCK)
      Tree.node?(node, :RETURN, :NEXT, :BREAK) || EXITS.include?(Tree.call(node)&.at(1))
    end

    # Code that merely asks for the class also works without it.
    def demand(usage, type, test)
      outer = @syntax.above(test).find { |each| each.type != :AND }
      usage.type ||= type if type.is_a?(Module) && Tree.node?(outer, :IF, :UNLESS) && exits?(branches(outer).last)
    end

    # A value that seems to be refused is tried only after the usual one.
    def offer(usage, sample, good)
      usual = sample.is_a?(String) ? SAMPLES.first : 1
      good ? usage.samples.unshift(sample) : usage.samples.push(usual, sample)
    end

    def bound(usage, name, limit, good)
      offer(usage, limit + ORDER[name], good ^ name.start_with?('<')) if limit.is_a?(Numeric) && limit >= 1
    end

    def range(usage, first, good)
      return unless first.is_a?(Numeric)

      usage.signs << :numeric
      offer(usage, first, good)
    end

    def affix(usage, name, text, good)
      return unless text.is_a?(String) && text.b.match?(/\w|@/)

      offer(usage, "#{'1' unless name == :start_with?}#{text}#{'1' unless name == :end_with?}", good)
    end

    def match(usage, pattern, good)
      words = pattern.source.gsub(/\\\w|\[.*?\]/, ' ').scan(/\w{2,}/)
      sample = (SAMPLES + words + words.map { |word| "a.#{word}" }).find { |each| pattern.match?(each) }
      offer(usage, sample, good) if sample && sample != SAMPLES.first
    end

    def on_disk(holder, name)
      return [:folder] if Dir.equal?(holder) && %i[exist? chdir children entries].include?(name)

      File.equal?(holder) ? ON_DISK.select { |_, names| names.include?(name) }.keys : []
    end
  end
end
