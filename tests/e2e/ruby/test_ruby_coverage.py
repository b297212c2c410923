"""The Ruby worker's side of a campaign, read directly. The code that it runs is harmless."""

import contextlib
import json

import pytest
import shim_worker
from support import write_project

FILES = {
    "app.rb": r"""
        require 'json'
        require 'open3'
        require 'set'

        COLOURS = Set['red']
        NESTED = { a: [{ b: {} }] }

        class Touchy < String
          def to_s = raise('watched')
          def b = raise('watched')
        end

        def run(text) = send(*text.split(' ', 2))

        def branch(text)
          return 1 if text == 'if'
          return 2 unless text.size < 9 && text != 'and'

          case text
          when 'when' then 3
          when 'raise' then Integer(text)
          end
        rescue ArgumentError
          4
        end

        def repeat(text) = text.to_i.times { |turn| turn + 1 }

        def late(_)
          require_relative 'late'
          late_work
        end

        def compare(text)
          [text == 'same', 'turned' == text, text.start_with?('a', 'b'), text.end_with?('z'),
           text.include?('mid'), text.split(';'), text.size > 40, (7..9).cover?(text.size),
           /(?<digit>\d)/ =~ text, COLOURS.include?(text), JSON.parse('{}')['absent'],
           NESTED.dig(:a, 0, :b, :deep),
           Touchy.new(text) == 'touchy', case text when 'one', 'two' then digit end]
        end

        def start(_)
          seen = [`echo real`, `echo a`, $?.success?, system('false'), Open3.capture2('echo b')[0],
                  IO.popen('cat', 'r+') { |pipe| pipe.puts('c') || pipe.read },
                  Open3.popen3('echo d') { |_, out, _, waiter| [out.read, waiter.value.success?] },
                  (spawn('true') rescue $!.class.name)]
          raise JSON.generate(seen)
        end

        def awkward(text)
          words = if text == -1 then [] else %w[a b] end
          label = text && 'x' \
                          'y'
          found = (Regexp.last_match(1) if text.match(/(b+)/))
          note = <<~TEXT.split(',') if text
            #{words.include?'a'},é#{text == 'é' ? 1 : 2}
          TEXT
          found = [found, text.match?(%r{b/?}i), (text in String)]
          kept = (1..5).select { |each| true if (each == 2)..(each == 3) }
          shape = case { name: text }
                  in { name: 'no' | 'none' } then 0
                  in { name: } then name
                  end
          raise JSON.generate([words, label, found, note, kept, shape, pair, defined?(a && b),
                               __LINE__])
        end

        def gone = 1
        undef gone

        def pair
          return -1, 2
        end

        def library(_)
          require 'rexml/document'
          tree = REXML::Document.new('<a k="&lt;"><b>1</b><b>2</b><!-- c --></a>')
          raise JSON.generate([tree.to_s, REXML::XPath.match(tree, '//b[. > 1]').map(&:text)])
        end
    """,
    "late.rb": "def late_work = 1\n",
    "config.ru": "run ->(env) { [200, {}, [env['PATH_INFO'] == '/a' ? 'a' : 'b']] }\n",
}


@contextlib.contextmanager
def started(folder, file="app.rb", **settings):
    with shim_worker.started("ruby", write_project(folder, FILES)) as worker:
        worker.load(folder, file, "run", **settings)
        assert not any(gap["kind"] == "unobserved" for gap in worker.loaded.get("gaps", []))
        yield worker


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory):
    with started(tmp_path_factory.mktemp("fuzzed"), fuzz=True) as worker:
        yield worker


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with started(tmp_path_factory.mktemp("plain")) as worker:
        yield worker


def test_each_way_through_has_its_own_counters_every_time(fuzzed):
    ways = [f"branch {way}" for way in ("if", "and", "far too long", "when", "raise", "other")]
    first = [fuzzed.run(way)["counters"] for way in ways]
    assert len(set(first)) == len(ways)
    assert [fuzzed.run(way)["counters"] for way in reversed(ways)] == first[::-1]


def test_a_counter_stops_at_its_top(fuzzed):
    assert [max(fuzzed.run(f"repeat {turns}")["counters"]) for turns in (7, 256)] == [7, 255]


def test_a_file_that_loads_during_a_call_is_named_once_and_is_no_sink(fuzzed):
    done = fuzzed.run("late 1")
    assert (done["regions"][-1], done["counters"][-1], done["records"]) == (["late.rb", 1], 1, 0)
    assert "limitations" not in done
    assert "regions" not in fuzzed.run("late 1")


def test_compares_are_given_only_when_asked_for(fuzzed):
    assert "compares" not in fuzzed.run("compare text")
    done = fuzzed.run("compare text", learn=True)
    assert "error" not in done
    wanted = {
        "equal": ["same", "turned", "red", "touchy", "one", "two"],
        "prefix": ["a", "b"],
        "suffix": ["z"],
        "part": ["mid"],
        "split": [";"],
        "pattern": [r"(?<digit>\d)"],
    }
    expected = [[test, "text", want] for test, wants in wanted.items() for want in wants]
    expected += [["number", "4", want] for want in ("40", "7", "9")]
    keys = [want for test, _, want in done["compares"] if test == "key"]
    assert keys == ["absent", "deep"]
    assert [each for each in expected if each not in done["compares"]] == []


def test_processes_past_the_limit_are_recorded_and_seem_to_succeed(fuzzed):
    done = fuzzed.run("start 1", starts=1)
    seen = json.loads(done["error"].removeprefix("RuntimeError: "))
    assert seen == ["real\n", "", True, True, "", "", ["", True], "Errno::EACCES"]
    assert [record.get("held", False) for record in done["written"]] == [False] + [True] * 7


@pytest.mark.parametrize("call", ["awkward abbc", "library 1"])
def test_counted_code_behaves_as_before(fuzzed, plain, call):
    expected = plain.run(call)["error"]
    assert expected.startswith("RuntimeError: [")
    done = fuzzed.run(call, learn=True)
    assert (done["error"], done.get("limitations"), done.get("gaps")) == (expected, None, None)


def test_a_gem_is_counted_under_its_own_names(fuzzed):
    assert "limitations" not in fuzzed.run("library 1")
    names = [name for name, _ in fuzzed.regions]
    assert "rexml/document.rb" in names
    assert "set.rb" not in names


def test_a_rackup_file_is_counted(tmp_path):
    with started(tmp_path, "config.ru", app=True, fuzz=True) as worker:
        _, first, second = (worker.run(f"GET /{path} HTTP/1.1\r\n\r\n") for path in "aab")
        assert "config.ru" in dict(worker.regions)
        assert first["counters"] != second["counters"]


def test_own_leaves_gems_uncounted(tmp_path):
    with started(tmp_path, fuzz=True, own=True) as worker:
        worker.run("library 1")
        assert [name for name, _ in worker.regions] == ["app.rb"]
