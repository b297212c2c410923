# frozen_string_literal: true

module NyxShim
  # The public methods of an installed package, as `module` targets. It is loaded in a process of its own.
  class Exports
    # @param name [String] what `require` takes
    # @param seconds [Float]
    # @return [Array<Hash>, String] the targets, or why there are none
    def self.of(name, seconds)
      reader, writer = IO.pipe
      pid = Process.fork { answer(name, writer) }
      writer.close
      text = Thread.new { reader.read }.join(seconds)&.value
      return 'it did not load in time' unless text

      text.empty? ? 'it ended the process as it loaded' : Json.parse(text)
    ensure
      Process.kill(:KILL, pid) && Process.wait(pid) if pid
    end

    def self.answer(name, pipe)
      pipe.write(Json.generate(new(name).targets))
    rescue StandardError, ScriptError => e
      pipe.write(Json.generate("#{e.class}: #{e.message[/.*/]}"))
    ensure
      Worker::EXIT.call(0)
    end
    private_class_method :answer

    def initialize(name)
      @name = [name, name.tr('-', '/')].find { |feature| load?(feature) } or Loader.require_feature(name)
      @main = $LOAD_PATH.resolve_feature_path(@name).last
      folder = @main.delete_suffix('.rb')
      files = [@main, *Dir.glob('**/*.rb', base: folder).map { |file| File.join(folder, file) }]
      @graph = Graph.new(files.filter_map { |file| outline(file) })
    end

    # @return [Array<Hash>] the shallowest first, since those are what users call
    def targets
      units = @graph.units.select { |unit| unit.access == :public && !unit.scope.empty? && wanted?(unit) }
      units.sort_by.with_index { |unit, index| [unit.scope.count(':'), index] }.flat_map { offers(_1) }
    end

    private

    def load?(feature)
      Loader.require_feature(feature) || true
    rescue LoadError
      false
    end

    def outline(file)
      Outline.new(file, Tree.source(file)) if file.end_with?('.rb')
    rescue SyntaxError, StandardError
      nil
    end

    def wanted?(unit) = unit.name.match?(/\A\w+[?!]?\z/) && (@graph.reason(unit) || unit.file == @main)

    def offers(unit)
      separator = unit.kind == :instance ? '#' : '.'
      found = Lookup.find("#{unit.scope}#{separator}#{unit.name}", unit.file)
      calls(found, unit.scope).map.with_index(1) do |call, number|
        name = "#{@name}:#{unit.scope}#{separator}#{found.name}#{"-#{number}" if number > 1}"
        { name: name, language: 'ruby', module: @name, call: call, seeds: Seeds.new.of(unit),
          about: { why: @graph.reason(unit) || "exported by #{@name}" } }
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
