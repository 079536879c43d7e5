"""The REST API."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from playground.runs import pool, tasks
from playground.scenarios.models import SharedScenario


class SourceSerializer(serializers.Serializer[None]):
    def get_fields(self) -> dict[str, Any]:
        # As a class attribute, `source` would hide one of the serializer's own.
        text = serializers.CharField(trim_whitespace=False, allow_blank=True)
        return {"source": text, **super().get_fields()}


class SimulationSerializer(SourceSerializer):
    seed = serializers.IntegerField(
        default=None, allow_null=True, min_value=-(2**63), max_value=2**63 - 1
    )
    until = serializers.FloatField(default=None, allow_null=True, min_value=0)


def _valid(kind: type[SourceSerializer], request: Request) -> dict[str, Any]:
    _ = request.body  # reading it applies the size limit, which the parser alone does not
    serializer = kind(data=request.data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class ScenarioList(APIView):
    def post(self, request: Request) -> Response:
        source = _valid(SourceSerializer, request)["source"]
        scenario, is_new = SharedScenario.store(source, pool.wait_for(tasks.title_of, source))
        link = {"id": scenario.id, "url": request.build_absolute_uri(scenario.get_absolute_url())}
        return Response(link, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)


class ScenarioDetail(APIView):
    def get(self, request: Request, id: str) -> Response:
        scenario = get_object_or_404(SharedScenario, id=id)
        return Response({"id": scenario.id, "source": scenario.source})


class Simulate(APIView):
    def post(self, request: Request) -> HttpResponse:
        result = pool.wait_for(tasks.simulated, **_valid(SimulationSerializer, request))
        return HttpResponse(result, content_type="application/json")
