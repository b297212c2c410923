# frozen_string_literal: true

require_relative '../pending'
require_relative 'files'

using NyxShim::Originals

module NyxShim
  # Hooks on starting a process, and on what is written to its standard input.
  module Processes
    # The target called exec, and the program that it named has ended. A bare `rescue` lets it pass.
    Replaced = Class.new(SystemExit)

    OPEN3 = %w[Open3. Open3#].freeze
    SPAWN = Process.method(:spawn)
    LONGEST_FEED = 64 * 1024

    SINKS = [
      [nil, Files::KERNEL, %w[system ` exec], :command],
      [nil, %w[Process.], %w[exec], :command],
      [nil, Files::KERNEL + %w[Process.], %w[spawn], :background],
      [nil, %w[IO.], %w[popen], :popen],
      ['open3', OPEN3, %w[capture2 capture2e capture3], :command],
      ['open3', OPEN3, %w[popen2 popen2e popen3], :coprocess],
      ['open3', OPEN3, %w[pipeline pipeline_r pipeline_w pipeline_rw pipeline_start], :pipeline],
      ['pty', %w[PTY. PTY#], %w[spawn getpty], :terminal]
    ].freeze

    class << self
      # @return [Integer, nil] how many more processes the running input may start, if that is limited
      attr_writer :starts

      # Keeps the worker alive through calls that would end it, since it has more inputs to run.
      # @return [void]
      def install
        Wrap.around(%w[Kernel#exec Kernel.exec Process.exec]) do |real, args|
          next real.call if Recorder.child?

          Kernel.raise Replaced.new(Process.wait2(SPAWN.call(*args)).last.exitstatus || 1, 'exec')
        end
        Wrap.around(%w[Kernel#exit! Kernel.exit! Process.exit!]) do |real, args|
          Recorder.child? ? real.call : Kernel.raise(SystemExit.new(args.fetch(0, false), 'exit!'))
        end
      end

      # @param call [Call]
      # @param kind [String] "shell" or "argv"
      # @param words [Array<String>]
      # @param input [String, nil] what the process reads
      # @return [void]
      def note(call, kind, words, input = nil)
        call.held = (@starts -= 1).negative? if @starts && call.held.nil?
        Recorder.tell_children(call.places) unless call.held
        fields = %(,"kind":"#{kind}"#{',"held":true' if call.held})
        call.record(words, input.is_a?(String) ? %(#{fields},"stdin":#{NyxProbe.encode(input)}) : fields)
      end

      private

      # Reads spawn's arguments: [env,] command or program and arguments [, options].
      def command(call, args = call.args, shell: true)
        program, *rest = args.grep_v(Hash)
        kind = shell && rest.empty? && !program.is_a?(Array) ? 'shell' : 'argv'
        words = [program.is_a?(Array) ? program.first : program, *rest].map { |word| File.path(word) }
        note(call, kind, words, call.options[:stdin_data])
        redirections(call, args.last) if args.last.is_a?(Hash)
        [kind, words]
      end

      def redirections(call, options)
        files = options.select { |key, _| !key.is_a?(Symbol) || %i[in out err].include?(key) }.values
        Files.note(call, files.map { |file| file.is_a?(Array) ? file.first : file })
      end

      def pipeline(call)
        stages = call.args.grep_v(Hash)
        call.held = (@starts -= stages.size).negative? if @starts
        stages.each { |stage| command(call, stage.is_a?(Array) ? stage : [stage]) }
        redirections(call, call.options)
      end

      def background(call)
        command(call)
        call.after = ->(pid) { Pending.add_process(pid) }
      end

      def popen(call)
        given = call.args.grep_v(Hash).first
        return if given == '-'

        started = given.is_a?(Array) ? command(call, given, shell: false) : command(call, [given])
        redirections(call, call.options)
        follow(call, started) { |pipe| [pipe, pipe.pid] }
      end

      def coprocess(call) = follow(call, command(call)) { |input, *, waiter| [input, waiter.pid] }
      def terminal(call) = follow(call, command(call)) { |_, input, pid| [input, pid] }

      # The block picks the process's input and id from what the call yields or returns.
      def follow(call, started, &pick)
        watch = lambda do |handles|
          input, pid = pick.call(handles)
          Pending.add_process(pid, input) unless call.held
          watch_writes(input, call, *started)
        end
        block = call.block or return call.after = watch

        call.block = proc do |*handles|
          watch.call(handles.size == 1 ? handles.first : handles)
          block.call(*handles)
        end
      end

      # puts, print and << all go through write. A piece of a script means nothing without those before it.
      def watch_writes(input, call, kind, words)
        fed = String.new
        input.define_singleton_method(:write) do |*pieces|
          pieces = pieces.map(&:to_s)
          if Recorder.recording
            fed.clear if fed.bytesize > LONGEST_FEED
            pieces.each { |piece| fed << piece.b }
            write = Call.new(call.name, self, [], nil, Kernel.caller_locations(1), nil, call.held || false)
            Processes.note(write, kind, words, fed)
          end
          super(*pieces)
        end
      end
    end
  end
end
