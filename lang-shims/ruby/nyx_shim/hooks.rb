# frozen_string_literal: true

require_relative 'wrap'
require_relative 'hooks/code'
require_relative 'hooks/files'
require_relative 'hooks/loading'
require_relative 'hooks/network'
require_relative 'hooks/processes'
require_relative 'hooks/sql'

module NyxShim
  # Attaches the tables of sinks: the core's at once, and a library's when it has loaded.
  #
  # A table's row is the library's file without its ending (nil for the core), the prefixes of the
  # methods' names, the methods, and the function of the table's module that is given each Call.
  module Hooks
    TABLES = [Processes, Files, Loading, Sql].freeze
    LIBRARIES = TABLES.flat_map { |table| table::SINKS.filter_map(&:first) }.uniq.freeze

    class << self
      # @return [void]
      def install
        Loading.install { |feature| loaded(feature) }
        Processes.install
        Code.install
        Network.install
        attach(nil)
        $LOADED_FEATURES.dup.each { |feature| loaded(feature) }
      end

      private

      def loaded(feature)
        library = File.basename(feature, '.*')
        attach(library) if LIBRARIES.include?(library)
        Sql.note_driver(library)
      end

      def attach(library)
        TABLES.each do |table|
          table::SINKS.each do |home, owners, methods, hook|
            next unless home == library

            Wrap.observe(Wrap.fresh(owners.product(methods).map(&:join))) { |call| table.__send__(hook, call) }
          end
        end
      end
    end
  end
end
