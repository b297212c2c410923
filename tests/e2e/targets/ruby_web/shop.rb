require 'json'
require 'sinatra/base'
require 'sqlite3'

class Shop < Sinatra::Base
  DB = SQLite3::Database.new(':memory:').tap { |db| db.execute('CREATE TABLE items (name TEXT)') }

  def find(name) = DB.execute("SELECT * FROM items WHERE name = '#{name}'").to_json

  get(%r{/items/(\d+)/([^/]+)}) { |_, name| find(name) }
  get('/files/*') { find(params[:splat].first) }
  get('/search') { find(params[:term]) if params[:mode] == 'expert' }
  get('/agent') { find(request.user_agent) }
  get('/theme') { find(request.cookies['theme']) }
  get('/bound') { DB.execute('SELECT * FROM items WHERE name = ?', [params[:name]]).to_json }
  put('/orders') { find(JSON.parse(request.body.read)['owner']['email']) }
  post('/users') { find(params[:user][:name]) }

  post '/photos' do
    photo = params[:photo]
    find(photo[:filename])
  end
end
