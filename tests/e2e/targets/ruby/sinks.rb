# One method for each kind of sink. A line that ends in "# CLASS SINK" must be reported as that;
# a method without such a line is safe.

require 'erb'
require 'fileutils'
require 'open-uri'
require 'open3'
require 'pathname'
require 'pty'
require 'shellwords'
require 'timeout'
require 'yaml'

PAGES = File.join(__dir__, 'pages')
JOBS = Queue.new
Thread.new { loop { JOBS.pop.call } }

def percent_x(text) = %x(echo #{text}) # command Kernel#`
def with_env(text) = Kernel.system({ 'A' => 'b' }, "echo #{text}", chdir: '/') # command Kernel.system
def replaced(text) = exec("echo #{text}") # command Kernel#exec
def spawned(text) = Process.detach(Process.spawn("echo #{text}")) # command Process.spawn
def staged(text) = Open3.pipeline(%w[echo a], "grep -c #{text}") # command Open3.pipeline
def piped_read(text) = (IO.readlines(text) if text.start_with?('|')) # command IO.readlines
def fed(text) = Open3.capture2('sh', stdin_data: "echo #{text}") # command Open3.capture2
def written(text) = IO.popen('sh', 'w') { |sh| sh.puts "echo #{text}" } # command IO.popen
def coprocess(text) = Open3.popen3('sh') { |sh, *| sh << 'echo ' << text } # command Open3.popen3
def one_line_checked(text) = (`echo #{text}` if text =~ /^\w+$/) # command Kernel#`
def forked(text) = fork { system("echo #{text}") } # command Kernel#system
def pooled(text) = JOBS << -> { system("echo #{text}") } # command Kernel#system
def timed(text) = Timeout.timeout(5) { `echo #{text}` } # command Kernel#`
def lazy(text) = Enumerator.new { |out| out << `echo #{text}` } # command Kernel#`
def in_fiber(text) = Fiber.new { `echo #{text}` } # command Kernel#`
def in_block(text) = File.open(__FILE__) { `echo #{text}` } # command Kernel#`
def exits(text) = system("echo #{text}") && exit! # command Kernel#system
def in_child(text) = system('ruby', '--disable-gems', '-e', '`echo #{ARGV[0]}`', '--', text) # command Kernel#`

def fetched(text)
  URI.open(text).read if text.match?(%r{^https://}) # command Kernel#open # ssrf Net::HTTP#connect
end

def popen_array(text) = IO.popen([{ 'A' => text }, 'printf', '%s', text, { err: :out }], &:read)
def named_program(text) = system(%w[printf name], '%s', text)
def env_value(text) = system({ 'NAME' => text }, 'echo "$NAME"')
def fed_data(text) = Open3.capture2('cat', stdin_data: text)
def whole_checked(text) = (`echo #{text}` if text =~ /\A\w+\z/)
def joined(text) = `#{['printf', '%s', text].shelljoin}`
def file_has_no_pipe(text) = File.read(File.basename(text))

def made(text) = File.new("#{PAGES}/#{text}").close # path File.new
def removed(text) = FileUtils.rm_f("#{PAGES}/#{text}") # path FileUtils.rm_f
def by_pathname(text) = (Pathname(PAGES) / text).read # path Pathname#read
def listed(text) = (Dir.children("#{PAGES}/#{text}") if Dir.exist?("#{PAGES}/#{text}")) # path Dir.children
def globbed(text) = Dir.glob("#{text}/*", base: PAGES) # path Dir.glob
def parsed(text) = YAML.load_file("#{PAGES}/#{text}.yml") # path File.open
def redirected(text) = system('true', out: "#{PAGES}/#{text}") # path Kernel#system
def plugin(text) = require_relative("plugins/#{text}") # path Kernel#require_relative
def required(text) = require("#{__dir__}/plugins/#{text}") # path Kernel#require
def name_line(text) = (File.read("#{PAGES}/#{text}") if text =~ /^\w+$/) # path File.read

def resolved(text)
  path = File.realpath(text, PAGES)
  File.read(path) if path.start_with?("#{PAGES}/")
end

def resolved_loosely(text)
  path = File.realpath(text, PAGES)
  File.read(path) if path.start_with?(PAGES) # path File.read
end

def on_instance(text) = Object.new.instance_eval("@#{text}") # code instance_eval
def on_class(text) = Class.new.class_eval("def #{text}\n 1\nend") # code class_eval
def on_binding(text) = binding.eval("%q(#{text})") # code Binding#eval
def compiled(text) = RubyVM::InstructionSequence.compile("@#{text}").eval # code RubyVM::InstructionSequence#eval
def template(text) = ERB.new("Dear #{text}").result # template ERB#initialize
def arithmetic(text) = (eval(text) if text =~ %r{^[\d+*/ -]+$}) # code eval
def constant(text) = eval("class #{text}; end") # code eval
def quotes_escaped(text) = eval(%("#{text.gsub(/["\\]/) { "\\#{$&}" }}")) # code eval
def no_parentheses(text) = (eval(text) unless text['(']) # code eval
def hash_body(text) = eval("{ #{text} }") # code eval
def inline(text) = system('ruby', '--disable-gems', '-e', "puts '#{text}'") # code Kernel#system
def template_value(text) = ERB.new('Dear <%= text %>').result(binding)
def symbol(text) = eval(text.to_sym.inspect)
def local_only(text) = eval('text.upcase')
def single_quoted(text) = eval("'#{text.gsub(/['\\]/) { "\\#{$&}" }}'")
