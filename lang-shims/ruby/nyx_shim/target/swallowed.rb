# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Input that went to a method of a made-up object. The real one might be a sink, so the call has not passed.
  module Swallowed
    LOGGING = %i[log debug info warn error fatal].freeze

    # Methods that have had the input. A later input may have lost its marker.
    @known = []

    class << self
      # @param name [Symbol]
      # @param args [Array]
      # @return [void]
      def note(name, args)
        if !@known.include?(name) && !LOGGING.include?(name) && marked?(args)
          @known << name
          Recorder.limitations << "#{name}() belongs to a made-up argument; the real one is not observed."
        end
        @latest = name if @known.include?(name)
      end

      # @return [String, nil] the error of a call that reached no sink
      def take
        name = @latest or return
        @latest = nil
        "NotObserved: the input went to #{name}() of a made-up argument" if Recorder.summary[:records].zero?
      end

      private

      def marked?(args)
        values = args.flat_map { |each| each.is_a?(Hash) ? each.values : each }
        Recorder.recording && values.grep(String).any? { |text| Recorder.marked?(text) }
      end
    end
  end
end
