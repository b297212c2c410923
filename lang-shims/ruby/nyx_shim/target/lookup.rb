# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Finds the method that an entry's name stands for.
  module Lookup
    # +scope+ is the class or module, +on_instance+ whether the method needs an object of it.
    Found = Struct.new(:scope, :name, :definition, :on_instance)
    NAME = Module.instance_method(:name)

    class << self
      # @param spec [String] "name", "Scope.name", "Scope::name" or "Scope#name"
      # @param file [String] the entry's file, which has been loaded
      # @return [Found]
      def find(spec, file)
        path, separator, name = spec.rpartition(/::|[.#]/)
        name = name.to_sym
        found = path.empty? ? top_level(name, file) : member(scope(path.gsub('.', '::'), file), name, separator)
        found or Kernel.raise UsageError, "#{File.basename(file)} has no method #{spec}#{choices(file)}"
      end

      private

      def top_level(name, file)
        own = definition(Loader::MAIN.singleton_class, name)
        return Found.new(Loader::MAIN, name, own, false) if own&.source_location && own.owner != Kernel

        matches = modules(file).filter_map { |scope| member(scope, name, '.') }
        matches.first if matches.size == 1
      end

      def member(scope, name, separator)
        return unless scope
        return Found.new(scope, :new, scope.instance_method(:initialize), false) if constructor?(scope, name)

        both = [[scope.singleton_class, false], [scope, true]].filter_map do |holder, on_instance|
          method = definition(holder, name)
          # Every class has Kernel's `open` and `load`, which are not what is meant.
          Found.new(scope, name, method, on_instance) if method && !Class.ancestors.include?(method.owner)
        end
        separator == '#' ? both.last : both.first
      end

      def constructor?(scope, name) = scope.is_a?(Class) && %i[new initialize].include?(name)

      def definition(holder, name)
        holder.instance_method(name) if holder.method_defined?(name) || holder.private_method_defined?(name)
      end

      # A class of the file may go by the last part of its name.
      def scope(path, file)
        known = Object.const_get(path) if path.match?(/\A(?:::)?[A-Z][\w:]*\z/) && Object.const_defined?(path)
        return known if known.is_a?(Module) && Object.const_source_location(path)&.first == file

        modules(file).find { |each| NAME.bind_call(each).end_with?("::#{path}") } || (known if known.is_a?(Module))
      end

      def modules(file)
        named = ObjectSpace.each_object(Module).select { |scope| NAME.bind_call(scope) && !(Object <= scope) }
        named.reject { |scope| methods_in(scope, file).empty? }.sort_by { |scope| NAME.bind_call(scope) }
      end

      def methods_in(scope, file)
        [scope.singleton_class, scope].flat_map do |holder|
          names = holder.instance_methods(false) + holder.private_instance_methods(false)
          names.select { |name| holder.instance_method(name).source_location&.first == file }
        end.uniq.sort
      end

      def choices(file)
        names = methods_in(Object, file) +
                modules(file).flat_map { |scope| methods_in(scope, file).map { |name| "#{scope}.#{name}" } }
        names.empty? ? '' : "; it has #{names.first(20).join(', ')}"
      end
    end
  end
end
