# frozen_string_literal: true

module NyxShim
  # Valid inputs for a method, from the project's tests, its comment and its defaults.
  class Seeds
    MOST = 6
    LONGEST = 400
    QUOTED = /"((?:[^"\\\n]|\\.)*)"|(?<!\w)'([^'\n]*)'/
    EXAMPLE = /(?:@param|@option|\be\.g\.|such as|\blike\b|for example).*/i

    def initialize
      @given = Hash.new { |table, name| table[name] = [] }
    end

    # Notes the strings that a test gives to each method, directly or through a variable or `let`.
    # @param source [String]
    # @return [void]
    def read_test(source)
      nodes = Tree.below(Tree.parse(source))
      values = nodes.filter_map { |node| assignment(node) }.group_by(&:first)
      nodes.each do |node|
        receiver, name, arguments = Tree.call(node) unless node.type == :ITER
        next unless arguments&.any?

        key = name == :new ? Tree.constant(receiver)&.[](/\w+\z/) : name
        @given[key].concat(arguments.flat_map { |argument| texts(argument, values) })
      end
    end

    # @param unit [Unit] the method that takes the input
    # @return [Array<String>]
    def of(unit)
      key = unit.name == :initialize ? unit.scope[/\w+\z/] : unit.name
      all = @given[key].uniq.first(MOST - 2) + commented(unit) + unit.defaults + @given[key]
      all.map { |text| NyxProbe.utf8(text) }.uniq.select { |text| fit?(text) }.first(MOST)
    end

    private

    def fit?(text) = text.valid_encoding? && text.bytesize.between?(1, LONGEST) && !text.include?("\0")

    def assignment(node)
      return node.children.values_at(0, -1) if Tree.node?(node, :LASGN, :DASGN, :DASGN_CURR, :IASGN, :CDECL)

      _, name, arguments = Tree.call(node) if node.type == :ITER
      [Tree.literal(arguments.first), node.children.last.children.last] if %i[let let!].include?(name)
    end

    def texts(node, values)
      case node&.type
      when :STR then node.children
      when :LIST then Tree.items(node).flat_map { |item| texts(item, values) }
      when :HASH then Tree.items(node.children.first).each_slice(2).flat_map { |_, value| texts(value, values) }
      when :LVAR, :DVAR, :IVAR, :VCALL, :CONST
        values.fetch(node.children.first, []).flat_map { |_, value| texts(value, {}) }
      else []
      end
    end

    def commented(unit)
      comment = unit.outline.comment(unit)
      name = unit.name == :initialize ? 'new' : Regexp.escape(unit.name)
      calls = comment.scan(/(?<!\w)#{name}[( ](.*)/).flatten.map { |rest| rest.sub(/#\s*=>.*/, '') }
      (calls + comment.scan(EXAMPLE)).flat_map { |text| text.scan(QUOTED) }.map do |double, single|
        single || double.gsub(/\\(.)/) { Json::ESCAPES.fetch(Regexp.last_match(1), Regexp.last_match(1)) }
      end
    end
  end
end
