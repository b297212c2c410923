require_relative 'shop'

use Rack::ContentLength
map('/shop') { run Shop }
map('/bare') { run ->(env) { [200, {}, [Shop.new!.find(Rack::Request.new(env).params['name'])]] } }
