# frozen_string_literal: true

module NyxShim
  # What one file defines and requires, read without running it.
  class Outline
    # Where a node stands: the unit that runs it, and what a `def` there would define.
    Context = Struct.new(:unit, :scope, :kind, :access)
    ACCESS = { public: :public, private: :private, protected: :private, module_function: :public }.freeze
    VERBS = %i[get post put patch delete options route].freeze
    CLASS_MAKERS = %w[Struct Class Module Data].freeze

    # @return [String] relative to the project
    attr_reader :file
    # @return [Array<Unit>] the first is the file's body
    attr_reader :units
    # @return [Hash{String => Array<String>}] each scope's superclass and mixins, as they are written
    attr_reader :parents
    # @return [Array<String>] the names that it requires
    attr_reader :requires
    # @return [Array<String>] the scopes that declare routes
    attr_reader :routed

    # @param file [String]
    # @param source [String]
    def initialize(file, source)
      @file = file
      @lines = source.scrub.lines
      @units, @requires, @routed = Array.new(3) { [] }
      @parents = {}
      body(Tree.parse(source), '', :public)
      units.first.lines = 1..[@lines.size, 1].max
    end

    # @param unit [Unit]
    # @return [String] the comment above it, without the number signs
    def comment(unit)
      above = @lines.first(unit.lines.first - 1).reverse.take_while { |line| line.match?(/\A\s*#/) }
      above.reverse.map { |line| line.sub(/\A\s*#+/, '') }.join
    end

    private

    def add(scope, kind, name, node) = Unit.new(self, scope, kind, name, node).tap { |unit| units << unit }
    def inside(context, name) = context.scope.empty? ? name : "#{context.scope}::#{name}"
    def descend(node, context) = node.children.each { |child| visit(child, context) }

    def body(node, scope, access)
      parents[scope] ||= []
      descend(node, Context.new(add(scope, :body, nil, node), scope, :instance, access))
    end

    def visit(node, context)
      return unless Tree.node?(node)

      case node.type
      when :CLASS, :MODULE then namespace(node, context)
      when :SCLASS then descend(node, Context.new(context.unit, context.scope, :singleton, fresh(context)))
      when :DEFN then define(node, node.children.first, context.kind, context)
      when :DEFS then singleton(node, context)
      when :CDECL then constant(node, context)
      when :ITER then block(node, context)
      else
        context.unit.note(node)
        descend(node, context)
        declare(*Tree.call(node), context) if Tree.node?(node, :FCALL, :VCALL)
      end
    end

    def fresh(context) = context.access == :hidden ? :hidden : :public

    def namespace(node, context)
      name = Tree.constant(node.children.first)
      scope = node.children.first.type == :COLON3 ? name : inside(context, name)
      parent = Tree.constant(node.children[1]) if node.type == :CLASS
      (parents[scope] ||= []).push(*parent)
      body(node.children.last, scope, :public)
    end

    def singleton(node, context)
      receiver, name = node.children
      named = Tree.constant(receiver)
      scope = named.nil? || context.scope.end_with?(named) ? context.scope : named
      access = named || receiver.type == :SELF ? fresh(context) : :hidden
      define(node, name, :singleton, Context.new(context.unit, scope, :singleton, access))
    end

    def define(node, name, kind, context)
      unit = add(context.scope, kind, name, node)
      unit.code = node.children.last
      unit.access = context.access
      unit.access = :private if unit.access == :public && name.start_with?('_')
      descend(unit.code, Context.new(unit, context.scope, :instance, :hidden))
    end

    def constant(node, context)
      name, value = node.children.values_at(0, -1)
      name = Tree.constant(name) || name.to_s
      maker = Tree.constant(Tree.call(value)&.first) if Tree.node?(value, :ITER)
      return body(value.children.last, inside(context, name), :public) if CLASS_MAKERS.include?(maker)

      unit = add(context.scope, :constant, name[/[^:]+\z/].to_sym, node)
      unit.code = value
      visit(value, Context.new(unit, context.scope, :instance, :hidden))
    end

    # A block may run with any `self`, so what it defines has no name that we know.
    def block(node, context)
      receiver, name, arguments = Tree.call(node)
      given = Tree.literal(arguments&.first)
      return define(node, given.to_sym, context.kind, context) if name == :define_method && given.respond_to?(:to_sym)

      route = !receiver && VERBS.include?(name) && arguments.any? && !context.unit.method?
      routed << context.scope if route
      visit(node.children.first, context)
      unit = route && context.unit.kind == :body ? add(context.scope, :route, nil, node) : context.unit
      unit.text.lambdas ||= route || %i[lambda proc].include?(name)
      visit(node.children.last, Context.new(unit, context.scope, :instance, :hidden))
    end

    def declare(_receiver, name, arguments, context)
      case name
      when :require, :require_relative, :load then requires.concat(Tree.strings(arguments.first).max(1))
      when :include, :extend, :prepend, :helpers, :register
        (parents[context.scope] ||= []).concat(arguments.filter_map { |each| Tree.constant(each) })
      when :private_class_method then restrict(arguments, context.scope, :singleton, :private)
      when *ACCESS.keys
        context.access = ACCESS[name] if arguments.empty? && context.access != :hidden
        restrict(arguments, context.scope, context.kind, ACCESS[name])
      end
    end

    def restrict(arguments, scope, kind, access)
      names = arguments.map { |each| Tree.node?(each, :DEFN, :DEFS) ? each.children[-2] : Tree.literal(each) }
      named = units.select { |unit| unit.scope == scope && unit.kind == kind && unit.access != :hidden }
      named.each { |unit| unit.access = access if names.include?(unit.name) || names.include?(unit.name.to_s) }
    end
  end
end
