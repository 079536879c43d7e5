"""The what-if report in the REST API."""

from typing import Any

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.views import APIView

from playground.api.shapes import (
    EXAMPLE,
    ProblemSerializer,
    SeededSerializer,
    Shape,
    SourceSerializer,
    refusals,
    valid,
)
from playground.guard.errors import OverLimitError
from playground.whatif import export, serving
from playground.workers import pool
from scheduler_core.whatif.cells import Verdict
from scheduler_core.whatif.jobs import Question
from scheduler_core.whatif.report import Report
from scheduler_core.whatif.results import ReportVerdict


class CellSerializer(Shape):
    workload = s.CharField()
    desired = s.IntegerField()
    lowest = s.IntegerField()
    final = s.IntegerField()
    needs = s.IntegerField()
    downtime = s.FloatField(
        allow_null=True, help_text="Seconds with fewer than `needs` serving; null if it never ends."
    )
    missesObjective = s.BooleanField()
    recovery = s.FloatField(allow_null=True, help_text="In seconds.")
    belowBudget = s.BooleanField()
    verdict = s.ChoiceField([each.value for each in Verdict])


class FailureSerializer(Shape):
    title = s.CharField()
    question = s.CharField()
    step = s.DictField()
    alike = s.ListField(child=s.CharField(), help_text="The other nodes that it stands for.")
    workloads = CellSerializer(many=True)


class FixSerializer(SourceSerializer):
    title = s.CharField()
    effect = s.CharField()
    runs = s.IntegerField(help_text="The number of seeds with which it was proven.")
    makesWorse = s.ListField(child=s.CharField())
    caveats = s.ListField(child=s.CharField(), help_text="What the simulation cannot know.")
    kubectl = s.CharField(allow_null=True)
    kustomize = s.CharField(allow_null=True)
    diff = s.CharField()


class FindingSerializer(Shape):
    workload = s.CharField(allow_null=True)
    kind = s.CharField()
    severity = s.CharField()
    message = s.CharField()
    advice = s.CharField(allow_null=True)
    accepted = s.CharField(allow_null=True, help_text="The reason that was given.")
    line = s.IntegerField(allow_null=True)
    seenIn = s.ListField(child=s.CharField())
    seed = s.IntegerField()
    fixesSought = s.BooleanField()
    fixes = FixSerializer(many=True)


class WhatIfSerializer(Shape):
    verdict = s.ChoiceField([each.value for each in ReportVerdict])
    passed = s.BooleanField()
    headline = s.CharField()
    checked = s.CharField()
    questions = s.ListField(child=s.DictField())
    unchecked = s.ListField(child=s.DictField(child=s.CharField()))
    limits = s.ListField(child=s.CharField())
    seed = s.IntegerField()
    failures = FailureSerializer(many=True)
    findings = FindingSerializer(many=True)
    luck = s.DictField()
    headroom = s.DictField()
    warnings = ProblemSerializer(many=True)


async def _report_on(question: Question) -> Report:
    report = await serving.begin(question)
    try:
        async for _ in serving.fill(question, report):
            pass
    except OverLimitError as error:
        if not report.has_whole_matrix:
            raise
        report.add_note(f"other seeds, fixes or headroom may be missing, as {error}")
    return report


class CheckView(APIView):
    @extend_schema(
        summary="Try every failure",
        request=SeededSerializer,
        responses={200: WhatIfSerializer, **refusals()},
        examples=[EXAMPLE],
    )
    def post(self, request: Request) -> HttpResponse:
        """The what-if report, from the settled state before any step. Nothing is stored."""
        fields: dict[str, Any] = valid(SeededSerializer, request)
        report = async_to_sync(_report_on)(Question(**fields))
        text = pool.wait_for(export.as_json, report)
        return HttpResponse(text, content_type="application/json")
