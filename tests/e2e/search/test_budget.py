"""What a run has no time or room for is a gap, and a run that tested nothing does not pass."""

from support import classes, nyx, run_report, write_project

FILES = {
    "app.py": """
        import time

        def slow(text):
            time.sleep(1)

        def flawed(text):
            eval(text)

        def broken(text):
            raise ValueError
    """
}


def project(folder, *names):
    return write_project(folder, FILES, [{"name": n, "entry": f"app.py:{n}"} for n in names])


def test_a_slow_target_gives_way_and_is_cut(tmp_path):
    status, report = run_report(project(tmp_path, "slow", "flawed"), "-j1", "--time", "12")
    slow, flawed = report["targets"]
    assert status == 1 and classes(flawed) == ["code-injection"]
    assert slow["status"] == "not_confirmed" and slow["executions"] > 0
    gap = report["gaps"][0]
    assert (gap["kind"], gap["target"], gap["file"], gap["line"]) == ("limit", "slow", "app.py", 3)


def test_a_target_whose_turn_never_came_is_a_gap(tmp_path):
    targets = [{"name": f"slow{i}", "entry": "app.py:slow"} for i in range(8)]
    status, report = run_report(write_project(tmp_path, FILES, targets), "-j1", "--time", "1")
    assert status == 3 and report["targets"][-1]["status"] == "skipped"
    assert [gap["target"] for gap in report["gaps"]] == [each["name"] for each in targets]


def test_a_run_that_tested_nothing_does_not_pass(tmp_path):
    done = nyx("run", "--allow-inconclusive", cwd=project(tmp_path, "broken"))
    assert done.returncode == 3 and "Nothing was tested" in done.stdout


def test_more_parameters_than_are_attacked_leave_a_gap(tmp_path):
    names = ", ".join(f"p{i}=''" for i in range(300))
    target = {"entry": "wide.py:wide", "params": ["p0"], "classes": ["code-injection"]}
    write_project(tmp_path, {"wide.py": f"def wide({names}): pass"}, [target])
    status, report = run_report(tmp_path)
    assert status == 3 and "more parameters" in report["gaps"][0]["reason"]
