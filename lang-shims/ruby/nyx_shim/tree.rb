# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Reads Ruby's syntax trees, whose types of node differ a little between releases.
  module Tree
    Node = RubyVM::AbstractSyntaxTree::Node
    LITERALS = %i[LIT STR SYM INTEGER FLOAT REGX].freeze
    CALLS = %i[CALL QCALL OPCALL FCALL VCALL].freeze

    class << self
      # @param path [String]
      # @return [String] a file's source, read past the hooks
      def source(path) = Pending::READ.call(path, mode: 'rb').force_encoding(Encoding::UTF_8).delete_prefix("\uFEFF")

      # @param source [String]
      # @return [Node]
      def parse(source) = Wrap.quietly { RubyVM::AbstractSyntaxTree.parse(source) }

      # @return [Boolean] whether the value is a node, and of one of the types if any are given
      def node?(value, *types) = Node === value && (types.empty? || types.include?(value.type)) # rubocop:disable Style/CaseEquality

      # @return [Array<Node>] the node and all that it holds
      def below(node)
        list = [node].grep(Node)
        list.each { |each| list.concat(each.children.grep(Node)) }
      end

      # @return [Object, nil] the value of a literal
      def literal(node) = (node.children.first if node?(node, *LITERALS))

      # @return [Array<Node>] the items of a list, or a call's arguments up to any splat
      def items(node)
        return items(node.children.first) if node?(node, :BLOCK_PASS, :ARGSCAT)

        node?(node, :LIST) ? node.children.compact : []
      end

      # @return [String, nil] the name of a constant as it is written, without a leading `::`
      def constant(node)
        return node.children.first.to_s if node?(node, :CONST, :COLON3)

        [*constant(node.children.first), node.children.last].join('::') if node?(node, :COLON2)
      end

      # @return [Array(Node, Symbol, Array<Node>), nil] the receiver, name and arguments of a call
      def call(node)
        return call(node.children.first) if node?(node, :ITER)
        return unless node?(node, *CALLS)

        receiver, name, arguments = node?(node, :FCALL, :VCALL) ? [nil, *node.children] : node.children
        [receiver, name, items(arguments)]
      end

      # @return [Array<String>] the plain strings in a node
      def strings(node) = below(node).filter_map { |each| each.children.first if each.type == :STR }
    end
  end
end
