"""Ruby's SQL hooks against the real drivers and servers, and the libraries on top of them."""

import pytest
from databases import HOST, MARIADB, POSTGRES, USER, add_mariadb, add_postgres
from support import classes, run_targets, write_project

# Each `bound` checks the server's answer, so it would raise on every input if a hook broke it.
FILES = {
    "sqlite.rb": """
        def db
          require 'sqlite3'
          @db ||= SQLite3::Database.new(':memory:')
        end
        def pasted(text) = db.get_first_value("SELECT '#{text}'")
        def prepared(text) = db.then { SQLite3::Statement.new(_1, "SELECT '#{text}'") }
        def bound(text) = db.execute('SELECT ?', [text]) == [[text]] || raise
    """,
    "postgres.rb": f"""
        require 'pg'
        system('sh', 'postgres.sh', exception: true)
        DB = PG.connect(host: '{HOST}', user: '{USER}', dbname: '{POSTGRES["database"]}')
        def pasted(text) = DB.exec("SELECT id FROM items WHERE name = '#{{text}}'")
        def bound(text)
          DB.exec("SELECT #{{DB.escape_literal(text)}}")
          DB.exec_params('SELECT $1::text', [text]) {{ |rows| rows.values == [[text]] || raise }}
        end
    """,
    "mariadb.rb": f"""
        require 'mysql2'
        system('sh', 'mariadb.sh', exception: true)
        DB = Mysql2::Client.new(host: '{HOST}', username: '{USER}',
                                database: '{MARIADB["database"]}')
        # Doubling quotes is not enough where a backslash escapes.
        def pasted(text) = DB.query("SELECT id FROM items WHERE name = '#{{text.gsub("'", "''")}}'")
        def bound(text)
          DB.query("SELECT '#{{DB.escape(text)}}'", as: :array).first == [text] || raise
        end
    """,
    "with_sequel.rb": """
        require 'sequel'
        DB = Sequel.sqlite
        DB.create_table(:items) { String :name }
        def pasted(text) = DB[:items].where(Sequel.lit("name = '#{text}'")).all
        def bound(text) = DB[:items].where(name: text).all
    """,
    "with_records.rb": """
        require 'active_record'
        ActiveRecord::Base.establish_connection(adapter: 'sqlite3', database: ':memory:')
        ActiveRecord::Base.connection.create_table(:items) { |table| table.string :name }
        class Item < ActiveRecord::Base; end
        def pasted(text) = Item.where("name = '#{text}'")
        def bound(text) = Item.where('name = ?', text).to_a
    """,
}
FLAWED = {
    "sqlite.rb:pasted": "SQLite3::Database#get_first_value",
    "sqlite.rb:prepared": "SQLite3::Statement#initialize",
    "postgres.rb:pasted": "PG::Connection#exec",
    "mariadb.rb:pasted": "Mysql2::Client#query",
    "with_sequel.rb:pasted": "SQLite3::Database#query",
    "with_records.rb:pasted": "SQLite3::Database#prepare",
}
SAFE = [f"{file}:bound" for file in FILES]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    targets = [{"name": entry, "entry": entry} for entry in [*FLAWED, *SAFE]]
    project = write_project(tmp_path_factory.mktemp("drivers"), FILES, targets)
    add_postgres(project)
    add_mariadb(project)
    return run_targets(project, "--sandbox", "namespaces", timeout=600)


@pytest.mark.parametrize("entry", FLAWED)
def test_pasted_value_is_found_once(results, entry):
    assert classes(results[entry]) == ["sql-injection"], results[entry]
    assert [sink["sink"] for sink in results[entry]["sinks"]] == [FLAWED[entry]]


@pytest.mark.parametrize("entry", SAFE)
def test_bound_value_is_no_finding(results, entry):
    assert results[entry]["status"] == "not_confirmed", results[entry]
    assert results[entry]["sinks"]
