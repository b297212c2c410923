import json

from django import forms
from django.db import connection
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path, re_path
from django.views import View
from django.views.decorators.http import require_GET, require_POST


def find(name):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT '{name}'")
        return JsonResponse({"rows": cursor.fetchall()})


class Share(forms.Form):
    address = forms.EmailField()
    level = forms.ChoiceField(choices=[("read", "Read")])
    remark = forms.CharField()


class Note(View):
    def get(self, request, book):
        return HttpResponse(f"<p>{request.headers.get('X-Reader')}</p>")

    def patch(self, request, book):
        return find(json.loads(request.body).get("title"))


@require_POST
def share(request, book):
    form = Share(request.POST)
    return find(form.cleaned_data["remark"]) if form.is_valid() else HttpResponse(status=400)


@require_GET
def archive(request, book, year, title):
    return find(title)


def page(request, book):
    return render(request, "pages/hello.html", {"name": request.GET.get("name")})


urlpatterns = [
    path("note/", Note.as_view()),
    path("share/", share),
    re_path(r"^archive/(?P<year>[0-9]{4})/(?P<title>[^/]+)\.txt$", archive),
    path("page/", page),
]
