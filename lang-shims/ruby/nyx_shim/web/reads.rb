# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Learns which inputs an application asks for, by extending the hashes of one request.
  module Reads
    # By method: the place of the hash that it returns. `params` is the query and the form.
    ACCESSORS = {
      'Sinatra::Base#params' => 'params', 'Rack::Request#params' => 'params', 'Rack::Request::Helpers#GET' => 'query',
      'Rack::Request::Helpers#POST' => 'form', 'Rack::Request::Helpers#cookies' => 'cookie',
      'Sinatra::Cookies#cookies' => 'cookie'
    }.freeze
    UPLOAD = %w[tempfile filename].freeze
    LINES_AHEAD = 20
    KEY = /\s*[:'"]([\w-]+)['"]?\s*/
    MEMBER = /\[#{KEY}\]|&?\.(?:fetch|dig)\(#{KEY}[,)]/

    # A hash of inputs.
    module Fields
      { %i[[] fetch key? has_key? include? delete] => ->(args) { [args.first(1)] },
        %i[dig] => ->(args) { [args] },
        %i[values_at fetch_values slice] => ->(args) { args.map { |key| [key] } },
        %i[each each_pair each_key each_value keys values map to_a to_h select reject to_json transform_keys
           transform_values] => ->(_) { [['*']] } }.each do |names, paths|
        names.each do |name|
          define_method(name) do |*args, &block|
            paths.call(args).each { |keys| Reads.note(self, keys.map(&:to_s)) }
            super(*args, &block)
          end
          ruby2_keywords name
        end
      end
    end

    # The body of a request.
    module Body
      %i[read gets each string].each do |name|
        define_method(name) do |*args, &block|
          Reads.note(self, [''])
          super(*args, &block)
        end
      end
    end

    @lines = {}

    class << self
      # @return [String] the folder of the application's own code
      attr_writer :project

      # @param env [Hash]
      # @return [void]
      def start(env)
        hook
        @verb = env['REQUEST_METHOD']
        @body = env['rack.input'].string.dup
        @env = env
        @found = []
        @places = {}.compare_by_identity
        @places[env['rack.input'].extend(Body)] = ['body']
        watch(env, 'env')
      end

      # @return [Array<Array(String, String)>, nil] nil if this request was not watched
      def stop
        found = @found or return
        @found = @places = @env = nil
        found.delete(['body', '']) if found.include?(['json', ''])
        has_form = %w[POST PUT PATCH].include?(@verb) && !(found.assoc('json') || found.assoc('body'))
        found.map { |place, name| [place.sub('params', has_form ? 'form' : 'query'), name] }.uniq
      end

      # @param holder [Object] what was asked
      # @param keys [Array<String>]
      # @return [void]
      def note(holder, keys)
        place, *above = @places&.[](holder)
        asker = asker(place == 'env' ? 2 : 0) if place
        return unless asker

        case place
        when 'env' then variable(keys.first)
        when 'json' then @found << [place, (above + keys).join('.')] unless keys == ['*']
        when 'params', 'query', 'form' then field(place, keys, asker)
        else @found << [place, keys.first]
        end
      end

      private

      # Libraries may load late, so this is done again for each request that is watched.
      def hook
        Wrap.fresh(ACCESSORS.keys).each do |name|
          Wrap.around([name]) { |real, _| real.call.tap { |hash| watch(hash, ACCESSORS[name]) } }
        end
        Wrap.around(Wrap.fresh(%w[JSON.parse])) do |real, args|
          next real.call unless @found && args.first.is_a?(String) && args.first.b == @body

          @found << ['json', '']
          real.call.tap { |value| watch_json(value, []) }
        end
      end

      def watch(hash, *place)
        @places[hash.extend(Fields)] = place if @places && hash.respond_to?(:key?) && !hash.frozen?
      end

      def watch_json(value, path)
        members = value.is_a?(Array) ? { 0 => value.first } : Hash.try_convert(value)
        members&.each { |key, member| watch_json(member, [*path, key.to_s]) }
        watch(value, 'json', *path)
      end

      # The application's frame, if it asked by itself or through so few of Rack's request's methods.
      def asker(helpers)
        places = Kernel.caller_locations(1, 16).reject { |place| place.path.start_with?(Frames::SHIM) }
        skipped = places.first(helpers).take_while { |place| place.path.end_with?('/rack/request.rb') }
        place = places[skipped.size] or return
        path = File.expand_path(place.path)
        place if path.start_with?(@project) && !path.delete_prefix(@project).include?('/vendor/')
      end

      def variable(name)
        @found << ['header', name[5..].split('_').map(&:capitalize).join('-')] if name.start_with?('HTTP_')
        @found << %w[query *] if %w[QUERY_STRING REQUEST_URI].include?(name)
      end

      def field(place, keys, asker)
        name = keys.first
        route = @env.assoc('sinatra.route')&.last
        return if %w[splat captures].include?(name) || route&.match?(/[:*{<]#{Regexp.escape(name)}\b/)

        paths = keys.one? ? members(name, asker) : [keys.drop(1)]
        return @found << ['file', name] if (paths.flatten & UPLOAD).any?

        (paths.empty? ? [[]] : paths).each { |path| @found << [place, name + path.map { |key| "[#{key}]" }.join] }
      end

      # Rack refuses a field that is both text and a hash, so the source has to tell before one is sent.
      def members(name, asker)
        lines = @lines[asker.path] ||= Pending::READ.call(File.expand_path(asker.path)).scrub.lines
        code = lines[asker.lineno - 1, LINES_AHEAD].join
        own = /\[\s*[:'"]#{Regexp.escape(name)}['"]?\s*\]/
        variable = code[/\A.*?(@?\w+) *= *[\w.]+#{own}(?![\[.])/, 1]
        holder = variable ? /#{own}|(?<![\w@])#{variable}/ : own
        return [['']] if code.match?(/(?:#{holder})&?\.(?:each|map|join)\b(?!.{0,6}\|\w+, )/)

        code.scan(/(?:#{holder})((?:#{MEMBER})+)/).map { |chain, *| chain.scan(MEMBER).flatten.compact }
      rescue SystemCallError
        []
      end
    end
  end
end
