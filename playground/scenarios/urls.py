from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from playground.scenarios import api, views
from playground.whatif.api import Check

_docs = SpectacularSwaggerSplitView.as_view(url_name="openapi", template_name="api_docs.html")

urlpatterns = [
    path("s/<slug:id>/delete/", views.withdraw, name="withdraw"),
    path("api/v1/scenarios/", api.ScenarioList.as_view()),
    path("api/v1/scenarios/<slug:id>/", api.ScenarioDetail.as_view()),
    path("api/v1/simulate/", api.Simulate.as_view()),
    path("api/v1/check/", Check.as_view()),
    path("api/v1/openapi.json", SpectacularJSONAPIView.as_view(), name="openapi"),
    path("api/v1/kinds.schema.json", views.json_schema),
    path("api/v1/docs/", _docs),
]
