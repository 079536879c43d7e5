"""Routes under `_/` serve the page alone, and may change with it."""

from django.urls import include, path

from playground.editor import edits, pages

urlpatterns = [
    path("", pages.home, name="home"),
    path("examples/<slug:name>/", pages.example, name="example"),
    path("s/<slug:id>/", pages.shared, name="shared"),
    path("s/<slug:id>/embed/", pages.embedded, name="embedded"),
    path("s/<slug:id>/raw.yaml", pages.raw, name="raw"),
    path("_/share/", edits.share, name="share"),
    path("_/step/", edits.add_step, name="add-step"),
    path("_/form/<slug:name>/", edits.form, name="form"),
    path("_/import/", edits.import_files, name="import"),
    path("_/manifests/", edits.manifests, name="manifests"),
    path("", include("playground.scenarios.urls")),
    path("", include("playground.workshops.urls")),
]
