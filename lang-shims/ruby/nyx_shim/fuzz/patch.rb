# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Source with text put around some of its nodes. No line is added, so frames keep their numbers.
  class Patch
    # A method's name, which would take a parenthesis as the start of its arguments.
    NAME_END = /[\w?!\x80-\xff]/n
    GROUPS = %i[BEGIN BLOCK].freeze
    # In some releases a regular expression's position leaves out its delimiters.
    BARE_PATTERNS = Tree.parse('/a/').children.last.first_column.positive?

    # @param source [String]
    def initialize(source)
      @bytes = source.b
      @starts = @bytes.each_line.with_object([0]) { |line, starts| starts << (starts.last + line.size) }
      @inserts = []
    end

    # Of two wraps of one node, the earlier is the outer.
    # @param node [Tree::Node] an expression
    # @param before [String]
    # @param after [String]
    # @return [void]
    def wrap(node, before, after)
      from, to = span(node)
      space = ' ' if from.positive? && NAME_END.match?(@bytes[from - 1])
      # After a space, one parenthesis may hold only a single statement.
      @inserts << [from, 1, -to, @inserts.size, "#{space}((#{before}", "#{space}(("]
      @inserts << [to, 0, -from, -@inserts.size, "#{after}))", '))']
    end

    # @param node [Tree::Node] one that ends with `end`
    # @param text [String] goes before that word
    # @return [void]
    def close(node, text) = @inserts << [span(node).last - 3, 2, 0, 0, text, '']

    # @return [String] the node's bytes
    def text(node) = span(node).then { |from, to| @bytes[from...to].to_s }

    # Of strings that are joined by standing side by side, the position is only the first one's.
    # @return [Boolean] whether the node has a place in the source, and all of it is there
    def whole?(node) = span(node).then { |from, to| from < to && !@bytes[to, 200].match?(/\A(?:[ \t]|\\\r?\n)*["']/) }

    # @return [String]
    def result = spliced(-2)

    # The parser's positions have faults, which differ between releases. Where they are right, the
    # parentheses alone change nothing.
    # @param tree [Tree::Node] of the source
    # @return [Boolean] whether each wrap holds exactly one expression
    def faithful?(tree) = outline(Tree.parse(spliced(-1))) == outline(tree)

    private

    def spliced(column)
      done = 0
      pieces = @inserts.sort!.flat_map { |insert| [@bytes[done...(done = insert.first)], insert[column]] }
      (pieces << @bytes[done..]).join.force_encoding(Encoding::UTF_8)
    end

    def outline(node, list = [])
      return node.reduce(list) { |all, item| outline(item, all) } if node.is_a?(Array)
      return list << node unless Tree.node?(node)

      list << node.type unless GROUPS.include?(node.type)
      node.children.each { |child| outline(child, list) if child }
      list
    end

    def span(node)
      from = @starts[node.first_lineno - 1] + node.first_column
      # A negative number starts after its sign.
      from -= 1 if @bytes[from - 1, 2].match?(/\A-\d/) && Tree.literal(node).to_s.start_with?('-')
      to = @starts[node.last_lineno - 1] + node.last_column
      BARE_PATTERNS && node.type == :REGX ? delimited(from, to) : [from, to]
    end

    def delimited(from, to)
      [from - (@bytes[from - 3, 2] == '%r' ? 3 : 1), to + @bytes[to, 8][/\A.[a-z]*/m].size]
    end
  end
end
