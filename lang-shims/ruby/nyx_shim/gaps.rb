# frozen_string_literal: true

require_relative 'originals'

using NyxShim::Originals

module NyxShim
  # What could not be tested, until the runner has been told.
  module Gaps
    REPORT = 'Report it to the authors of nyx-dyn, with the version of Ruby.'

    @known = {}
    @news = []

    class << self
      # @param kind [String]
      # @param subject [String] tells it from others of its kind
      # @param reason [String] a clause
      # @param remedy [String] a sentence
      # @param place [Hash] its `route`, `file` and `line`
      # @return [nil]
      def add(kind, subject, reason, remedy = REPORT, **place)
        @news << { kind: kind, subject: subject, reason: reason, remedy: remedy, **place } unless @known[subject]
        @known[subject] = true
        nil
      end

      # @return [Array<Hash>, nil] those that have been added since it was last asked
      def take = (@news.slice!(0..) unless @news.empty?)
    end
  end
end
