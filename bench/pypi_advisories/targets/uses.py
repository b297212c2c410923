"""How an application would hand its input to each package. Each imports only its own."""

import functools
import tempfile


def clone(url):
    import git

    git.Repo.init("empty.git", bare=True)
    git.Repo.clone_from(url, tempfile.mkdtemp())


def find_commit(name):
    repository().commit(name)


@functools.cache
def repository():
    import git

    made = git.Repo.init(tempfile.mkdtemp())
    author = git.Actor("A", "a@example.test")
    made.index.commit("first", author=author, committer=author)
    return made


def dispatch(amount):
    import joblib

    with joblib.Parallel(n_jobs=2, backend="threading", pre_dispatch=amount) as parallel:
        parallel(joblib.delayed(abs)(number) for number in range(2))


def load_locale(name):
    from babel import localedata

    if localedata.exists(name):
        localedata.load(name)


def load_document(text):
    import yaml

    yaml.load(text, Loader=yaml.FullLoader)


def download_checkout(name):
    from setuptools.package_index import PackageIndex

    PackageIndex().download("git+file:///repositories/" + name, tempfile.mkdtemp())


def cast_option(value):
    from tqdm.cli import cast

    cast(value, "str")


def render_attribute(name):
    import jinja2

    template = jinja2.Environment(autoescape=True).from_string("<img{{ given|xmlattr }}>")
    return template.render(given={name: "1"})


@functools.cache
def events():
    import django
    from django.conf import settings
    from django.db import connection, models

    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    settings.configure(DATABASES={"default": database})
    django.setup()

    class Event(models.Model):
        start = models.DateTimeField()

        class Meta:
            app_label = "diary"

    with connection.schema_editor() as editor:
        editor.create_model(Event)
    return Event.objects


def order_events(field):
    list(events().order_by(field))


def count_events(alias):
    from django.db.models import Count

    list(events().annotate(**{alias: Count("id")}))


def truncate_events(kind):
    from django.db.models.functions import Trunc

    list(events().annotate(period=Trunc("start", kind)))


def select_by_list(name):
    from pg8000.native import literal

    return f"SELECT * FROM people WHERE name = ANY({literal([name])})"
