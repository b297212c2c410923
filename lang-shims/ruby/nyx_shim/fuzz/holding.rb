# frozen_string_literal: true

using NyxShim::Originals

module NyxShim
  # Stands in for a process that an input may not start: it has succeeded, and printed nothing.
  module Holding
    OPEN = Wrap.original('File.new').bind(File)

    class << self
      # @param call [Call] one that would start a process
      # @return [Object] its result
      def result(call)
        case call.name[/[^.#]+\z/]
        when 'system' then succeed(call) && true
        when '`', 'read', 'binread' then succeed(call) && +''
        when 'readlines' then succeed(call) && []
        when 'exec' then Kernel.raise Processes::Replaced.new(0, 'exec')
        when 'capture2', 'capture2e' then [+'', succeed(call)]
        when 'capture3' then [+'', +'', succeed(call)]
        when 'popen', 'open' then hand(call, succeed(call) && null)
        when 'popen2', 'popen2e' then hand(call, [waiter(call)].unshift(null, null))
        when 'popen3' then hand(call, [waiter(call)].unshift(null, null, null))
        else refuse(call)
        end
      end

      private

      def refuse(call) = Kernel.raise(Errno::EACCES, call.name)
      def null = OPEN.call(File::NULL, 'r+').tap { |file| file.define_singleton_method(:pid) { 0 } }

      def waiter(call)
        status = succeed(call)
        Thread.new { status }.join.tap { |thread| thread.define_singleton_method(:pid) { 0 } }
      end

      def hand(call, handles)
        return handles.tap { call.after&.call(handles) } unless call.block

        begin
          handles.is_a?(Array) ? call.block.call(*handles) : call.block.call(handles)
        ensure
          [handles].flatten.grep(IO).each(&:close)
        end
      end

      # `$?` can be set only from C.
      def succeed(call)
        @setter = setter if @setter.nil?
        refuse(call) unless @setter
        @setter.call(0, 0)
        Process.last_status
      end

      def setter
        Native.open
        address = Fiddle::Handle::DEFAULT['rb_last_status_set']
        Fiddle::Function.new(address, [Fiddle::TYPE_INT] * 2, Fiddle::TYPE_VOID, need_gvl: true)
      rescue LoadError, StandardError
        false
      end
    end
  end
end
