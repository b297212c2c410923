# frozen_string_literal: true

require_relative '../tree'

module NyxShim
  # What a method does with one value, which stands in for the type that Ruby does not declare.
  class Usage
    # @return [Array<Symbol>] the methods that are called on it
    attr_reader :calls
    # @return [Array] the literals that it is compared with
    attr_reader :constants
    # @return [Hash{Object => Usage}] by the key that is looked up in it
    attr_reader :keys
    # @return [Hash{Symbol => Usage}] what is done with the result of each call
    attr_reader :results
    # @return [Array<Symbol>] further signs: :tested, :numeric, :splatted, :pairs
    attr_reader :signs
    # @return [Usage, nil] what is done with each item, if it is iterated
    attr_accessor :item

    def initialize
      @calls = []
      @constants = []
      @signs = []
      @keys, @results = Array.new(2) { Hash.new { |table, key| table[key] = Usage.new } }
    end
  end

  # The syntax tree of a method, from which the usage of each parameter is read.
  class Syntax
    LITERALS = %i[LIT STR SYM INTEGER].freeze
    CALLS = %i[CALL QCALL OPCALL].freeze
    LOOKUPS = %i[[] fetch dig].freeze
    ITERATORS = %i[each map flat_map collect select reject filter_map each_pair].freeze
    ARITHMETIC = %i[+ - / < > <= >= clamp between?].freeze
    # Defaults that can be evaluated without doing anything.
    PLAIN = (LITERALS + %i[CONST COLON2 TRUE FALSE NIL ZLIST LIST HASH FLOAT]).freeze
    DEEPEST = 4

    # @param method [UnboundMethod]
    def initialize(method)
      @parents = {}.compare_by_identity
      @children = {}.compare_by_identity
      file, line = method.source_location
      @nodes = parse(file)
      @definitions = @nodes.select { |node| %i[DEFN DEFS].include?(node.type) }
      @definition = @definitions.find { |node| node.first_lineno == line }
    end

    # @param name [Symbol] a parameter
    # @return [Usage]
    def usage(name) = Usage.new.tap { |usage| follow(usage, @definition, name, 0) if @definition }

    # @return [Boolean]
    def yields? = !@definition.nil? && below(@definition).any? { |node| node.type == :YIELD }

    # @param name [Symbol] an optional parameter
    # @param scope [Module] where its constants are looked up
    # @return [Array] its default value, or nothing if that is computed
    def default(name, scope)
      node = default_node(name)
      return [] unless node && node.first_lineno == node.last_lineno && PLAIN.include?(node.type)

      [scope.module_eval(@lines[node.first_lineno - 1].byteslice(node.first_column...node.last_column))]
    rescue StandardError, SyntaxError
      []
    end

    private

    def parse(file)
      @lines = File.readlines(file)
      below(RubyVM::AbstractSyntaxTree.parse(@lines.join))
    rescue StandardError, SyntaxError
      []
    end

    # A node makes new objects of its children each time that it is asked.
    def parts(node)
      @children[node] ||= node.children.each { |child| @parents[child] = node if node?(child) }
    end

    def node?(value) = value.is_a?(RubyVM::AbstractSyntaxTree::Node)
    def below(node) = [node, *parts(node).select { |child| node?(child) }.flat_map { |child| below(child) }]
    def literal(node) = (parts(node).first if node?(node) && LITERALS.include?(node.type))
    def items(node) = node?(node) && node.type == :LIST ? parts(node).compact : []
    def locals(scope) = parts(scope).first

    def default_node(name)
      holder = @definition && below(@definition).find do |node|
        %i[OPT_ARG KW_ARG].include?(node.type) && parts(parts(node).first).first == name
      end
      parts(parts(holder).first).last.then { |value| value if node?(value) } if holder
    end

    # Notes each use of the variable +name+ within +root+, or within the file if that is nil.
    def follow(usage, root, name, depth)
      return if depth > DEEPEST

      (root ? below(root) : @nodes).each do |node|
        note(usage, node, depth) if %i[LVAR DVAR IVAR VCALL].include?(node.type) && parts(node).first == name
      end
    end

    def note(usage, node, depth)
      parent = @parents[node]
      leads = parts(parent).first.equal?(node)
      case parent.type
      when *CALLS then note_call(usage, parent, depth) if leads
      when :IF, :UNLESS, :AND then usage.signs << :tested if leads
      when :CASE then usage.constants.concat(branches(parts(parent)[1])) if leads
      when :SPLAT, :ARGSCAT then usage.signs << :splatted if parts(parent).last.equal?(node)
      when :LASGN, :DASGN, :IASGN then note_assignment(usage, parent, depth)
      when :LIST then note_argument(usage, parent, node, depth)
      end
    end

    def branches(node)
      return [] unless node&.type == :WHEN

      items(parts(node).first).filter_map { |item| literal(item) } + branches(parts(node).last)
    end

    def note_assignment(usage, assignment, depth)
      name = parts(assignment).first
      if assignment.type == :IASGN
        # The second is the reader that attr_reader makes.
        [name, name[1..].to_sym].each { |each| follow(usage, nil, each, depth + 1) }
      else
        holder = assignment
        holder = @parents[holder] until holder.type == :SCOPE
        follow(usage, holder, name, depth + 1)
      end
    end

    def note_call(usage, call, depth)
      _, name, arguments = parts(call)
      first = literal(items(arguments).first)
      return note(keyed(usage, name, arguments), call, depth) if LOOKUPS.include?(name) && key?(first)

      usage.calls << name
      usage.constants << first if %i[== != eql?].include?(name) && first
      usage.signs << :numeric if ARITHMETIC.include?(name) && first.is_a?(Numeric)
      note_iteration(usage, @parents[call], depth) if ITERATORS.include?(name)
      note(%i[to_s to_sym downcase].include?(name) ? comparisons(usage) : usage.results[name], call, depth)
    end

    # Punctuation in brackets is a search within text.
    def key?(value) = value.is_a?(Symbol) || (value.is_a?(String) && value.b.match?(/\A\w/))

    def keyed(usage, name, arguments)
      path = items(arguments).map { |item| literal(item) }
      (name == :dig ? path : path.first(1)).reduce(usage) { |outer, key| outer.keys[key] }
    end

    # For a converted value: what it is compared with is the original's, but its methods are not.
    def comparisons(usage) = Usage.new.tap { |copy| copy.instance_variable_set(:@constants, usage.constants) }

    def note_iteration(usage, iteration, depth)
      return unless iteration.type == :ITER

      block = parts(iteration).last
      count = parts(block)[1] ? parts(parts(block)[1]).first : 0
      usage.signs << :pairs if count == 2
      follow(usage.item ||= Usage.new, block, locals(block)[count - 1], depth + 1) if count.positive?
    end

    # The value is passed on, perhaps to a method of the same file or to a list's include?.
    def note_argument(usage, list, node, depth)
      call = @parents[list]
      return unless [:FCALL, *CALLS].include?(call.type)

      name = parts(call)[-2]
      usage.constants.concat(members(parts(call).first)) if %i[include? key? fetch []].include?(name)
      callee = @definitions.find { |each| parts(each)[-2] == name } if call.type == :FCALL
      follow(usage, callee, locals(parts(callee).last)[parts(list).index(node)], depth + 1) if callee
    end

    # The literals of a list, or the keys of a table, that is written in place or in a constant.
    def members(node)
      return [] unless node?(node)
      return items(node).filter_map { |item| literal(item) } unless node.type == :CONST

      assignment = @nodes.find { |each| each.type == :CDECL && parts(each).first == parts(node).first }
      list = assignment && below(assignment).find { |each| each.type == :LIST }
      step = list && @parents[list].type == :HASH ? 2 : 1
      items(list).each_slice(step).filter_map { |item, _| literal(item) }
    end
  end
end
