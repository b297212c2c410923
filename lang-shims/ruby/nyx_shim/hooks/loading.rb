# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Hooks on require and load. They also tell when a library with sinks of its own has arrived.
  module Loading
    # Bundler puts RubyGems' copy of the original back in the place of `require`.
    REQUIRES = %w[Kernel#require Kernel.require Kernel#gem_original_require].freeze
    REQUIRE = Kernel.method(:require)

    SINKS = [
      [nil, Files::KERNEL, %w[require gem_original_require], :feature],
      [nil, Files::KERNEL, %w[require_relative], :relative],
      [nil, Files::KERNEL, %w[load], :file]
    ].freeze

    class << self
      # @yieldparam feature [String] a file that has just been loaded
      # @return [void]
      def install(&loaded)
        Wrap.around(REQUIRES) { |real, _| announce(real.call, loaded) }
        # The real one would look beside the wrapper.
        Wrap.around(%w[Kernel#require_relative Kernel.require_relative]) do |real, args|
          args.size == 1 ? announce(REQUIRE.call(beside_caller(args.first)), loaded) : real.call
        end
      end

      private

      def announce(is_new, loaded)
        loaded.call($LOADED_FEATURES.last) if is_new
        is_new
      end

      def beside_caller(name, places = Kernel.caller_locations(1, 8))
        place = places.find { |each| !each.path.start_with?(Frames::SHIM) }
        base = place.absolute_path || place.path
        Kernel.raise LoadError, 'cannot infer basepath' if base.start_with?('(eval')
        File.absolute_path(name, File.dirname(base))
      end

      def computed(call) = Files.path_of(call.args.first).then { |name| name if Recorder.marked?(name) }

      def feature(call)
        name = computed(call) or return
        call.name = 'Kernel#require'
        name.include?('/') ? Files.note(call, [name]) : call.record([name], ',"kind":"module"')
      end

      def relative(call)
        name = computed(call) or return
        Files.note(call, [name.start_with?('/') ? name : File.join(beside_caller('.', call.places), name)])
      end

      def file(call) = Files.note(call, [computed(call)])
    end
  end
end
