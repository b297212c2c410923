# frozen_string_literal: true

module NyxShim
  # Keeps the core's own methods for the shim's files, whatever the target puts in their place.
  #
  # Each refinement is empty until a method is replaced, and then gains only that one. So a target that
  # leaves the core alone runs as fast as before, and one that does not still gets its own methods.
  module Originals
    CORE = [Object, Kernel, Comparable, Enumerable, NilClass, TrueClass, FalseClass, Integer, Float, String, Symbol,
            Array, Hash, Range, Regexp, Proc, Method, UnboundMethod, Module, Exception, IO, Thread, Enumerator,
            *[Kernel, Process, Thread, Dir, File, ENV].map(&:singleton_class)].freeze
    REFINEMENTS = CORE.to_h { |owner| [owner, refine(owner) { nil }] }.compare_by_identity.freeze

    # What follows runs just after a method has been replaced, and so may not look any up.
    FETCH, DELETE = %i[fetch delete].map { |name| Hash.instance_method(name) }
    EACH = Array.instance_method(:each)
    DEFINE, NAMES = %i[define_method instance_methods].map { |name| Module.instance_method(name) }
    SINGLETON = Kernel.instance_method(:singleton_class)

    # Hears of the changes to a module.
    module Watch
      def prepend(*modules)
        EACH.bind_call(modules) { |added| Originals.keep(self, NAMES.bind_call(added)) }
        super
      end

      private

      def method_added(name)
        Originals.keep(self, [name])
        super
      end
    end

    # Hears of the changes to an object's own methods.
    module WatchSingleton
      private

      def singleton_method_added(name)
        Originals.keep(SINGLETON.bind_call(self), [name])
        super
      end
    end

    class << self
      # Call it once the hooks are in place: those stay as the target leaves them.
      # @param hooked [Array<Symbol>] the names of Kernel's hooked methods
      # @return [void]
      def guard(hooked)
        @saved = REFINEMENTS.to_h do |owner, _|
          [owner, (owner.instance_methods - hooked).to_h { |name| [name, owner.instance_method(name)] }]
        end.compare_by_identity
        CORE.each { |owner| owner.extend(Watch) }
        [Object, Kernel, Process, ENV].each { |object| object.extend(WatchSingleton) }
      end

      # @param owner [Module]
      # @param names [Array<Symbol>] methods that are being replaced or added
      # @return [void]
      def keep(owner, names)
        saved = FETCH.bind_call(@saved, owner, nil) or return
        EACH.bind_call(names) do |name|
          method = DELETE.bind_call(saved, name)
          DEFINE.bind_call(FETCH.bind_call(REFINEMENTS, owner), name, method) if method
        end
      end
    end
  end
end
