require 'net/http'

module Partners
  %i[open tcp].each do |name|
    define_method(name) do |host, *rest, **named|
      host == 'hooks.garden.example' ? super(host, *rest, **named) : raise(IOError, 'not a partner')
    end
  end
end

def open_get(host)
  Net::HTTP.get(host, '/')
end

def safe_socket(host)
  [Socket, TCPSocket].each { |kind| kind.singleton_class.prepend(Partners) }
  Net::HTTP.get(host, '/')
rescue IOError
  nil
end
