# Sends a marker through each family of hooks. The input is the name of a step, then the marker.

def library(name)
  require name
rescue LoadError
  raise 'no such library'
end

STEPS = {
  'system' => ->(marker) { system("echo #{marker}") },
  'backticks' => ->(marker) { `echo #{marker}` },
  'Open3' => ->(marker) { library('open3').then { Open3.capture2('echo', marker) } },
  'File.write' => ->(marker) { File.write(marker, '') },
  'Pathname' => ->(marker) { library('pathname').then { Pathname(marker).read } },
  'File.exist?' => ->(marker) { File.exist?(marker) },
  'eval' => ->(marker) { eval("'#{marker}'") },
  'instance_eval' => ->(marker) { Object.new.instance_eval("'#{marker}'") },
  'require' => ->(marker) { require "#{marker}-absent" },
  'sqlite3' => ->(marker) { library('sqlite3').then { SQLite3::Database.new(':memory:').execute("SELECT '#{marker}'") } },
  'ERB' => ->(marker) { library('erb').then { ERB.new("<%= '#{marker}' %>").result(binding) } },
  'Net::HTTP' => ->(marker) { library('net/http').then { Net::HTTP.get(URI("http://#{marker}.test/")) } },
  'TCPSocket' => ->(marker) { library('socket').then { TCPSocket.new("#{marker}.test", 80).close } },
  'Marshal' => ->(marker) { Marshal.load(Marshal.dump(marker)) },
  'Psych' => ->(marker) { library('yaml').then { YAML.unsafe_load("--- !ruby/object:A#{marker} {}") } },
  'REXML' => ->(marker) { library('rexml/document').then { REXML::Document.new("<#{marker}/>") } },
  'Thread' => ->(marker) { Thread.new { sleep(0.001).then { File.exist?(marker) } }.then { nil } },
  'interpreter' => ->(marker) { system(RbConfig.ruby, '-e', 'File.exist?(ARGV[0])', marker) }
}.freeze

# @param text [String]
def check(text)
  step, marker = text.split
  STEPS.fetch(step).call(marker)
end

# @param text [String]
def compare(text)
  return 1 if text == 'by-operator' || %w[by-member other].include?(text)
  return 2 if text.length > 4242 || (4343..4444).cover?(text.length)
  return 3 if text.start_with?('by-start') || text.end_with?('by-end')
  return 4 if text.include?('by-search') || text.index('by-find')
  return 5 if text.split('by-cut').length > 1
  map = { text => 1 }
  return 6 if map['by-key']
  return 7 if text =~ /by-match+/ || text.match?(/by-method+/)

  0
end

SITE = ->(env) { [200, { 'content-type' => 'text/html' }, [env['QUERY_STRING']]] }
