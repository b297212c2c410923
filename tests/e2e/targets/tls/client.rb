require "net/http"

url = URI(ARGV[0])
Net::HTTP.start(url.host, url.port, nil, use_ssl: true, verify_mode: OpenSSL::SSL::VERIFY_NONE) do |http|
  http.get(url.path)
end
