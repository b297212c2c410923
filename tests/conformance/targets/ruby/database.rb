# Loaded only by the SQL cases, so that the others run on a Ruby without this gem.

require 'sqlite3'

DB = SQLite3::Database.new(':memory:')
DB.execute('CREATE TABLE items (id INTEGER, name TEXT)')
