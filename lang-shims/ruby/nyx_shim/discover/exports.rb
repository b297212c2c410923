# frozen_string_literal: true

module NyxShim
  # The facts of an installed package, with `module` offers. It is loaded in a process of its own.
  class Exports
    MOST = 400

    # @param name [String] what `require` takes
    # @param first [Integer] the index of its first function
    # @param seconds [Float]
    # @return [Hash, String] its `functions` and `missed`, or why there are none
    def self.of(name, first, seconds)
      reader, writer = IO.pipe
      pid = Process.fork { answer(name, first, writer) }
      writer.close
      text = Thread.new { reader.read }.join(seconds)&.value
      return 'it did not load in time' unless text

      text.empty? ? 'it ended the process as it loaded' : Json.parse(text)
    ensure
      Process.kill(:KILL, pid) && Process.wait(pid) if pid
    end

    # @param name [String] what `require` takes
    # @return [Array<String>] its main file, then those in the folder of the same name
    def self.files(name)
      main = $LOAD_PATH.resolve_feature_path(name)&.last || Gem.find_latest_files("#{name}.rb").first
      return [] unless main&.end_with?('.rb')

      folder = main.delete_suffix('.rb')
      [main, *Dir.glob('**/*.rb', base: folder).map { |file| File.join(folder, file) }]
    rescue LoadError
      []
    end

    def self.answer(name, first, pipe)
      pipe.write(Json.generate(new(name).facts(first)))
    rescue StandardError, ScriptError => e
      pipe.write(Json.generate("#{e.class}: #{e.message[/.*/]}"))
    ensure
      Worker::EXIT.call(0)
    end
    private_class_method :answer

    def initialize(name)
      @name = [name, name.tr('-', '/')].find { |feature| load?(feature) } or Loader.require_feature(name)
      @main, = files = Exports.files(@name)
      @graph = Graph.new(files.filter_map { |file| outline(file) })
    end

    # The shallowest methods come first, since those are what users call.
    # @return [Hash]
    def facts(first)
      facts = Facts.new(@graph, first)
      units = @graph.units.select { |unit| unit.access == :public && !unit.scope.empty? && wanted?(unit) }
      units = units.sort_by.with_index { |unit, index| [unit.scope.count(':'), index] }
      further = facts.indexes(units.drop(MOST))
      missed = { cause: 'bound', detail: "#{further.size} methods of #{@name} were left out", runs: further }
      { functions: facts.functions(units.first(MOST).to_h { [_1, offers(_1)] }), missed: further.any? ? [missed] : [] }
    end

    private

    def load?(feature)
      Loader.require_feature(feature) || true
    rescue LoadError
      false
    end

    def outline(file)
      Outline.new(file, Tree.source(file))
    rescue SyntaxError, StandardError
      nil
    end

    def wanted?(unit) = unit.name.match?(/\A\w+[?!]?\z/) && unit.sites.any?

    def offers(unit)
      separator = unit.kind == :instance ? '#' : '.'
      found = Lookup.find("#{unit.scope}#{separator}#{unit.name}", unit.file)
      calls(found, unit.scope).map.with_index(1) do |call, number|
        name = "#{@name}:#{unit.scope}#{separator}#{found.name}#{"-#{number}" if number > 1}"
        { name: name, language: 'ruby', module: @name, call: call, seeds: Seeds.new.of(unit),
          about: { exported: unit.file == @main } }
      end
    rescue StandardError, ScriptError
      # The package does not load this part of itself, or keeps the constant private.
      []
    end

    def calls(found, path)
      scope = found.scope
      return [] if found.name == :new && !scope.respond_to?(:new)

      own = Signature.new(found.definition, scope, {})
      return spellings(own, "#{path}.#{found.name}") if !found.on_instance || (!scope.is_a?(Class) && shared?(found))
      return [] unless scope.respond_to?(:new)

      maker = Signature.new(scope.instance_method(:initialize), scope, {})
      return spellings(maker, "#{path}.new").map { |call| "#{call}.#{found.name}" } if own.names.empty?

      spellings(own, "#{path}.new(#{maker.spell(nil)}).#{found.name}")
    end

    # A module function, or a method of a module that extends itself.
    def shared?(found) = found.scope.respond_to?(found.name)

    def spellings(signature, callee) = signature.inputs.map { |param| "#{callee}(#{signature.spell(param)})" }
  end
end
