# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Hooks on what goes to other servers: Net::HTTP, plain connections and LDAP searches.
  module Clients
    SINKS = [
      ['http', %w[Net::HTTP#], %w[request], :request],
      ['http', %w[Net::HTTP#], %w[connect], :connect],
      ['socket', %w[TCPSocket#], %w[initialize], :socket],
      ['socket', %w[Socket.], %w[tcp], :socket],
      ['ldap', %w[Net::LDAP#], %w[search], :search],
      ['ldap', %w[Net::LDAP::Filter.], %w[construct from_rfc2254 from_rfc4515], :filter]
    ].freeze
    OPERATORS = { and: '&', or: '|', not: '!' }.freeze

    class << self
      private

      def origin(http)
        host = http.address.include?(':') ? "[#{http.address}]" : http.address
        # Anything else is no host name, and would read as more of a URL.
        "#{http.use_ssl? ? 'https' : 'http'}://#{host}:#{http.port}" unless host.b.match?(%r{[/?#@\\\s]})
      end

      # Most callers connect first, so a request is never made if nothing answers.
      def connect(call) = origin(call.receiver)&.then { |start| call.record(["#{start}/"]) }

      def request(call)
        sent = call.args.first
        start = origin(call.receiver) or return
        call.record(["#{start}/#{sent.path.delete_prefix('/')}"])
        line = "#{sent.method} #{sent.path} HTTP/1.1"
        return if line.b.match?(/[\r\n]/)

        lines = [line, *sent.each_capitalized.map { |name, value| "#{name}: #{value}" }]
        head = lines.map { |each| "#{each}\r\n".b }.join
        call.record([head], ',"kind":"request"') if Recorder.marked?(head)
      end

      def socket(call)
        host, port = call.args
        call.record(["#{host}:#{port}"]) if host.is_a?(String) && !host.b.match?(%r{[/?#@\\\s]})
      end

      def filter(call)
        call.record([call.args.first.to_str])
        call.after = ->(parsed) { @parsed = parsed }
      end

      def search(call)
        given = call.options[:filter]
        call.record([given.is_a?(String) ? given : spell(given)]) unless given.nil? || given.equal?(@parsed)
      end

      # The library prints a value's brackets as they are, though it sends them as data.
      def spell(filter)
        operator, *parts = %i[@op @left @right].map { |name| filter.instance_variable_get(name) }
        return "(#{OPERATORS[operator]}#{parts.compact.map { |part| spell(part) }.join})" if OPERATORS.key?(operator)

        "(#{filter.to_s[1..-2].gsub(/[()]/, '(' => '\28', ')' => '\29')})"
      end
    end
  end
end
