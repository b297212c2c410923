# frozen_string_literal: true

module NyxShim
  # Which units may call which. Ruby declares no types, so a call on a value is one of any method of that name.
  class Graph
    CORE = [String, Array, Hash, Integer, Float, Symbol, Time, Regexp, MatchData, Proc, Struct, Exception, Class,
            Range, IO].flat_map { |type| type.instance_methods + type.private_instance_methods }.to_h { [_1, true] }
    COMMON = /\A(?:\W+|to_\w+|each\w*|map|select|size|length|empty\?|include\?|inspect|g?sub|join|first|last|name)\z/

    # @return [Array<Unit>]
    attr_reader :units
    # @return [Array<Unit>] those that call a sink themselves
    attr_reader :sinking

    # @param outlines [Array<Outline>]
    def initialize(outlines)
      @units = outlines.flat_map(&:units)
      @named = @units.group_by(&:name)
      @members = @units.group_by(&:scope)
      @parents = outlines.each_with_object({}) { |each, all| all.merge!(each.parents) { |_, old, new| old | new } }
      @packages = outlines.flat_map(&:requires).uniq.any? { |name| package?(name, outlines) }
      @callers, @reasons, @mentions = Array.new(3) { {}.compare_by_identity }
      @lineages = {}
      @sinking = []
      @units.each { |unit| link(unit) }
      spread(@reasons.keys) { |caller, callee| @reasons[caller] ||= @reasons[callee] }
    end

    # @return [String, nil] why the unit may reach a sink
    def reason(unit) = @reasons[unit]

    # @return [Array<Unit>] the unit and all that may call it, nearest first
    def callers(unit) = spread([unit]) { nil }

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

    def spread(start)
      seen = start.to_h { |unit| [unit, true] }.compare_by_identity
      start.each do |unit|
        @callers.fetch(unit, []).each do |caller|
          yield caller, unit
          start << caller unless seen[caller]
          seen[caller] = true
        end
      end
    end

    def link(unit)
      doubts = unit.calls.uniq.filter_map do |receiver, name|
        callees = callees(unit, receiver, name)
        callees.each { |callee| (@callers[callee] ||= []) << unit }
        sink = Sinks.named(receiver, name, unit.calls) if callees.empty? || receiver == :value
        note_sink(unit, sink) if sink
        doubt(unit, receiver, name) if callees.empty?
      end
      @reasons[unit] ||= "calls #{doubts.first}" if doubts.any?
    end

    def note_sink(unit, sink)
      @sinking << unit unless @sinking.last.equal?(unit)
      @reasons[unit] ||= "reaches #{sink}"
    end

    # A call that may go into a package.
    def doubt(unit, receiver, name)
      case receiver
      when :constant then nil
      when :super then 'an inherited method' if inherits?(unit.scope)
      when :self then name.to_s if !CORE[name] && inherits?(unit.scope)
      when :value then name.to_s if !CORE[name] && @packages
      else "#{receiver}.#{name}" if foreign?(receiver, unit.scope)
      end
    end

    def foreign?(constant, scope)
      own = resolve(constant, scope)
      own ? inherits?(own) : Sinks.foreign?(constant) && (@packages || !@named.key?(constant[/\w+\z/].to_sym))
    end

    def callees(unit, receiver, name)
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
