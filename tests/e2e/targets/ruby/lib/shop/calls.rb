# Methods that need the right object or arguments to reach their sink.

require 'shop/shell'
require 'singleton'
require 'sqlite3'

def format(text) = `echo #{text}`

module Shop
  def self.greet(text) = `#{SHELL} #{text}`

  module Mixin
    def shout(text) = `echo #{text}`
  end

  class Config
    include Singleton
    def show(text) = `echo #{text}`
  end

  class Job
    def initialize(name:) = @name = name
    def call = `echo #{@name}`
  end

  class Store
    attr_reader :db

    def initialize(db, logger, root_dir)
      @db = db
      @logger = logger
      raise 'no folder' unless File.directory?(root_dir)
    end

    def self.both(text) = text
    def both(text) = `echo #{text}`
    def load(text) = `echo #{text}`

    def find(text)
      @logger.info('finding')
      db.execute("SELECT '#{text}'")
    end

    private

    def hidden(text) = `echo #{text}`
  end

  module Shapes
    MODES = { 'plain' => 1, 'loud' => 2 }.freeze

    module_function

    def keyword(count, name:, loud: false) = (count.times { `echo #{name}` } if loud)
    def nested(params) = `echo #{params[:user].fetch('name')}`
    def one_field(params) = `echo #{Integer(params[:id])} #{params[:name]}`
    def list(names) = `echo #{names.join(' ')}`
    def rest(*words) = `echo #{words.join(' ')}`
    def options(**opts) = `echo #{opts[:name]}`
    def object(user) = `echo #{user.profile.nickname}`
    def records(rows) = rows.each { |row| `echo #{row[:name]}` }
    def yielding(text) = yield(1) && `echo #{text}`
    def listed(mode, text) = (`echo #{text}` if MODES.key?(mode))
    def fixed(token, text) = (`echo #{text}` if token.sum == 294)
    def bounded(size, text) = `echo #{size.clamp(1, 50).to_i} #{text}`
    def passed_on(params) = say(params)
    def say(given) = `echo #{given[:name]}`

    def chosen(mode, text)
      case mode
      when :quiet then nil
      when :loud then `echo #{text}`
      else raise ArgumentError
      end
    end
  end
end
