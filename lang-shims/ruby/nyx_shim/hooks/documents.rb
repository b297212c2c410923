# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Hooks on the decoders of objects, the XML parsers and XPath.
  module Documents
    SINKS = [
      [nil, %w[Marshal.], %w[load restore], :document],
      ['psych', %w[Psych.], %w[load unsafe_load safe_load load_stream parse], :document],
      ['nokogiri', %w[Nokogiri::XML::Document.], %w[parse], :libxml],
      ['nokogiri', %w[Nokogiri::XML::Reader.], %w[from_memory from_io], :libxml],
      ['nokogiri', %w[Nokogiri::XML::SAX::Parser#], %w[parse], :libxml],
      ['nokogiri', %w[Nokogiri::XML::XPathContext#], %w[evaluate], :document],
      ['document', %w[REXML::Document#], %w[initialize], :document],
      ['xpath_parser', %w[REXML::XPathParser#], %w[parse get_first], :document]
    ].freeze
    # Ruby's own words when Marshal or Psych looks for a class. A safe loader refuses before that.
    NO_CLASS = %r{\Aundefined class/module (.+)}
    LONGEST_FILE = 1 << 18

    class << self
      # @return [void]
      def install
        TracePoint.new(:raise) do |event|
          error = event.raised_exception
          name = error.message.b[NO_CLASS, 1] if Recorder.recording && error.instance_of?(ArgumentError)
          Recorder.write('decoder/class', [name], Kernel.caller_locations(1)) if name
        end.enable
      end

      private

      def document(call) = text_of(call.args.first)&.then { |text| call.record([text]) }

      # Reads a stream without moving it.
      def text_of(source)
        return source.string if source.respond_to?(:string)
        return String.try_convert(source) unless source.respond_to?(:to_path)

        Pending::READ.call(source.to_path, LONGEST_FILE) if File::Stat.new(source.to_path).file?
      end

      def libxml(call)
        @watcher = watch_entities(call) if @watcher.nil?
        document(call)
      end

      # libxml offers each URL that it is about to open to its input handlers. Ours declines them all.
      def watch_entities(call)
        Native.open
        library = Fiddle.dlopen($LOADED_FEATURES.grep(%r{/nokogiri\.so\z}).first)
        offer = Fiddle::Closure::BlockCaller.new(Fiddle::TYPE_INT, [Fiddle::TYPE_VOIDP]) { |url| decline(url) }
        Fiddle::Function.new(library['xmlRegisterInputCallbacks'], [Fiddle::TYPE_VOIDP] * 4, Fiddle::TYPE_INT)
                        .call(offer, nil, nil, nil)
        offer
      rescue LoadError, StandardError => e
        Gaps.add('unobserved', 'libxml', "the entities that #{call.name} fetches are not observed: #{e.message}",
                 'Install the fiddle gem.')
        false
      end

      def decline(url)
        Recorder.write('libxml/entity', [url.to_s], Kernel.caller_locations(1))
        0
      end
    end
  end
end
