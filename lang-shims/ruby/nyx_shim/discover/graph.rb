# frozen_string_literal: true

module NyxShim
  # Resolves names. Ruby declares no types, so a call on a value may be one of any method of that name.
  class Graph
    CORE = [String, Array, Hash, Integer, Float, Symbol, Time, Regexp, MatchData, Proc, Struct, Exception, Class,
            Range, IO].flat_map { |type| type.instance_methods + type.private_instance_methods }.to_h { [_1, true] }
    COMMON = /\A(?:\W+|to_\w+|each\w*|map|select|size|length|empty\?|include\?|inspect|g?sub|join|first|last|name)\z/

    # @return [Array<Unit>]
    attr_reader :units

    # @param outlines [Array<Outline>]
    def initialize(outlines)
      @units = outlines.flat_map(&:units)
      @named = @units.group_by(&:name)
      @members = @units.group_by(&:scope)
      @parents = outlines.each_with_object({}) { |each, all| all.merge!(each.parents) { |_, old, new| old | new } }
      @packages = outlines.flat_map(&:requires).uniq.any? { |name| package?(name, outlines) }
      @mentions = {}
      @lineages = {}
      @candidates = Hash.new { |table, unit| table[unit] = {} }
    end

    # @return [Array(Array<Unit>, Array<Unit>)] what the unit surely calls, and what only a name suggests
    def callees(unit)
      all = unit.calls.map { |receiver, name| [receiver, name, candidates(unit, receiver, name)] }
      sure = all.filter_map { |receiver, name, found| surest(found, unit, receiver) if name != :* && found.any? }
      [sure, all.flat_map(&:last) - sure]
    end

    # @return [Array<Unit>] what one call may mean
    def candidates(unit, receiver, name) = @candidates[unit][[receiver, name]] ||= look_up(unit, receiver, name)

    # @return [Boolean] whether a call that has no candidates may go into a package
    def into_package?(unit, receiver, name)
      case receiver
      when :constant then false
      when :super then inherits?(unit.scope)
      when :self then !CORE[name] && inherits?(unit.scope)
      when :value then !CORE[name] && @packages
      else foreign?(receiver, unit.scope)
      end
    end

    # @return [Array<Unit>]
    def members(scope) = @members.fetch(scope, [])

    # @return [Array<String>] the scope and its ancestors; those from elsewhere as they are written
    def lineage(scope)
      @lineages.fetch(scope) do
        @lineages[scope] = [scope]
        @lineages[scope] |= @parents.fetch(scope, []).flat_map { |name| lineage(resolve(name, outer(scope)) || name) }
      end
    end

    # @return [Unit, nil]
    def constructor(scope) = lineage(scope).flat_map { |each| members(each) }.find { |unit| unit.name == :initialize }

    # @return [Boolean] whether a class or module of a package is among the scope's ancestors
    def inherits?(scope) = lineage(scope).any? { |each| !@parents.key?(each) && Sinks.foreign?(each) }

    private

    def outer(scope) = scope.rpartition('::').first

    def package?(name, outlines)
      path = $LOAD_PATH.resolve_feature_path(name)&.last
      !path&.start_with?(*Frames::LIBRARY) && outlines.none? { |each| each.file.include?(File.basename(name)) }
    rescue LoadError, ArgumentError
      true
    end

    def resolve(name, scope)
      full = scope.empty? ? name : "#{scope}::#{name}"
      @parents.key?(full) ? full : (resolve(name, outer(scope)) unless scope.empty?)
    end

    # The one that Ruby would find first, if the class is known.
    def surest(found, unit, receiver)
      scope = scopes(unit, receiver).find { |each| found.any? { |callee| callee.scope == each } }
      kind = { self: unit.kind, super: unit.kind, value: :instance }.fetch(receiver, :singleton)
      found = found.select { |each| each.scope == scope }
      found = found.select { |each| each.kind == kind }.then { _1.empty? ? found : _1 }
      found.one? ? found.first : found.reverse.find { |each| each.file == unit.file }
    end

    # A value is taken for an object of a class that the unit itself makes.
    def scopes(unit, receiver)
      return [*lineage(unit.scope), ''] if %i[self super constant].include?(receiver)

      classes = receiver == :value ? unit.calls.filter_map { |made, name| made if name == :new } : [receiver]
      classes.grep(String).filter_map { |name| resolve(name, unit.scope) }.flat_map { |scope| lineage(scope) }
    end

    def foreign?(constant, scope)
      own = resolve(constant, scope)
      own ? inherits?(own) : Sinks.foreign?(constant) && (@packages || !@named.key?(constant[/\w+\z/].to_sym))
    end

    def look_up(unit, receiver, name)
      named = @named.fetch(name == :new ? :initialize : name, []) + (name == :new ? @named.fetch(name, []) : [])
      case receiver
      when :constant then named.select { |each| each.kind == :constant }
      when :value then name == :new ? [] : named.select { |each| answers?(each, unit.outline) }
      when :self, :super then name == :* ? members(unit.scope).select(&:method?) : related(named - [unit], unit.scope)
      else of_constant(named, resolve(receiver, unit.scope), receiver, name)
      end
    end

    # What every string or collection answers is taken for a method of the project only where its class is named.
    def answers?(callee, outline)
      return false unless callee.method? && callee.access != :private
      return true unless COMMON.match?(callee.name)

      @mentions[outline] ||= outline.units.flat_map(&:calls).to_h { |_, name| [name.to_s, true] }
      @mentions[outline][callee.scope[/\w*\z/]]
    end

    def related(named, scope)
      named.select do |each|
        each.scope.empty? || lineage(scope).include?(each.scope) || lineage(each.scope).include?(scope)
      end
    end

    # A constant that is no class of the project may be an object, or be reached through a mixin.
    def of_constant(named, scope, written, name)
      return (name == :* ? members(scope) : named).select { |each| lineage(scope).include?(each.scope) } if scope
      return named.select(&:method?) if @named.key?(written[/\w+\z/].to_sym)

      named.select { |each| each.scope.end_with?("::#{written}") && Sinks.foreign?(written) }
    end
  end
end
