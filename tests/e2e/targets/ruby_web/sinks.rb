require 'net/ldap'
require 'open-uri'
require 'rexml/document'
require 'yaml'

def unsafe_yaml(text) = YAML.unsafe_load(text)
def parsed_yaml(text) = YAML.parse(text).to_ruby
def fetch(host) = URI.parse("http://#{host}/status").read
def connect(host) = TCPSocket.open(host, 80, &:close)
def rexml(name) = REXML::Document.new('<users/>').elements["//user[@name='#{name}']"]
def wildcard(name) = Net::LDAP.new(host: 'directory.test').search(filter: Net::LDAP::Filter.eq('uid', name))
def exact(name) = Net::LDAP.new(host: 'directory.test').search(filter: Net::LDAP::Filter.equals('uid', name))
