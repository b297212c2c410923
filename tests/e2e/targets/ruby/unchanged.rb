# Raises on every input if a hook changes what Ruby does.

require 'fileutils'
require 'open3'
require 'pathname'

def check(what, holds) = holds || raise(what)

def behaves(text)
  'abc' =~ /b/
  check 'status', system('exit 3') == false && $?.exitstatus == 3
  check 'backticks', `echo a; exit 4` == "a\n" && $?.exitstatus == 4
  check 'popen', IO.popen(['sh', '-c', 'cat; exit 5'], 'r+') { |io| io.puts(1, 2) || io.close_write || io.read } == "1\n2\n"
  check 'popen status', $?.exitstatus == 5
  check 'open3', Open3.popen2('cat') { |input, output, _| (input << 'x').close || output.read } == 'x'
  check 'match', $~[0] == 'b'
  check 'locals', eval('text').equal?(text) && instance_eval('text').equal?(text)
  check 'private', !Object.new.respond_to?(:system) && !Object.new.respond_to?(:require) && Kernel.respond_to?(:open)
  check 'keywords', File.readlines(__FILE__, chomp: true).first.end_with?('does.')
  check 'break', File.foreach(__FILE__) { break :out } == :out
  check 'subclass', Class.new(File).then { |type| type.open(__FILE__) { |file| file.instance_of?(type) } }
  check 'relative', [true, false].include?(require_relative('plugins/plain'))
  check 'no json', !defined?(JSON)
  check 'raises', (system('false', exception: true) rescue :raised) == :raised
  check 'missing', (exec('/no/such/program') rescue $!.class) == Errno::ENOENT
  eval(text.dump)
end
