"""Template engines and responses. What an engine runs or opens for itself is no finding."""


def _django():
    import django.conf
    if not django.conf.settings.configured:
        django.conf.settings.configure()
    import django.http, django.template
    return django


def with_jinja(name):
    import jinja2
    return jinja2.Environment().from_string("Dear " + name).render()  # template-injection jinja2.Environment.from_string


def jinja_expression(formula):
    import jinja2
    return jinja2.Environment().compile_expression(formula)()  # template-injection jinja2.Environment.compile_expression


def with_django(name):
    template = _django().template
    return template.Engine().from_string("Dear " + name).render(template.Context())  # template-injection django.Engine.from_string


def with_mako(name):
    import mako.template
    return mako.template.Template("Dear " + name).render()  # template-injection mako.Template


def mako_variable(name):
    import mako.template
    return mako.template.Template("Dear ${name}").render(name=name)  # template-injection never


def django_redirect(url):  # open-redirect django.HttpResponseRedirect
    return _django().http.HttpResponseRedirect(url)


def starlette_page(name):  # xss starlette.HTMLResponse
    from starlette.responses import HTMLResponse
    return HTMLResponse(f"<p>{name}</p>")


def starlette_text(name):  # xss never
    from starlette.responses import PlainTextResponse
    return PlainTextResponse(f"<p>{name}</p>")


def starlette_file(name):  # path-traversal starlette.FileResponse
    from starlette.responses import FileResponse
    return FileResponse("reports/" + name)
