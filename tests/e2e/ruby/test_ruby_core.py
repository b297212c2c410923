"""The Ruby worker beside a target that replaces the core's methods. The code is harmless."""

import pytest
import shim_worker
from shim_worker import WORD
from support import write_project

FILES = {
    "app.rb": """
        def run(text)
          File.exist?(text)
          raise 'the target lost its own method' unless (text.scrub rescue nil).nil?

          `echo #{text}` unless text == 'other'
        end

        names = %i[b scrub gsub join map first last find include? start_with? empty? any? all? size
                   select reject filter_map downcase bytesize fetch slice! pack unpack grep_v dup]
        [String, Array].product(names) { |type, name| type.define_method(name) { |*| raise 'no' } }
        Hash.prepend(Module.new { def filter_map = raise('no') })
        Integer.define_method(:to_s) { |*| 'x' }
        def then = raise('no')
        def Dir.pwd = raise('no')
        def Process.clock_gettime(*) = raise('no')
        def Kernel.caller_locations(*) = []
    """,
    "odd.rb": """
        class Name
          def respond_to?(name, *all) = name == :to_path && all.empty? ? raise('no') : super
          def to_path = 'notes'
        end
        def run(_text) = File.exist?(Name.new)
    """,
    "driver.rb": "require_relative 'trilogy'\ndef run(text) = text\n",
    "trilogy.rb": "",
}


@pytest.mark.parametrize("fuzz", [False, True])
def test_records_are_whole_whatever_the_target_replaces(tmp_path, fuzz):
    with shim_worker.started("ruby", write_project(tmp_path, FILES)) as worker:
        done = worker.load(tmp_path, "app.rb", "run", fuzz=fuzz).run(learn=True)
    assert ("error" in done, "gaps" in done) == (False, False)
    seen = [(each["args"][0]["value"], each["stack"][0][1]) for each in done["written"]]
    assert seen == [(WORD, 2), (f"echo {WORD}", 5)]
    assert done["written"][0]["cwd"] == str(tmp_path)
    assert (["equal", WORD, "other"] in done.get("compares", [])) == fuzz


@pytest.mark.parametrize(("file", "subject"), [("odd.rb", "File.exist?"), ("driver.rb", "trilogy")])
def test_what_is_not_observed_is_a_gap(tmp_path, file, subject):
    with shim_worker.started("ruby", write_project(tmp_path, FILES)) as worker:
        done = worker.load(tmp_path, file, "run").run()
        gaps = worker.loaded.get("gaps", []) + done.get("gaps", [])
    assert "error" not in done
    assert [(gap["kind"], gap["subject"]) for gap in gaps] == [("unobserved", subject)]
