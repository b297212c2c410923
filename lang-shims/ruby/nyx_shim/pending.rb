# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Waits for the threads and processes that a call started.
  module Pending
    PAUSE = 0.0005
    # Work that has outlasted one whole wait will do so for every input.
    SHORT_PATIENCE = 0.05
    # The innermost methods of a thread that only something else can wake.
    WAITING = %w[wait accept pop].freeze
    READ = File.method(:read)

    @processes = {}
    @lasting = []

    class << self
      # @return [Float] the longest wait, in seconds
      attr_writer :patience

      # @param pid [Integer]
      # @param input [IO, nil] a pipe to the process, which may never end while that is open
      # @return [void]
      def add_process(pid, input = nil)
        @processes[pid] = input
      end

      # Leaves the threads that are busy now, such as pollers, out of later waits.
      # @return [void]
      def ignore_current
        Thread.pass
        @lasting = (@lasting + busy_threads).select(&:alive?)
        @processes.clear
      end

      # @return [Boolean] whether everything ended in time
      def settle
        return true if @processes.empty? && Thread.list.size == 1

        deadline = now + @patience
        Kernel.sleep(PAUSE) until (settled = settled?) || now > deadline
        return true if settled

        @patience = [@patience, SHORT_PATIENCE].min
        ignore_current
        false
      end

      private

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      def settled?
        Thread.pass
        return false unless busy_threads.empty?

        @processes.to_a.each { |pid, input| @processes.delete(pid) if over?(pid, input) }
        @processes.empty?
      end

      def busy_threads
        (Thread.list - @lasting - [Thread.current]).reject { |thread| thread.is_a?(Process::Waiter) || idle?(thread) }
      end

      def idle?(thread)
        return false unless thread.status == 'sleep'

        labels = (thread.backtrace_locations(0, 2) || []).map(&:base_label)
        labels.any? { |label| WAITING.include?(label) } || (labels.first == 'sleep' && thread.to_s.include?('forever'))
      end

      def over?(pid, input)
        state = READ.call("/proc/#{pid}/stat").b.rpartition(') ').last[0]
        return state == 'S' && !input.nil? && !input.closed? unless state == 'Z'

        # Nobody else will collect it, and a sandbox allows only so many.
        Process.wait(pid, Process::WNOHANG) if Thread.list.grep(Process::Waiter).none? { |each| each.pid == pid }
        true
      rescue SystemCallError
        true
      end
    end
  end
end
