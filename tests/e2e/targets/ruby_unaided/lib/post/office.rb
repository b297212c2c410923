# Each method reaches its sink only with the right kinds of argument. This file needs post.rb.

module Post
  class Office
    PRINTER = Printer.new

    def self.other_file(it) = Printer.label(it || {})
    def self.collaborator(it, printer) = printer.quote(it)
    def self.truth(it, dry_run) = (PRINTER.quote(it) unless dry_run)
    def self.keywords(it) = Office.new.stamp(**it)
    def stamp(text:, copies: 1) = copies.times { PRINTER.quote(text) }

    def self.demanded(it)
      raise TypeError unless it.is_a?(Address)

      PRINTER.quote(it.town)
    end

    def self.checked(it, weight, sender, form)
      raise ArgumentError unless (10..20).cover?(weight) && sender.match?(/\A\w+@[\w.]+\z/) && form.end_with?('.pdf')

      PRINTER.quote(it)
    end

    # @param marks [Array<Symbol>]
    def self.documented(it, marks) = PRINTER.quote(([it] + marks).join)

    def self.pattern(it)
      case it
      in { kind: 'letter', to: [_, name] } then PRINTER.quote(name)
      end
    end
  end
end
