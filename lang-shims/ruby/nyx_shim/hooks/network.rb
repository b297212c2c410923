# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Notices a connection that fails, even if the target rescues the error.
  module Network
    FAILURES = %w[Errno::ECONNREFUSED Errno::ENETUNREACH Errno::EHOSTUNREACH Errno::EADDRNOTAVAIL SocketError
                  Socket::ResolutionError PG::ConnectionBad Mysql2::Error::ConnectionError].freeze
    DENIALS = [Errno::EACCES, Errno::EPERM, Errno::EAFNOSUPPORT].freeze

    class << self
      # @return [void]
      def install
        TracePoint.new(:raise) { |event| Recorder.refused = true if failure?(event.raised_exception) }.enable
      end

      private

      def failure?(error)
        FAILURES.include?(error.class.to_s) ||
          (DENIALS.include?(error.class) && error.message.b.match?(/(?:connect|socket)\(2\)/))
      end
    end
  end
end
