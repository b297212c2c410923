"""Installation, from one build: the GitLab example clones and builds, and the rest reuse that."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import yaml
from support import ROOT, write_project

ORDINARY_ID = 54321
IDENTITY = (
    {"user": ORDINARY_ID, "group": ORDINARY_ID, "extra_groups": []} if os.getuid() == 0 else {}
)
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
OLD_FLAW = "import os\n\ndef ping(host):\n    os.system('echo ' + host)\n\n"
TARGETS = [{"name": name, "entry": f"app.py:{name}"} for name in ("ping", "trace")]


class User:
    """An ordinary user with a home of their own, on a machine where bubblewrap cannot start."""

    def __init__(self, home):
        self.home = home
        write_project(home, {"blocked/bwrap": "#!/bin/sh\necho 'bwrap: refused' >&2; exit 1"})
        (home / "blocked/bwrap").chmod(0o755)
        (home / "tmp").mkdir()
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": f"{home}/blocked:{home}/my tools/bin:{SYSTEM_PATH}",
            "PREFIX": str(home / "my tools"),
            "CFLAGS": "-O0",
        }
        self.take(home)

    def take(self, folder):
        for path in [folder, *folder.rglob("*")] if IDENTITY else []:
            os.chown(path, ORDINARY_ID, ORDINARY_ID, follow_symlinks=False)

    def run(self, *command, cwd=None, status=0, **env):
        done = subprocess.run(
            command,
            cwd=cwd or self.home,
            env=self.env | {name: str(value) for name, value in env.items()},
            capture_output=True,
            text=True,
            timeout=600,
            **IDENTITY,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def commit(self, folder):
        """Commit all that is in `folder`, and return the commit's id."""
        self.take(folder)
        git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=a@example.test"]
        for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Change"]):
            self.run(*git, *words)
        return self.run(*git, "rev-parse", "HEAD").stdout.strip()


@pytest.fixture(scope="module")
def user():
    # Not under pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as home:
        yield User(Path(home))


def pull_request(user, name, body):
    """A branch that gives `trace` this body, on a base where `ping` is already flawed."""
    folder = user.home / name
    write_project(folder, {"app.py": OLD_FLAW + "def trace(host):\n    return host\n"}, TARGETS)
    base = user.commit(folder)
    user.run("git", "update-ref", "refs/remotes/origin/main", base, cwd=folder)
    write_project(folder, {"app.py": OLD_FLAW + f"def trace(host):\n    {body}\n"})
    user.commit(folder)
    return folder, base


def run_gitlab_job(user, origin):
    job = yaml.safe_load((ROOT / "examples/ci/gitlab-ci.yml").read_text())["nyx-dyn"]
    folder, base = pull_request(user, "gitlab", "os.system('true ' + host)")
    variables = job["variables"] | {
        "NYX_DYN_URL": origin.as_uri(),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
    }
    script = "\n".join(job["before_script"] + job["script"])
    done = user.run("bash", "-eo", "pipefail", "-c", script, cwd=folder, status=1, **variables)
    return SimpleNamespace(folder=folder, artifacts=job["artifacts"], log=done.stdout)


