# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Makes a file's tests show their operands to Compares while an input is watched.
  #
  # The test itself stays where it is, so it sets `$~` and sees refinements as before. Each operand goes
  # through a local variable of its own, which no other thread or block shares.
  class Operands
    FIXED = (Tree::LITERALS + %i[CONST COLON2 COLON3]).freeze
    UNWRAPPED = %i[SELF HASH NIL TRUE FALSE].freeze
    NAME = %r{\A(?:\.?//?)?[a-z][\w/@-]*\z}i

    # @param patch [Patch]
    def initialize(patch)
      @patch = patch
      @locals = 0
    end

    # @param node [Tree::Node]
    # @return [void]
    def visit(node)
      first, second = node.children
      case node.type
      when :CALL, :QCALL, :OPCALL
        Compares::TESTS.key?(second) ? call(first, second, node.children.last) : ask(first, node.children.last)
      when :MATCH2, :MATCH3 then match(first, second)
      when :CASE then branches(first, second)
      when :CASE3 then patterns(first, second)
      end
    end

    private

    def fixed?(node) = FIXED.include?(node.type)
    def plain?(node) = Tree.node?(node) && !UNWRAPPED.include?(node.type) && @patch.whole?(node)

    def keep(node)
      "__nyx#{@locals += 1}".tap { |local| @patch.wrap(node, "#{local}=(", ')') }
    end

    def show(node, site, *earlier)
      local = "__nyx#{@locals += 1}"
      @patch.wrap(node, "#{local}=(", ");#{Compares.source(site, [*earlier, local])};#{local}")
      local
    end

    def call(receiver, name, list)
      arguments = Tree.items(list)
      arguments = arguments.first(1) unless Compares::SEVERAL.include?(name)
      return unless [receiver, *arguments].all? { |each| plain?(each) }
      # An index, which is far more common than a number as a key.
      return if name == :[] && Tree.literal(arguments.first).is_a?(Integer)
      return if arguments.empty? && !spread?(list)

      subject = keep(receiver)
      arguments = [list.children.first] if arguments.empty?
      arguments.each_with_object([subject]) do |each, path|
        local = show(each, Compares::Site.new(name, fixed?(receiver), fixed?(each)), *path)
        path << local if name == :dig
      end
    end

    # A document of any kind may be asked for a part by its name or path.
    def ask(receiver, list)
      names = Tree.items(list).map { |each| Tree.literal(each) }.grep(String).select { |each| NAME.match?(each.b) }
      show(receiver, Compares::Site.new(:ask, false, true, names)) if names.any? && plain?(receiver)
    end

    def spread?(list) = Tree.node?(list, :SPLAT) && plain?(list.children.first)

    # A literal on the left of `=~` assigns its named groups, so it cannot be wrapped.
    def match(pattern, subject)
      against(subject, [Tree.literal(pattern)].compact) if Tree.literal(pattern)
    end

    def against(subject, values) = (show(subject, Compares::Site.new(:===, true, false, values)) if plain?(subject))

    # Literals stay as they are, so that the jump table does.
    def branches(subject, branch)
      literals, others = clauses(branch).flat_map { |list| choices(list) }.partition { |each| Tree.literal(each) }
      local = against(subject, literals.map { |each| Tree.literal(each) }) or return
      others.each { |each| show(each, Compares::Site.new(:when, false, true), local) if plain?(each) }
    end

    def choices(list) = Tree.node?(list, :SPLAT) ? list.children : Tree.items(list)
    def clauses(node) = Tree.node?(node, :WHEN, :IN) ? [node.children.first, *clauses(node.children.last)] : []

    def patterns(subject, branch)
      shapes = clauses(branch).map { |each| Tree.node?(each, :IF, :UNLESS) ? each.children.compact[1] : each }
      values = shapes.flat_map { |shape| Tree.below(shape) }.filter_map { |each| Tree.literal(each) }
      show(subject, Compares::Site.new(:in, true, false, values)) if plain?(subject) && values.any?
    end
  end
end
