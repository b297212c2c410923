# frozen_string_literal: true

# Hand-placed probes for nyx-dyn. This file stands alone, so a project may copy it.
#
#   require 'nyx_probe'
#   __nyx_probe('sql', statement)
#
# Outside nyx-dyn a probe does nothing.

# The worker has loaded its own copy already.
return if defined?(NyxProbe)

using NyxShim::Originals if defined?(NyxShim::Originals)

# The wire format of a record.
module NyxProbe
  MOST_FRAMES = 32
  INTEGERS = (-(2**63)...(2**63))
  ESCAPES = (0..0x1f).to_h { |code| [code.chr, Kernel.format('\\u%04x', code)] }.merge(
    '"' => '\\"', '\\' => '\\\\', "\b" => '\\b', "\f" => '\\f', "\n" => '\\n', "\r" => '\\r', "\t" => '\\t'
  ).freeze

  # An argument that is recorded as bytes even if it is valid text.
  Bytes = Struct.new(:data)

  class << self
    # @return [#call, nil] takes a probe's callee and arguments in place of {write}
    attr_accessor :writer

    # @param data [String]
    # @return [Bytes]
    def bytes(data) = Bytes.new(data)

    # @param text [String]
    # @return [String] the same bytes as UTF-8, which they need not be valid in
    def utf8(text)
      return text if text.encoding == Encoding::UTF_8

      text.encoding.ascii_compatible? ? text.dup.force_encoding(Encoding::UTF_8) : text.encode(Encoding::UTF_8)
    end

    # @param text [String]
    # @return [String] a JSON string
    def quote(text) = %("#{utf8(text).scrub.gsub(/["\\\x00-\x1f]/, ESCAPES)}")

    # @param value [Object]
    # @return [String] one argument in the wire format
    def encode(value)
      return %({"kind":"Bytes","value":[#{value.data.bytes.join(',')}]}) if value.is_a?(Bytes)
      return %({"kind":"Int","value":#{value}}) if value.is_a?(Integer) && INTEGERS.cover?(value)

      text = utf8(value.to_s)
      text.valid_encoding? ? %({"kind":"String","value":#{quote(text)}}) : encode(bytes(text))
    end

    # @param place [Thread::Backtrace::Location]
    # @return [String] one entry of a record's stack
    def frame(place)
      "[#{quote(place.absolute_path || place.path)},#{place.lineno},#{quote(place.base_label.to_s)}]"
    end

    # @param callee [String]
    # @param args [Array]
    # @param payload_id [String]
    # @param fields [String] JSON text, each member after a comma
    # @return [String] one record
    def line(callee, args, payload_id, fields)
      now = Process.clock_gettime(Process::CLOCK_REALTIME, :nanosecond)
      %({"sink_callee":#{quote(callee)},"args":[#{args.map { |each| encode(each) }.join(',')}],) +
        %("captured_at_ns":#{now},"payload_id":#{quote(payload_id)}#{fields}}\n)
    end

    # @param callee [String]
    # @param args [Array]
    # @param places [Array<Thread::Backtrace::Location>]
    # @return [void]
    def write(callee, args, places)
      path = ENV.fetch('NYX_PROBE_PATH', '')
      return if path.empty?

      stack = places.select(&:absolute_path).first(MOST_FRAMES).map { |place| frame(place) }
      record = line(callee, args, ENV.fetch('NYX_PAYLOAD_ID', ''), %(,"stack":[#{stack.join(',')}]))
      File.open(path, 'ab', 0o600) { |file| file.syswrite(record) }
    end
  end
end

# Makes the probe callable from anywhere.
module Kernel
  module_function

  # Records that the sink +callee+ is about to be called with +args+.
  # @param callee [#to_s]
  # @return [nil]
  def __nyx_probe(callee, *args)
    (NyxProbe.writer || NyxProbe.method(:write)).call(callee.to_s, args, Kernel.caller_locations(1))
    nil
  end
end
