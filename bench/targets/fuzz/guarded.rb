# Each method hides one injection behind checks that fixed payloads do not pass. Its twin has the
# same checks and uses the sink safely.

require 'json'
require 'shellwords'

REPORTS = File.join(__dir__, 'reports')

# A print job: "SPOOL/2 ", a flag, and the banner's text.
def banner_of(job)
  return unless job.start_with?('SPOOL/')
  return unless job[6] == '2' && job[7] == ' '

  job[9..] if job[8] == 'B'
end

def magic(job)
  banner = banner_of(job) or return
  `echo #{banner}`
end

def magic_safe(job)
  banner = banner_of(job) or return
  `echo #{Shellwords.escape(banner)}`
end

# "action=export;format=csv;report=NAME"
def report_of(line)
  settings = line.split(';').to_h { |pair| pair.partition('=').values_at(0, 2) }
  return unless settings['action'] == 'export'

  case settings['format']
  when 'csv', 'tsv' then settings['report']
  end
end

def fields(line)
  report = report_of(line) or return
  File.read(File.join(REPORTS, report))
end

def fields_safe(line)
  report = report_of(line) or return
  File.read(File.join(REPORTS, "#{File.basename(report)}.csv"))
end

# "VERSION,COPIES,LABEL"
def label_of(order)
  version, copies, label = order.split(',', 3)
  return unless label && version.to_i == 2077

  label if copies.to_i > 500 && copies.to_i < 520
end

def numbers(order)
  label = label_of(order) or return
  eval("'#{label}'.upcase")
end

def numbers_safe(order)
  label = label_of(order) or return
  eval("#{label.dump}.upcase")
end

# {"task": {"kind": "notify", "to": {"name": NAME}}}
def recipient_of(message)
  document = JSON.parse(message)
  task = document['task'] if document.is_a?(Hash)
  return unless task.is_a?(Hash) && task['kind'] == 'notify'

  name = task['to']['name'] if task['to'].is_a?(Hash)
  name if name.is_a?(String)
rescue JSON::ParserError
  nil
end

def nested(message)
  name = recipient_of(message) or return
  system("echo 'Hello, #{name}'")
end

def nested_safe(message)
  name = recipient_of(message) or return
  system('echo', "Hello, #{name}")
end

# Reads sections of "key = value" lines, and looks for the report that one of them names.
def parser(text)
  sections = Hash.new { |table, name| table[name] = {} }
  current = 'main'
  text.b.each_line do |raw|
    line = raw.strip
    next if line.empty? || line.start_with?('#')

    if line.start_with?('[')
      return unless line.end_with?(']')

      current = line[1..-2]
    else
      key, equals, value = line.partition('=')
      return if equals.empty?

      sections[current][key.strip] = parse_value(value.strip)
    end
  end
  report = sections['export']['report']
  File.exist?(File.join(REPORTS, "#{report.unpack1('H*')}.csv")) if report.is_a?(String)
end

def parse_value(text)
  return text == 'true' if %w[true false].include?(text)
  return text.to_i if text.match?(/\A-?\d+\z/)
  return text unless text.start_with?('"')

  value = String.new
  escaped = false
  text[1..].each_char do |char|
    if escaped then value << (char == 'n' ? "\n" : char)
    elsif char == '"' then return value
    elsif char != '\\' then value << char
    end
    escaped = !escaped && char == '\\'
  end
  nil
end
