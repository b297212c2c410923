# frozen_string_literal: true

module NyxShim
  # A piece of code that runs as a whole: a method, a constant's value, or the body of a class or file.
  class Unit
    RELAYS = %i[send __send__ public_send method].freeze

    # @return [Outline]
    attr_reader :outline
    # @return [String] the class or module, or "" at the top level
    attr_reader :scope
    # @return [Symbol] :instance, :singleton, :constant or :body
    attr_reader :kind
    # @return [Symbol, nil]
    attr_reader :name
    # @return [Range<Integer>]
    attr_reader :lines
    # @return [Array<Array>] the receiver and name of each call. A receiver is a constant's name, :self,
    #   :super, :value or :constant, the last for a constant that is merely read. The name :* is any.
    attr_reader :calls
    # @return [Symbol] :public, :private, or :hidden for a method that no entry can name
    attr_accessor :access
    # @return [Tree::Node, nil] the scope of a method or block, or a constant's value
    attr_accessor :code

    def initialize(outline, scope, kind, name, node)
      @outline = outline
      @scope = scope
      @kind = kind
      @name = name
      @lines = node.first_lineno..node.last_lineno
      @calls = []
      @access = :hidden
    end

    # @return [String] relative to the project
    def file = outline.file

    # @return [Boolean]
    def method? = %i[instance singleton].include?(kind)

    # @return [Boolean] whether it has any parameter but a block
    def parameters? = parameters.any?

    # @return [Array<Symbol>] without the block
    def parameters
      locals, list = code.children if Tree.node?(code, :SCOPE)
      return [] unless list

      required, _, optional, _, after, _, rest, keywords, others = list.children
      named = [optional, keywords].flat_map { |first| chain(first) }.map { |assignment| assignment.children.first }
      [*locals.first(required), *named, *([:last] * after), rest, (:keywords if others&.children&.first)].compact
    end

    # @return [Array<String>] the defaults that are plain strings
    def defaults
      list = code.children[1] or return []
      values = list.children.values_at(2, 7).flat_map { |first| chain(first) }.map { |each| each.children.last }
      values.map { |value| Tree.literal(value) }.grep(String)
    end

    # @return [Array<String>] what it looks up in its parameters, as in "event.headers.host"
    def fields = Tree.below(code).filter_map { |node| field(node) }.grep(/\./).uniq

    # Notes what one node of the code may run.
    # @param node [Tree::Node]
    # @return [void]
    def note(node)
      case node.type
      when *Tree::CALLS then note_call(*Tree.call(node))
      when :ATTRASGN then note_call(*node.children.first(2), [])
      when :XSTR, :DXSTR then calls << %i[self `]
      when :SUPER, :ZSUPER then calls << [:super, name]
      when :CONST, :COLON2, :COLON3 then calls << [:constant, node.children.last]
      when :BLOCK_PASS then Tree.literal(node.children.last)&.then { |called| calls << [:value, called] }
      when :LIST then calls << ['Rack::Response', :new] if response?(Tree.items(node))
      end
    end

    private

    def chain(node) = Tree.node?(node) ? [node.children.first, *chain(node.children.last)] : []

    def field(node)
      return (node.children.first.to_s if parameters.include?(node.children.first)) if Tree.node?(node, :LVAR)

      receiver, name, arguments = Tree.call(node)
      owner = field(receiver) if receiver
      keys = %i[[] fetch dig].include?(name) ? arguments.map { |each| Tree.literal(each) } : [name]
      [owner, *keys].join('.').scrub if owner
    end

    def response?(items)
      status = Tree.literal(items.first)
      items.size == 3 && status.is_a?(Integer) && status.between?(200, 599) && !Tree.literal(items[1])
    end

    def note_call(receiver, name, arguments)
      holder = receiver.nil? || receiver.type == :SELF ? :self : Tree.constant(receiver) || :value
      holder = :self if Tree.call(receiver)&.at(1) == :class
      name = Tree.literal(arguments.first)&.to_s&.to_sym || :* if RELAYS.include?(name) && arguments.any?
      calls << [holder, name]
    end
  end
end
