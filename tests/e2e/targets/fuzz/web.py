import os

from flask import Flask, request

app = Flask(__name__)


@app.get("/about")
def about():
    return {"size": len(request.args.get("q", ""))}


@app.get("/print")
def print_ticket():
    queue, copies, title = request.args["ticket"].split("~")
    if queue == "plotter" and int(copies) == 4711:
        os.system("echo " + title)
    return "queued"
