# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # The routes of the Sinatra applications inside a Rack application.
  class Routes
    # Where middleware keeps what it wraps.
    INNER = %i[@app @apps @stack @instance].freeze
    GROUP = /\((?:\?<(\w+)>|(?!\?))((?:\\.|\[[^\]]*\]|[^()])*)\)\??/
    PUSHES = %i[putstring putchilledstring putobject].freeze
    SAMPLES = %w[1 a A 11 1111 a.txt 2020-01-01].freeze

    # Sinatra calls this around a route's block, after its filters and conditions.
    module Entering
      private

      def route_eval(*)
        Routes.entered = env['sinatra.route']
        super
      end
    end

    class << self
      # @return [String, true, nil] the method and pattern of the Sinatra route that began, or true for other handlers
      attr_accessor :entered
    end

    # @param app [#call]
    # @param file [String] stands for a handler that is not known
    def initialize(app, file)
      @file = file
      @routes = {}
      @handlers = {}
      @seen = {}
      @unwatched = []
      visit(app, '')
      Sinatra::Base.prepend(Entering) if defined?(Sinatra::Base)
    end

    # @return [Array<Hash>] as in the `loaded` message
    def list = @routes.values

    # @param path [String] of the latest request
    # @return [true, Symbol, nil] whether a handler began to run, if that is known
    def entered?(path) = Routes.entered ? true : (Json::NO unless path.start_with?(*@unwatched))

    # @param path [String] of the latest request
    # @return [Array(String, Integer, String)]
    def handler(path)
      route = String.try_convert(Routes.entered)
      mounted = @handlers.fetch(route, {}).select { |prefix, _| path.start_with?(prefix) }
      [*(mounted.max_by { |prefix, _| prefix.size }&.last || [@file, 1]), route || 'call']
    end

    private

    def visit(app, prefix)
      return if @seen[[app.__id__, prefix]]

      @seen[[app.__id__, prefix]] = true
      kind = app.is_a?(Class) ? app : app.class
      inner = INNER.flat_map { |name| app.instance_variable_get(name) }.select { |each| each.respond_to?(:call) }
      mounts = app.instance_variable_get(:@mapping) if defined?(Rack::URLMap) && app.is_a?(Rack::URLMap)
      if sinatra?(kind) then add_class(kind, prefix)
      elsif mounts then mounts.each { |_, path, _, mounted| visit(mounted, prefix + path) }
      elsif inner.empty? then add_unknown(app, prefix)
      end
      inner.each { |each| visit(each, prefix) }
    end

    def sinatra?(kind) = defined?(Sinatra::Base) && kind.is_a?(Class) && kind <= Sinatra::Base

    def add_class(kind, prefix)
      kind.middleware.map(&:first).each { |used| visit(used, prefix) if sinatra?(used) }
      kind.ancestors.select { |each| sinatra?(each) && each != Sinatra::Base }.each do |owner|
        owner.routes.except('HEAD').each do |verb, routes|
          routes.each { |pattern, _, wrapper| add(verb, prefix, pattern, wrapper) }
        end
      end
    end

    def add(verb, prefix, pattern, wrapper)
      scope = wrapper.binding
      block = scope.local_variable_defined?(:block) ? scope.local_variable_get(:block) : wrapper
      file, line = place(block)
      (@handlers["#{verb} #{pattern}"] ||= {})[prefix] ||= [file, line]
      path, inputs = pattern.respond_to?(:to_templates) ? from_template(pattern) : from_regexp(pattern.to_s)
      route = "#{verb} #{prefix}#{pattern.to_s.gsub('\/', '/')}"
      @routes[route] ||= { route: route, path: prefix + path, inputs: inputs, file: file, line: line,
                           constants: constants(block) }
    end

    def add_unknown(app, prefix)
      code = app.is_a?(Proc) ? app : app.method(:call)
      file, line = place(code)
      (@handlers[nil] ||= {})[prefix] = [file, line]
      watch(code, prefix)
      about = { file: file, line: line, constants: constants(code) }
      { "GET #{prefix}/" => '', "POST #{prefix}/" => '', "GET #{prefix}/*" => '{path}' }.each do |route, rest|
        @routes[route] ||= { route: route, path: "#{prefix}/#{rest}", optional: true, **about }
      end
      Gaps.add('route', "#{prefix}/", "the routes of the Rack application at #{prefix}/ cannot be listed",
               'Name the methods behind them as "entry" targets.', file: file, line: line)
    end

    def watch(code, prefix)
      TracePoint.new(code.is_a?(Proc) ? :b_call : :call) { Routes.entered ||= true }.enable(target: code)
    rescue ArgumentError
      # It is written in C.
      @unwatched << prefix
    end

    def place(code)
      file, line = code.source_location || [@file, 1]
      [File.expand_path(file), line]
    end

    # Of a pattern with optional parts, the form that has them all.
    def from_template(pattern)
      splats = 0
      path = pattern.to_templates.max_by(&:size).gsub('{+splat}') { "{splat#{splats if (splats += 1) > 1}}" }
      [path.gsub('{+', '{'), []]
    end

    def from_regexp(source)
      inputs = []
      path = source.gsub(GROUP) do
        name, inside = Regexp.last_match.captures
        options = SAMPLES + inside.scan(/\w+/)
        inputs << ['path', name || "capture#{inputs.size + 1}", options.grep(/\A(?:#{inside})\z/).first || '1']
        "{#{inputs.last[1]}}"
      end
      [path.gsub(/\\d\+?|\\w\+?|\.\+/, '1').gsub(/\(\?[-\w]*:|\.\*|[)?\\]/, ''), inputs]
    end

    def constants(code)
      words = RubyVM::InstructionSequence.of(code)&.to_a&.flatten || []
      texts = words.each_cons(2).filter_map { |step, text| text if PUSHES.include?(step) }
      texts.grep(String).select { |text| text.b.match?(%r{\A[\w.:/=-]{1,64}\z}) }.uniq
    end
  end
end
