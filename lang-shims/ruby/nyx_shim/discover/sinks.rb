# frozen_string_literal: true

module NyxShim
  # Tells from its spelling whether a call may be a sink.
  module Sinks
    HOOKED = Hooks::TABLES.flat_map { |table| table::SINKS }.flat_map { |_, owners, names| owners.product(names) }
    # By method: the constants that it is a sink of.
    OWNERS = HOOKED.group_by { |_, name| name == 'initialize' ? :new : name.to_sym }
                   .transform_values { |pairs| pairs.map { |owner, _| owner[/[\w:]+/] } }.freeze
    # Parts of Ruby's library that are built on sinks.
    BUILT_ON = /\A(?:Net|OpenURI|YAML|Psych|CSV|PStore|Tempfile|Logger|ERB|REXML|Zlib|Socket|TCPSocket|Open3|
                 FileUtils|DBM|SDBM|GDBM|RubyVM)\b/x
    # What is called on an object of Ruby's library that a hook watches, or on a model or dataset.
    METHODS = %i[load_file file result result_with_hash request glob where order reorder group having pluck joins
                 find_by find_by_sql exists? select_all select_rows exec_query with_sql lit run xpath at_xpath
                 redirect erb send_file].freeze
    # Nearly always a method of text or of a collection.
    EVERYDAY = %i[new [] size empty? delete entries each_line find].freeze
    # The constants of Ruby's library that are no sinks but for what the tables above say.
    PLAIN = (Object.constants.map(&:to_s) + %w[JSON Set Date DateTime URI CGI Shellwords Base64 Digest SecureRandom
                                               OpenSSL StringIO StringScanner OpenStruct BigDecimal Pathname IPAddr
                                               Timeout Forwardable Singleton OptionParser Benchmark Etc]).freeze

    class << self
      # @param receiver [String, Symbol] as in Unit#calls
      # @param name [Symbol]
      # @param calls [Array] all those of the same unit
      # @return [String, nil] the sink's name
      def named(receiver, name, calls)
        return name.to_s if Code::EVALUATORS.include?(name) || name == :__nyx_probe

        case receiver
        when String then "#{receiver}.#{name}" if of_constant?(receiver, name)
        when :self then name == :` ? 'backticks' : (name.to_s if of_kernel?(name) || of_object?(name))
        when :value then name.to_s if of_object?(name) || of_path?(name, calls)
        end
      end

      # @param constant [String] one that the project does not define
      # @return [Boolean] whether it is a package's, whose methods may do anything
      def foreign?(constant) = !PLAIN.include?(constant[/\w+/]) && !constant.end_with?('Error')

      private

      def of_kernel?(name) = OWNERS[name]&.include?('Kernel')
      def of_object?(name) = METHODS.include?(name) || (OWNERS.key?(name) && !EVERYDAY.include?(name))
      def of_path?(name, calls) = OWNERS[name]&.include?('Pathname') && calls.any? { |_, each| each == :Pathname }

      def of_constant?(constant, name)
        return true if OWNERS[name]&.include?(constant) || %i[open load_file file mktmpdir].include?(name)

        BUILT_ON.match?(constant) && !constant.start_with?('ERB::Util')
      end
    end
  end
end
