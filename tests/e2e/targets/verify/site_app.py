from flask import Flask, redirect, request
from markupsafe import escape

app = Flask(__name__)
settings = {}


@app.get("/hello")
def hello():
    page = "<h1>Hello there " + request.args.get("name", "")  # alert: 79 page
    return page


@app.get("/bye")
def bye():
    return "<h1>Goodbye now " + str(escape(request.args.get("name", "")))  # alert: 79 escaped


@app.get("/go")
def go():
    return redirect(request.args.get("next", "/"))  # alert: 601 redirect


@app.get("/motto")
def motto():
    return settings["motto"] + request.args.get("name", "")  # alert: 79 started


def init_settings():
    settings["motto"] = "<p>Welcome "


if __name__ == "__main__":
    with app.app_context():
        init_settings()
    app.run()
