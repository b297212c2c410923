# The conformance cases of the web classes. Half are flawed on purpose.

autoload :ERB, 'erb'
autoload :Nokogiri, 'nokogiri'

module Net
  autoload :HTTP, 'net/http'
  autoload :LDAP, 'net/ldap'
end

def ssrf(url)
  Net::HTTP.get(URI(url)) # sink
end

def ssrf_safe(name)
  Net::HTTP.new('api.example.test').get("/users/#{ERB::Util.url_encode(name)}")
end

def xss(name) # sink
  "<p>#{name}</p>"
end

def xss_safe(name)
  "<p>#{ERB::Util.h(name)}</p>"
end

def open_redirect(to) # sink
  [302, { 'location' => to }, []]
end

def open_redirect_safe(to)
  [302, { 'location' => "/login?next=#{ERB::Util.url_encode(to)}" }, []]
end

def template_injection(name)
  ERB.new("Hello #{name}").result # sink
end

def template_injection_safe(name)
  ERB.new('Hello <%= name %>').result_with_hash(name: name)
end

def deserialization(data)
  Marshal.load(data) # sink
end

def deserialization_safe(data)
  require 'yaml'
  YAML.safe_load(data)
end

def xxe(text)
  Nokogiri::XML(text, &:noent) # sink
end

def xxe_safe(text)
  Nokogiri::XML(text)
end

def xpath_injection(name)
  Nokogiri::XML('<users/>').xpath("//user[@name='#{name}']") # sink
end

def xpath_injection_safe(name)
  Nokogiri::XML('<users/>').xpath('//user[@name=$name]', nil, name: name)
end

def ldap_injection(name)
  Net::LDAP::Filter.construct("(uid=#{name})") # sink
end

def ldap_injection_safe(name)
  Net::LDAP::Filter.construct("(uid=#{Net::LDAP::Filter.escape(name)})")
end
