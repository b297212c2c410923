# frozen_string_literal: true

require_relative 'checks'
require_relative 'syntax'
require_relative 'usage'

using NyxShim::Originals

module NyxShim
  # Follows a parameter through variables and calls, and notes its Usage.
  class Flow
    VARIABLES = %i[LVAR DVAR IVAR VCALL].freeze
    ASSIGNMENTS = %i[LASGN DASGN DASGN_CURR IASGN].freeze
    LOOKUPS = %i[[] fetch dig].freeze
    # Text has some of these too, but never takes a symbol.
    SYMBOL_LOOKUPS = %i[delete values_at fetch_values slice key? has_key?].freeze
    ITERATORS = %i[each map flat_map collect select reject filter_map each_pair each_value find sum sort_by group_by
                   all? any? each_with_index each_with_object].freeze
    # Their result is as good as the hash that they were given.
    COPIES = %i[merge merge! reverse_merge dup clone freeze compact to_h transform_keys symbolize_keys stringify_keys
                with_indifferent_access].freeze
    CONVERSIONS = %i[to_s to_sym downcase strip].freeze
    DEEPEST = 4

    # @param syntax [Syntax]
    def initialize(syntax)
      @syntax = syntax
      @checks = Checks.new(syntax)
      @followed = {}
    end

    # @param name [Symbol, nil] a parameter
    # @return [Usage]
    def usage(name)
      Usage.new.tap do |usage|
        next unless name && @syntax.definition

        follow(usage, @syntax.below(@syntax.definition), name, 0)
        usage.type ||= @syntax.declared(name)
      rescue StandardError
        # A tree of a shape that is new to us. What was learnt before it still holds.
        next
      end
    end

    private

    def parts(node) = @syntax.parts(node)
    def parent(node) = @syntax.parent(node)
    def items(node) = Tree.node?(node, :LIST) ? parts(node).compact : []

    def follow(usage, nodes, name, depth)
      return usage.signs << :used if depth > DEEPEST
      return if @followed[key = [usage, nodes.first.__id__, name]]

      @followed[key] = true
      nodes.each { |node| note(usage, node, depth) if VARIABLES.include?(node.type) && parts(node).first == name }
    end

    def follow_into(usage, scope, name, depth) = follow(usage, @syntax.below(scope), name, depth + 1)

    def note(usage, node, depth)
      outer = parent(node)
      leads = parts(outer).first.equal?(node)
      case outer.type
      when :CALL, :QCALL, :OPCALL then note_call(usage, outer, depth) if leads
      when :IF, :UNLESS, :AND then leads ? usage.truths << @checks.wanted(node) : usage.signs << :used
      when :OR then note(usage, outer, depth)
      when :CASE, :CASE3 then note_clause(usage, parts(outer).last, depth) if leads
      when :MATCH2, :MATCH3 then @checks.against(usage, @syntax.value(parts(outer).first), @checks.wanted(outer))
      when :SPLAT, :ARGSCAT then usage.signs << :splatted if parts(outer).last.equal?(node)
      when :DOT2, :DOT3 then usage.signs << :numeric
      when :MASGN then note_items(usage, items(parts(outer)[1]), depth)
      when *ASSIGNMENTS then note_assignment(usage, outer, depth)
      when :EVSTR then @checks.interpolation(usage, outer)
      when :LIST then note_listed(usage, outer, parts(outer).index(node), depth)
      else usage.signs << :used
      end
    end

    def note_clause(usage, clause, depth)
      return unless Tree.node?(clause, :WHEN, :IN)

      test, _, rest = parts(clause)
      clause.type == :IN ? note_pattern(usage, test, depth) : @checks.against(usage, @syntax.value(test))
      note_clause(usage, rest, depth)
    end

    def note_pattern(usage, pattern, depth)
      case pattern&.type
      when :HSHPTN
        pairs = parts(pattern)[1]&.then { |table| items(parts(table).first) } || []
        pairs.each_slice(2) { |key, inner| note_pattern(usage.keys[Tree.literal(key)], inner, depth) }
      when :ARYPTN then note_items(usage, items(parts(pattern)[1]), depth)
      when :IF, :OR then parts(pattern).drop(pattern.type == :IF ? 1 : 0).each { note_pattern(usage, _1, depth) }
      when *ASSIGNMENTS then note_assignment(usage, pattern, depth)
      else @checks.against(usage, @syntax.value(pattern))
      end
    end

    def note_items(usage, targets, depth)
      usage.signs << :splatted
      usage.length = [usage.length, targets.size].max
      targets.each { |target| note_pattern(usage.item ||= Usage.new, target, depth) }
    end

    def note_assignment(usage, assignment, depth)
      name = parts(assignment).first
      return note_local(usage, assignment, name, depth) unless assignment.type == :IASGN

      # The second is the reader that attr_reader makes.
      [name, name[1..].to_sym].each { |each| follow(usage, @syntax.around(assignment), each, depth + 1) }
    end

    # Only what comes after, or `name = name.strip` would be followed round and round.
    def note_local(usage, assignment, name, depth)
      nodes = @syntax.below(@syntax.above(assignment).find { |each| each.type == :SCOPE })
      follow(usage, nodes.drop(nodes.index(assignment) + @syntax.below(assignment).size), name, depth + 1)
    end

    def note_call(usage, call, depth)
      _, name, list = parts(call)
      arguments = items(list)
      return usage.truths << !@checks.wanted(call) if name == :!
      return usage.truths << (arguments.first.type == :TRUE) if name == :== && Tree.node?(arguments[0], :TRUE, :FALSE)
      return if note_lookup(usage, call, name, arguments.map { |each| Tree.literal(each) }, depth)

      usage.calls << name
      usage.signs << :commanded if list
      @checks.receiver(usage, call, name, arguments.first)
      note_iteration(usage, call, name, depth) if ITERATORS.include?(name)
      note(result(usage, name), call, depth)
    end

    def result(usage, name)
      return usage if COPIES.include?(name)

      CONVERSIONS.include?(name) ? usage.converted : usage.results[name]
    end

    def note_lookup(usage, call, name, keys, depth)
      if LOOKUPS.include?(name) && key?(keys.first)
        note((name == :dig ? keys : keys.first(1)).reduce(usage) { |outer, key| outer.keys[key] }, call, depth) || true
      elsif SYMBOL_LOOKUPS.include?(name) && keys.first.is_a?(Symbol)
        keys.each { |key| name == :delete ? note(usage.keys[key], call, depth) : usage.keys[key].signs << :used }
      elsif name == :[] && keys.size == 1 && keys.first.is_a?(Integer)
        usage.signs << :indexed
        usage.length = [usage.length, keys.first + 1].max.clamp(1, 16)
        note(usage.item ||= Usage.new, call, depth) || true
      end
    end

    # Punctuation in brackets is a search within text.
    def key?(value) = value.is_a?(Symbol) || (value.is_a?(String) && value.b.match?(/\A\w/))

    def note_iteration(usage, call, name, depth)
      passed = Tree.literal(parts(parts(call).last).last) if Tree.node?(parts(call).last, :BLOCK_PASS)
      return (usage.item ||= Usage.new).calls << passed if passed
      return unless parent(call).type == :ITER

      block = parts(parent(call)).last
      locals, list = parts(block)
      count = name.start_with?('each_with') ? 1 : list&.children&.first || 0
      usage.signs << :pairs if count == 2
      follow_into(usage.item ||= Usage.new, block, locals[count - 1], depth) if count.positive? && locals[count - 1]
    end

    def note_listed(usage, list, index, depth)
      holder = parent(list)
      holder = parent(holder) if holder.type == :BLOCK_PASS
      case holder.type
      when :HASH then note_keyword(usage, holder, index.odd? && parts(list)[index - 1], depth)
      when :FCALL, :CALL, :QCALL, :OPCALL then note_argument(usage, holder, list, index, depth)
      else usage.signs << :used
      end
    end

    def note_argument(usage, call, list, index, depth)
      name = parts(call)[-2]
      return (usage.calls << :to_hash) && note(usage, call, depth) if COPIES.include?(name)

      @checks.argument(usage, call, name, (parts(call).first unless call.type == :FCALL))
      template = name == :% ? parts(call).first : (parts(list).first if %i[format sprintf].include?(name))
      @syntax.value(template).to_s.scrub.scan(/%[<{](\w+)/) { |(key)| usage.keys[key.to_sym].signs << :used }
      callee = @syntax.callee(call) or return usage.signs << :used

      follow_into(usage, callee, parts(parts(callee).last).first[index], depth)
    end

    # The value of a keyword, or with no key, all of them.
    def note_keyword(usage, table, key, depth)
      call = @syntax.above(table)[1]
      callee = @syntax.callee(call) if Tree.node?(call, :FCALL, :CALL, :QCALL)
      return usage.signs << :used unless callee
      return follow_into(usage, callee, Tree.literal(key), depth) if key

      usage.calls << :to_hash
      names = @syntax.below(callee).select { |each| each.type == :KW_ARG }.map { |each| parts(parts(each).first).first }
      names.each { |name| follow_into(usage.keys[name], callee, name, depth) }
    end
  end
end