def run_action(user, clone, name, body, inputs=None, base_ref="main"):
    """Run action.yml's steps as a runner would."""
    action = yaml.safe_load((clone / "action.yml").read_text())
    folder, _ = pull_request(user, name, body)
    given = {key: each["default"] for key, each in action["inputs"].items()} | (inputs or {})
    context = {f"inputs.{key}": value for key, value in given.items()}
    context["github.event.merge_group.base_sha"] = ""

    def expand(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], text)

    output, summary = user.home / f"{name}.output", user.home / f"{name}.summary"
    for step in action["runs"]["steps"]:
        assert "${{" not in step["run"]
        done = user.run(
            *(step["shell"], "-eo", "pipefail", "-c", step["run"]),
            cwd=folder / expand(step.get("working-directory", ".")),
            status=None if step.get("id") == "gate" else 0,
            GITHUB_ACTION_PATH=clone,
            GITHUB_BASE_REF=base_ref,
            GITHUB_OUTPUT=output,
            GITHUB_STEP_SUMMARY=summary,
            RUNNER_TEMP=user.home / "tmp",
            **{key: expand(value) for key, value in step.get("env", {}).items()},
        )
    outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
    assert outputs["status"] == str(done.returncode)
    assert outputs.keys() <= action["outputs"].keys()
    return SimpleNamespace(
        outputs=outputs, summary=summary.read_text(), log=done.stdout, folder=folder
    )


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def built(user):
    """All that needs the clone is done here; then the clone and its origin are deleted."""
    origin = user.home / "origin"
    unwanted = shutil.ignore_patterns(".git", "build", "node_modules", "__pycache__", ".*_cache")
    shutil.copytree(ROOT, origin, ignore=unwanted, symlinks=True)
    user.commit(origin)
    gitlab = run_gitlab_job(user, origin)
    (clone,) = (user.home / "tmp").glob("*/nyx-dyn")

    flawed = "os.system('true ' + host)"
    actions = {
        "new": run_action(user, clone, "new", flawed),
        "old": run_action(user, clone, "old", "return host.lower()"),
        "push": run_action(user, clone, "push", "return host.lower()", base_ref=""),
        "fault": run_action(user, clone, "fault", flawed, {"since": '"; touch a; $(touch b)'}),
    }

    stage = user.home / "a stage"
    staging = ["make", "-C", clone, f"DESTDIR={stage}", "PREFIX=/opt/nyx"]
    user.run(*staging, "install")
    staged = files_under(stage)
    user.run("touch", stage / "opt/nyx/share/doc/nyx-dyn/mine")
    user.run(*staging, "uninstall")

    user.run("make", "-C", clone, "deb")
    (made,) = (clone / "build").glob("nyx-dyn_*.deb")
    deb = shutil.move(made, user.home)
    user.run("dpkg", "-x", deb, user.home / "unpacked")
    shutil.rmtree(clone)
    shutil.rmtree(origin)
    return SimpleNamespace(
        gitlab=gitlab,
        actions=actions,
        staged=staged,
        left=files_under(stage),
        deb=deb,
        prefixes={"clone": user.home / "my tools", "deb": user.home / "unpacked/usr"},
    )


@pytest.mark.parametrize("source", ["clone", "deb"])
def test_the_installed_program_runs_the_main_job(user, built, source):
    folder = shutil.copytree(ROOT / "examples", user.home / f"elsewhere-{source}")
    user.take(folder)
    program = built.prefixes[source] / "bin/nyx-dyn"
    command = [program, "run", "--corpus", "curated", "--format", "json", "app.py:ping"]
    done = user.run(*command, cwd=folder, status=1, PATH=SYSTEM_PATH)
    (finding,) = json.loads(done.stdout)["targets"][0]["findings"]
    assert (finding["class"], finding["file"]) == ("command-injection", "app.py")


def test_uninstall_removes_just_what_install_made(built):
    assert built.staged >= {
        "opt/nyx/bin/nyx-dyn",
        "opt/nyx/share/man/man1/nyx-dyn.1",
        "opt/nyx/share/bash-completion/completions/nyx-dyn",
        "opt/nyx/share/zsh/site-functions/_nyx-dyn",
        "opt/nyx/share/doc/nyx-dyn/docs/install.md",
    }
    assert built.left == {"opt/nyx/share/doc/nyx-dyn/mine"}


def test_the_deb_depends_on_each_library_that_is_linked_or_loaded(user, built):
    field = user.run("dpkg-deb", "--field", built.deb, "Depends").stdout
    depends = {each.split()[0] for each in field.split(",")}
    program = built.prefixes["deb"] / "bin/nyx-dyn"
    needed = set(re.findall(r"NEEDED +(\S+)", user.run("objdump", "-p", program).stdout))
    loaded = re.findall(rb"\0(lib(?:git2|dw|elf|bpf)\.so[.\d]+)\0", program.read_bytes())
    for soname in needed | {each.decode() for each in loaded}:
        owners = user.run("dpkg-query", "--search", f"*/{soname}").stdout.splitlines()
        assert depends & {line.split(":")[0] for line in owners}, soname
    assert any(name.startswith("libgit2") for name in depends)


