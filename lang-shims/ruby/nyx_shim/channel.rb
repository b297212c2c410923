# frozen_string_literal: true

require_relative 'json'

module NyxShim
  # The two pipes to the runner.
  class Channel
    def initialize
      @requests, @replies = [[3, 'rb'], [4, 'wb']].map { |number, mode| IO.for_fd(number, mode) }
      [@requests, @replies].each { |pipe| pipe.close_on_exec = true }
      @replies.sync = true
    end

    # @return [Array(Hash, String), nil] a header and a body, or nil once the runner has finished
    def receive
      header, body = @requests.read(8)&.unpack('VV')
      [Json.parse(@requests.read(header)), @requests.read(body).force_encoding(Encoding::UTF_8)] if body
    end

    # @param header [Hash]
    # @return [void]
    def reply(header)
      text = Json.generate(header)
      @replies.write([text.bytesize, 0, text].pack('VVa*'))
    end

    # @return [void]
    def close = [@requests, @replies].each(&:close)
  end
end
