# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Puts a counter on each edge of a file's code.
  class Edges
    # Their first act is a test, which is counted.
    BRANCHES = %i[IF UNLESS WHILE UNTIL].freeze
    HOLDERS = %i[BEGIN RESCUE ENSURE LIST VALUES SPLAT ARGSCAT ARGSPUSH].freeze
    # These mean something else outside a condition, or are no expression.
    BOUND = %i[MATCH FLIP2 FLIP3 HASH].freeze

    # @return [Integer] how many counters have been placed
    attr_reader :size

    # @param patch [Patch]
    # @param first [Integer] the number of the file's first counter
    def initialize(patch, first)
      @patch = patch
      @first = first
      @size = 0
    end

    # @param node [Tree::Node]
    # @return [void]
    def visit(node)
      parts = node.children
      case node.type
      when *BRANCHES then @patch.wrap(parts.first, '(', ") ? (#{count};true) : (#{count};false)") if whole?(parts.first)
      when :AND, :OR then parts.drop(1).each { |operand| enter(operand) }
      when :DEFN, :DEFS, :ITER, :LAMBDA, :FOR, :OP_ASGN_OR, :OP_ASGN_AND then enter(parts.last.children.last)
      when :WHEN, :RESBODY then enter(parts[1])
      when :CASE, :CASE2 then otherwise(node)
      when :CASE3 then patterns(node)
      end
    end

    private

    def count
      @size += 1
      Counters.source(@first + @size - 1)
    end

    def whole?(node) = !node.nil? && @patch.whole?(node)

    def enter(node)
      first = first_expression(node)
      @patch.wrap(first, "#{count};", '') if whole?(first) && !Tree.node?(first, *BRANCHES, *BOUND)
    end

    # The parser drops a final `return`, which leaves its values as a bare list.
    def first_expression(node)
      return unless Tree.node?(node)
      return node.children.lazy.filter_map { |each| first_expression(each) }.first if node.type == :BLOCK
      return node if node.type == :LIST && @patch.text(node).start_with?('%')
      return first_expression(node.children.first) if HOLDERS.include?(node.type)

      node unless node.type == :ERRINFO || Tree.node?(node.children.last, :ERRINFO)
    end

    # `value in pattern` has branches that are not in the source.
    def patterns(node)
      return unless @patch.text(node).match?(/\Acase\b/)

      branch = node
      enter(branch.children[1]) while Tree.node?(branch = branch.children.last, :IN)
      otherwise(node)
    end

    def otherwise(node)
      last = node.children.last
      last = last.children.last while Tree.node?(last, :WHEN, :IN)
      return enter(last) if last

      # An empty `else` has no node either.
      text = @patch.text(node)
      @patch.close(node, ";else #{count};nil;") if node.type != :CASE3 && !text.match?(/\belse\b/)
    end
  end
end