def test_the_deb_is_roots_though_a_user_built_it(user, built):
    listing = user.run("dpkg-deb", "--contents", built.deb).stdout
    modes = {tuple(line.split()[:2]) for line in listing.splitlines()}
    assert modes == {(mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--")}
    assert "man1/nyx-dyn.1.gz" in listing and "zsh/vendor-completions/_nyx-dyn" in listing


def test_gitlab_fails_on_the_new_finding_without_bubblewrap(built):
    job = built.gitlab
    report = ElementTree.parse(job.folder / job.artifacts["reports"]["junit"])
    assert [case.get("name") for case in report.findall(".//testcase[failure]")] == ["trace"]
    assert all((job.folder / path).is_file() for path in job.artifacts["paths"])
    assert "sandbox: landlock" in job.log


def test_the_action_fails_on_the_new_finding_without_bubblewrap(built):
    ran = built.actions["new"]
    assert ran.outputs["status"] == "1"
    assert ran.summary.startswith("## nyx-dyn: 1 new finding\n")
    (run,) = json.loads(Path(ran.outputs["sarif"]).read_text())["runs"]
    assert [result["baselineState"] for result in run["results"]] == ["new", "unchanged"]
    assert run["properties"]["sandbox"] == "landlock"
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*app\.py:7.*\n::\1::\n", ran.log, re.DOTALL)


def test_the_action_passes_an_old_finding_only_on_a_pull_request(built):
    assert built.actions["old"].outputs["status"] == "0"
    assert built.actions["push"].outputs["status"] == "1"


def test_the_action_takes_inputs_as_data_and_fails_on_a_bad_one(built):
    ran = built.actions["fault"]
    assert ran.outputs["status"] == "2" and "sarif" not in ran.outputs
    assert "nothing was tested" in ran.summary and "$(touch b)" in ran.log
    assert not {"a", "b"} & files_under(ran.folder)


@pytest.fixture(scope="module")
def options(user, built):
    """Each command that --help shows, with the long options that its own help lists."""
    commands = re.findall(r"^ +nyx-dyn ([a-z]\S*)", user.run("nyx-dyn", "--help").stdout, re.M)
    assert {"run", "merge", "repro", "doctor"} <= set(commands)
    helps = {name: user.run("nyx-dyn", name, "--help").stdout for name in commands}
    return {
        name: {"--help", *re.findall(r"^ {2,6}(?:-\w, )?(--[a-z-]+)", text, re.M)}
        for name, text in helps.items()
    }


def test_the_man_page_covers_every_command_and_option(user, built, options):
    page = built.prefixes["clone"] / "share/man/man1/nyx-dyn.1"
    done = user.run("groff", "-man", "-ww", "-Tascii", "-P-cbou", page)
    assert done.stderr == ""
    for command, names in options.items():
        section = re.search(rf"^   {command}\n(.*?)^ {{0,3}}\w", done.stdout, re.M | re.S)[1]
        assert names - {"--help"} <= set(re.findall(r"--[a-z-]+", section))


def complete_in_bash(user, prefix, line):
    script = prefix / "share/bash-completion/completions/nyx-dyn"
    words = shlex.join(re.split(" |(?==)|(?<==)", line))
    driver = f"""
        source "$0"; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _nyx_dyn; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return set(user.run("bash", "-c", driver, script).stdout.splitlines())


# Completion runs only in a line editor, so a second zsh is typed at through a terminal.
ZSH_SETUP = """
    fpath=($FUNCTIONS $fpath); autoload compinit; compinit -u -d $HOME/.zcompdump
    compadd() {
        local -a matches
        (( ${@[(I)-[ODA]]} )) || builtin compadd -O matches "$@"
        print -rl -- $matches >>$HOME/offered
        builtin compadd "$@"
    }
    try() { zle complete-word; exit }
    zle -N try; bindkey '^I' try; : >$HOME/offered; print REA''DY
"""
ZSH_DRIVER = """
    zmodload zsh/zpty; zpty shell zsh -fi
    zpty -w shell 'eval $SETUP'; zpty -r shell seen '*READY*'
    zpty -wn shell "$0"$'\\t'; zpty -r shell >/dev/null; cat $HOME/offered
"""


def complete_in_zsh(user, prefix, line):
    setup = {"FUNCTIONS": prefix / "share/zsh/site-functions", "SETUP": ZSH_SETUP, "TERM": "dumb"}
    return set(user.run("zsh", "-fc", ZSH_DRIVER, line, **setup).stdout.splitlines())


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_zsh])
def test_completion_covers_every_command_and_option(user, built, options, complete):
    def offered(line):
        return complete(user, built.prefixes["clone"], f"nyx-dyn {line}") - {""}

    assert offered("") >= options.keys()
    for command, names in options.items():
        assert offered(f"{command} --") >= names
    assert offered("corpus ") >= {"list", "check"}
    assert offered("run --format ") >= {"text", "json", "sarif", "junit", "markdown", "html"}
    assert offered("run --sandbox=l") == {"landlock"}
    assert offered("run --config blo") == {"blocked"}
