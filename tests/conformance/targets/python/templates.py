"""The cases for templates. The first is flawed on purpose."""

from jinja2 import Template


def template_injection(text):
    return Template("Hello " + text).render()  # sink


def template_injection_safe(text):
    return Template("Hello {{ name }}").render(name=text)
