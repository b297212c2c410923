"""A route counts as exercised only if its handler did its work, whatever stood in the way."""

import pytest
from support import TOOLS, run_report, write_project

COMMON = """
    import os, secrets, socket, sqlite3
    from flask import Flask, abort, redirect, request, session

    app = Flask(__name__)
    app.secret_key = "test"
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("CREATE TABLE notes (id TEXT)")
    FORM = '<form method=post><input type=hidden name=token value="%s"><input type=password></form>'

    def run():
        eval("'%s'" % request.args.get("q", ""))
        return "done"
"""

WALLS = """
    @app.before_request
    def guard():
        if request.path == "/guarded":
            return redirect("/door")
        if request.path == "/shielded":
            return "who are you?"

    app.get("/guarded", endpoint="guarded")(lambda: run())
    app.get("/shielded", endpoint="shielded")(lambda: run())

    @app.get("/door")
    def door():
        return FORM % secrets.token_hex()

    @app.get("/sends-away")
    def sends_away():
        return run() if session else redirect("https://sso.test/?next=" + request.full_path)

    @app.get("/reads-first")
    def reads_first():
        request.args.get("q")
        return run() if session else redirect("/door")

    @app.get("/shows-form")
    def shows_form():
        return run() if session else FORM % secrets.token_hex()

    @app.get("/notes/<key>")
    def note(key):
        found = db.execute("SELECT 1 FROM notes WHERE id = ?", (key,)).fetchone()
        return run() if found else abort(404)

    @app.get("/no-database")
    def no_database():
        if not request.args.get("q") or not request.args.get("page"):
            return "an empty form"
        socket.create_connection(("127.0.0.1", 5432))
        return run()

    @app.get("/busy")
    def busy():
        return run() if session else abort(429)

    @app.post("/notes")
    def add_note():
        db.execute("SELECT ?", (request.form["text"],))
        return redirect("/door")

    @app.post("/theme")
    def theme():
        app.config["THEME"] = request.form["theme"]
        return redirect("/")

    @app.get("/")
    def home():
        return "home"
"""

LIMITED = """
    served = []
    kept = []

    @app.before_request
    def limit():
        served.append(1)
        if len(served) > 25:
            return "slow down", int(os.environ["STATUS"])

    @app.get("/first")
    def first():
        return {"hello": request.args.get("name")}

    @app.get("/second")
    def second():
        return run()

    @app.post("/keep")
    def keep():
        kept[:] = [request.form["text"]]
        return {}

    @app.get("/kept")
    def show():
        return {"text": eval("'%s'" % "".join(kept))}
"""

MEMBERS = """
    sessions = {}
    password = ["open"]

    def member():
        key = request.cookies.get("key")
        sessions[key] = sessions.get(key, 0) - 1
        return sessions[key] > 0

    @app.get("/login")
    def form():
        session["token"] = secrets.token_hex()
        return FORM % session["token"]

    @app.post("/login")
    def login():
        if request.form.get("token") != session.get("token", ""):
            abort(403)
        if request.form["password"] != password[0]:
            return redirect("/login") if os.environ["STYLE"] == "redirect" else form()
        key = secrets.token_hex()
        sessions[key] = 4
        answer = redirect("/")
        answer.set_cookie("key", key)
        return answer

    @app.post("/password")
    def change():
        password[0] = request.form["new"]
        return "changed"

    @app.get("/private")
    def private():
        if member():
            return run()
        return redirect("/login") if os.environ["STYLE"] == "redirect" else "members only"
"""


def members(password, style):
    login = {"path": "/login", "form": {"password": password}}
    return {"app": "members.py:app", "login": login, "env": {"STYLE": style}}


TARGETS = {
    "walls": {"app": "walls.py:app"},
    **{
        f"limited-{status}": {"app": "limited.py:app", "env": {"STATUS": status}}
        for status in ("429", "403")
    },
    "short-sessions": members("open", "redirect"),
    "wrong-redirect": members("shut", "redirect"),
    "wrong-page": members("shut", "page"),
    "right-page": members("open", "page"),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    common = {"runtime": str(TOOLS / "venv" / "bin" / "python"), "classes": ["code-injection"]}
    files = {"walls.py": WALLS, "limited.py": LIMITED, "members.py": MEMBERS}
    project = write_project(
        tmp_path_factory.mktemp("gaps"),
        {name: COMMON + text for name, text in files.items()},
        [{"name": name, **common, **keys} for name, keys in TARGETS.items()],
    )
    return run_report(project, timeout=600)[1]


def target(report, name):
    return next(each for each in report["targets"] if each["name"] == name)


def gaps(report, name):
    return {gap["route"]: gap for gap in report["gaps"] if gap["target"] == name}


def flawed_routes(report, name):
    return sorted(finding["route"] for finding in target(report, name)["findings"])


@pytest.mark.parametrize(
    ("route", "cause", "remedy"),
    [
        ("GET /guarded", "never ran: the application answered a redirect to /door", "login"),
        ("GET /shielded", "never ran: the application answered 200", "login"),
        ("GET /sends-away", "only ever redirected", "login"),
        ("GET /reads-first", "only ever redirected to /door", "login"),
        ("GET /shows-form", "sign-in page", "login"),
        ("GET /notes/<key>", "404", "id of something"),
        ("GET /no-database", "500: ConnectionRefusedError", "services"),
        ("GET /busy", "429", "rate limit"),
    ],
)
def test_a_refusal_is_a_gap_with_its_cause(report, route, cause, remedy):
    gap = gaps(report, "walls")[route]
    assert (gap["kind"], gap["file"], gap["new"]) == ("route", "walls.py", True)
    assert cause in gap["reason"] and remedy in gap["remedy"]


def test_a_redirect_after_work_is_no_refusal(report):
    exercised = {each["route"] for each in target(report, "walls")["routes"] if each["exercised"]}
    assert exercised == {"GET /", "GET /door", "POST /notes", "POST /theme"}
    assert not exercised & set(gaps(report, "walls"))


@pytest.mark.parametrize("name", ["limited-429", "limited-403"])
def test_a_rate_limiter_hides_no_flaw(report, name):
    assert flawed_routes(report, name) == ["GET /second", "POST /keep"]
    assert gaps(report, name) == {}


def test_a_lost_session_and_a_changed_password_are_recovered_from(report):
    assert flawed_routes(report, "short-sessions") == ["GET /private"]
    assert all(each["exercised"] for each in target(report, "short-sessions")["routes"])


@pytest.mark.parametrize("name", ["wrong-redirect", "wrong-page"])
def test_a_login_that_does_not_log_in_fails(report, name):
    assert target(report, name)["reason"] == "login_failed"


def test_a_login_is_believed_where_only_the_pages_differ(report):
    assert target(report, "right-page")["reason"] is None
