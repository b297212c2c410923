# frozen_string_literal: true

module NyxShim
  # The answer to `discover`: what can be run in a project. None of the project's code is loaded.
  class Discovery
    NEAREST = 3
    MOST_EXPORTS = 200
    # Ruby calls these by itself, with arguments of its own.
    CALLBACKS = %i[method_missing respond_to_missing? const_missing included extended inherited prepended
                   initialize_copy].freeze

    # @param request [Hash] the `discover` message
    def initialize(request)
      Dir.chdir(request.fetch('project'))
      @request = request
      @started = now
      @notes = []
      @missed = []
      @scripts = Scripts.declared
      @outlines = read(request.fetch('files', []) | @scripts, 0.5, @missed) { |file, source| Outline.new(file, source) }
      @graph = Graph.new(@outlines)
      @apps = Apps.new(@outlines, @graph)
      @seeds = Seeds.new
      read(request.fetch('tests', []), 0.7, []) { |_, source| @seeds.read_test(source) }
    end

    # @return [Hash] the fields of the `discovered` message
    def answer
      { targets: @request['places'] ? around(@request['places']) : everything, notes: @notes, missed: @missed }
    end

    private

    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

    # The seconds until this share of the time is spent.
    def left(share) = @started + (@request.fetch('timeout_ms', 30_000) * share / 1000.0) - now

    def read(files, share, missed)
      files.each_with_object([]) do |file, results|
        next missed << { cause: 'late', file: file } if left(share).negative?

        results << yield(file, Tree.source(file))
      rescue SyntaxError, SystemStackError, StandardError => e
        missed << { cause: e.is_a?(SystemCallError) ? 'unreadable' : 'unparsed', file: file,
                    detail: e.message.scrub[/.*/] }
      end
    end

    def everything
      methods = @graph.units.select { |unit| unit.access == :public && @graph.reason(unit) && callable?(unit) }
      scripts = @scripts.map { |file| script(file) }
      @missed.concat(uncovered(methods))
      [*@apps.list.map { |app| application(app) }, *methods.map { |unit| entry(unit) }, *borrowed, *scripts, *exports]
        .uniq { |target| target[:entry] || target }
    end

    def uncovered(methods)
      programs = @graph.units.select { |unit| @scripts.include?(unit.file) }
      Uncovered.new(@graph, @apps, methods + programs + @apps.list.flat_map(&:units)).list
    end

    def exports
      names = @request.fetch('modules', [])
      names.each_with_index.flat_map do |name, index|
        found = Exports.of(name, [left(0.9) / (names.size - index), 0].max)
        @notes << "The Ruby package #{name} was left out: #{found}" if found.is_a?(String)
        found.is_a?(String) ? [] : bounded(found)
      end
    end

    def bounded(calls)
      further = calls.drop(MOST_EXPORTS).size
      @missed << { cause: 'bound', detail: "#{further} calls into it were left out" } if further.positive?
      calls.first(MOST_EXPORTS)
    end

    # A method that leans on its subclass, or on the class that mixes it in, is called there too.
    def borrowed
      bodies = @graph.units.select { |unit| unit.kind == :body && !unit.scope.empty? && !@apps.handler?(unit) }
      bodies.flat_map do |body|
        own = body.outline.units.select { |unit| unit.scope == body.scope && unit.method? }
        above = @graph.lineage(body.scope).drop(1).flat_map { |scope| @graph.members(scope) }
        above.select { |unit| leans?(unit, own) && callable?(unit, body) }.map { |unit| entry(unit, body) }
      end
    end

    def leans?(unit, own)
      return false unless unit.access == :public && @graph.reason(unit) && own.none? { |each| each.name == unit.name }

      own.any? { |each| each.name == :initialize || @graph.callers(each).include?(unit) }
    end

    def around(places)
      found = places.each_with_index.with_object({}) do |((file, line), index), targets|
        near(file, line).each { |target| (targets[target] ||= []) << index }
      end
      found.map { |target, indexes| target.merge(about: { **target[:about], places: indexes.uniq }) }
    end

    def near(file, line)
      outline = @outlines.find { |each| each.file == file } or return []
      unit = outline.units.reverse.find { |each| each.lines.cover?(line) } or return []
      callers = @graph.callers(unit)
      methods = callers.select { |each| each.access == :public && callable?(each) }.first(NEAREST)
      methods |= [unit] if callable?(unit)
      [*@apps.list.select { |app| (app.units & callers).any? }.map { |app| application(app) },
       *methods.map { |each| entry(each) }, *callers.select { |each| program?(each) }.map { |each| script(each.file) }]
    end

    def program?(unit)
      unit.equal?(unit.outline.units.first) && (@scripts.include?(unit.file) || unit.calls.include?(%i[constant ARGV]))
    end

    # +home+ is a unit of the class that the method is called on.
    def callable?(unit, home = unit)
      unit.method? && unit.access != :hidden && !CALLBACKS.include?(unit.name) && home.file.end_with?('.rb') &&
        !@apps.handler?(unit) && !taker(unit, home).nil?
    end

    # The method whose parameters get the input.
    def taker(unit, home)
      [unit, (@graph.constructor(home.scope) if unit.kind == :instance)].compact.find(&:parameters?)
    end

    def entry(unit, home = unit)
      twin = @graph.members(home.scope).any? { |each| each.name == unit.name && each.kind == :singleton }
      separator = twin && unit.kind == :instance ? '#' : '.'
      name = [home.scope, unit.name == :initialize ? 'new' : unit.name].reject(&:empty?).join(separator)
      seeds = @seeds.of(taker(unit, home))
      { entry: "#{home.file}:#{name}", seeds: seeds.any? && seeds,
        about: { why: @graph.reason(unit) || 'may run the line', private: unit.access == :private,
                 handler: @apps.filled?(unit), reads: unit.fields } }
    end

    def application(app) = { app: app.spec, about: { why: app.why } }
    def script(file) = { **Scripts.target(file), about: { why: 'console script' } }
  end
end
