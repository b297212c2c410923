module Post
  Address = Struct.new(:street, :town)

  class Printer
    def self.label(options) = new.quote(options.fetch(:title))
    def quote(text) = eval("'#{text}'")
  end
end
