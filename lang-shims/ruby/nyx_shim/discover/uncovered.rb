# frozen_string_literal: true

module NyxShim
  # Code that takes input from outside, may reach a sink, and that no target runs.
  class Uncovered
    INPUTS = { 'script' => %i[ARGV ARGF STDIN OptionParser],
               'handler' => %i[TCPServer UNIXServer UDPSocket HTTPServer] }.freeze

    # @param graph [Graph]
    # @param apps [Apps]
    # @param offered [Array<Unit>] those that a target starts in
    def initialize(graph, apps, offered)
      @graph = graph
      @apps = apps
      @offered = offered.to_h { |unit| [unit, true] }.compare_by_identity
    end

    # @return [Array<Hash>] for `missed`
    def list = (unrouted + programs).uniq { |item| item[:file] }

    private

    def unrouted
      @graph.units.select { |unit| @graph.reason(unit) && @apps.unlisted?(unit) }.map do |unit|
        { cause: 'handler', file: unit.file, line: unit.lines.first, detail: "#{unit.scope} #{@graph.reason(unit)}" }
      end
    end

    def programs
      readers = @graph.units.to_h { |unit| [unit, input_of(unit)] }.compact
      return [] if readers.empty?

      @graph.sinking.flat_map do |unit|
        callers = @graph.callers(unit)
        next [] if callers.any? { |each| @offered[each] }

        callers.select { |each| readers[each] }.map { |each| { cause: readers[each], file: each.file } }
      end
    end

    def input_of(unit) = INPUTS.find { |_, names| names.any? { unit.calls.include?([:constant, _1]) } }&.first
  end
end
