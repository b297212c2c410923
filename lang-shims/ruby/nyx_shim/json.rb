# frozen_string_literal: true

require_relative 'originals'

using NyxShim::Originals

module NyxShim
  # The protocol's JSON. Loading the json gem would fix its version before the project's Gemfile
  # could, and would hide a missing `require` in the target.
  module Json
    TOKEN = /"(?:[^"\\]+|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]+/
    WORDS = { 'true' => true, 'false' => false, 'null' => nil }.freeze
    # A `false` that is written.
    NO = :false # rubocop:disable Lint/BooleanSymbol
    ESCAPES = { 'b' => "\b", 'f' => "\f", 'n' => "\n", 'r' => "\r", 't' => "\t" }.freeze

    class << self
      # @param text [String] well-formed, since the runner wrote it
      # @return [Object]
      def parse(text) = take(NyxProbe.utf8(text).scrub.scan(TOKEN))

      # @param value [Hash, Array, String, Integer, true] members that are nil or false are left out
      # @return [String]
      def generate(value)
        case value
        when Hash then "{#{value.filter_map { |key, item| %("#{key}":#{generate(item)}) if item }.join(',')}}"
        when Array then "[#{value.map { |item| generate(item) }.join(',')}]"
        when String then NyxProbe.quote(value)
        else value.to_s
        end
      end

      private

      def take(tokens)
        token = tokens.shift
        case token[0]
        when '"' then unescape(token[1..-2])
        when '[' then take_until(']', tokens)
        when '{' then Hash[*take_until('}', tokens)]
        else WORDS.fetch(token) { token.match?(/[.eE]/) ? token.to_f : token.to_i }
        end
      end

      def take_until(closer, tokens)
        items = []
        items << take(tokens) until tokens.first == closer
        tokens.shift
        items
      end

      def unescape(text)
        text.gsub(/(?:\\u\h{4})+|\\./) do |escape|
          next ESCAPES.fetch(escape[1], escape[1]) unless escape[1] == 'u'

          [escape.delete('\\\\u')].pack('H*').encode('UTF-8', 'UTF-16BE', invalid: :replace)
        end
      end
    end
  end
end
