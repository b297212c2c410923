require 'sinatra'

get('/page') do
  @title = params[:title]
  @note = params['note']
  erb :page
end

get('/hello/:name') { erb "Hello #{params[:name]}" }
get('/leave') { redirect params[:to] }
get('/fails') { raise 'out of order' }
