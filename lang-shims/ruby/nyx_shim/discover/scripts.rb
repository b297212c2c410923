# frozen_string_literal: true

module NyxShim
  # The programs of a project, as `command` targets.
  module Scripts
    # What Bundler's template puts beside a gem's programs, for those who work on it.
    DEVELOPMENT = %w[console setup].freeze

    class << self
      # A gemspec is not run, since most ask Git for their files.
      # @return [Array<String>] the executables of the gemspecs in the working directory
      def declared
        Dir.glob('{,*/,*/*/}*.gemspec').grep_v(%r{(?:\A|/)(?:vendor|test|spec)/}).flat_map do |gemspec|
          (File.file?(gemspec) ? executables(gemspec) : [])
            .select { |path| File.file?(path) && File.binread(path, 200)&.match?(/\A#!.*ruby/) }
        rescue SyntaxError, StandardError
          []
        end.uniq
      end

      # @param file [String]
      # @return [Hash] a target that gives the input as the only argument
      def target(file)
        library = "#{file[%r{\A(.*/)?(?:exe|bin)/}, 1]}lib"
        { name: file, command: ['ruby', *("-I#{library}" if File.directory?(library)), file, '{input}'] }
      end

      private

      def executables(gemspec)
        nodes = Tree.below(Tree.parse(Tree.source(gemspec)))
        given = settings(nodes, :executables, :executable)
        return [] if given.empty?

        folder = "#{gemspec[%r{.*/}]}#{settings(nodes, :bindir).flat_map { Tree.strings(_1) }.first || 'bin'}"
        present = Dir.children(folder).sort
        named = present & given.flat_map { |node| Tree.strings(node) }
        (named.empty? ? present - DEVELOPMENT : named).map { |name| "#{folder}/#{name}" }
      end

      # The nodes that assign or append to these attributes.
      def settings(nodes, *names)
        nodes.select do |node|
          name = node.type == :ATTRASGN ? node.children[1] : Tree.call(Tree.call(node)&.first)&.at(1)
          names.include?(name.to_s.chomp('=').to_sym)
        end
      end
    end
  end
end
