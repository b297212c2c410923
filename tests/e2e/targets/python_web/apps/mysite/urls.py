from django.urls import include, path

urlpatterns = [path("notes/<int:book>/", include("mysite.notes.views"))]
