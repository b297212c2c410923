"""Flask, from a factory, with a blueprint, a class, and a mounted application."""

import json
import sqlite3

from flask import Blueprint, Flask, abort, redirect, render_template, request, send_from_directory
from flask.views import MethodView
from pydantic import BaseModel, Field
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.middleware.proxy_fix import ProxyFix

api = Blueprint("api", __name__, url_prefix="/api")


def find(name):
    return str(sqlite3.connect(":memory:").execute(f"SELECT '{name}'").fetchall()).encode().hex()


class Wrapper:
    def __init__(self, wrapped):
        self.wrapped = wrapped

    def field(self, name):
        return self.wrapped.form.get(name)


class Items(MethodView):
    def get(self, number, name):
        return find(name)

    def put(self, number, name):
        return find(request.json["owner"]["email"])


api.add_url_rule("/items/<int(min=5):number>/<name>", view_func=Items.as_view("items"))


@api.post("/lenient")
def lenient():
    data = request.get_json(silent=True) or {}
    return find(data.get("term", ""))


@api.post("/raw")
def raw():
    return find(json.loads(request.data)["rows"][0]["name"])


@api.post("/tags")
def tags():
    return find(",".join(request.json["tags"]))


@api.post("/filtered")
def filtered():
    term = request.json["term"]
    if "drop" in term or any(each == "%" for each in term):
        return {"refused": term}
    return {"term": term, "rows": find(term[:200])}


class Host(BaseModel):
    name: str
    port: int = Field(gt=1023)


@api.post("/model")
def model():
    return find(Host(**request.json).name)


@api.get("/token")
def token():
    header = request.headers.get("Authorization", "")
    return find(header[7:]) if header.startswith("Bearer ") else abort(401)


@api.post("/upload")
def upload():
    return find(request.files["photo"].filename)


@api.post("/wrapped")
def wrapped():
    return find(Wrapper(request).field("term") or "")


@api.post("/names")
def names():
    chosen = [name for name in request.form.keys() if "chosen" in request.form.getlist(name)]
    return find(chosen[0] if chosen else "")


@api.get("/cookie")
def cookie():
    return find(request.cookies.get("theme", ""))


@api.get("/agent")
def agent():
    return find(request.user_agent.string)


def create_app(settings=None):
    app = Flask(__name__)
    app.debug = True
    app.register_blueprint(api)

    @app.get("/page/<path:name>")
    def page(name):
        return render_template("pages/hello.html", name=name)

    @app.get("/files/<path:name>")
    def files(name):
        return send_from_directory("templates", name)

    @app.get("/fails")
    def fails():
        if request.args.get("name"):
            raise ValueError(request.args["name"])
        return "ok"

    @app.get("/private")
    def private():
        abort(403)

    @app.errorhandler(404)
    def missing(error):
        return find(request.path) if "/such/" in request.path else error

    old = Flask("old")
    old.add_url_rule("/leave", "leave", lambda: redirect(request.args.get("to", "/")))
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {"/old": old})
    return ProxyFix(app)
