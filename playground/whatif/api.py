"""The what-if report in the REST API."""

from typing import Any

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.views import APIView

from playground.guard.errors import OverLimitError
from playground.runs import pool
from playground.scenarios.shapes import (
    EXAMPLE,
    ProblemSerializer,
    SeededSerializer,
    Shape,
    SourceSerializer,
    refusals,
    valid,
)
from playground.whatif import messages, serving
from scheduler_core.analysis.whatif.cells import Verdict
from scheduler_core.analysis.whatif.jobs import Question
from scheduler_core.analysis.whatif.report import Report
from scheduler_core.manifests.problems import Problem


class CellSerializer(Shape):
    workload = s.CharField()
    desired = s.IntegerField()
    lowest = s.IntegerField()
    final = s.IntegerField()
    recovery = s.FloatField(allow_null=True, help_text="In seconds.")
    belowBudget = s.BooleanField()
    verdict = s.ChoiceField([each.value for each in Verdict])


class FailureSerializer(Shape):
    title = s.CharField()
    step = s.DictField()
    alike = s.ListField(child=s.CharField(), help_text="The other nodes that it stands for.")
    workloads = CellSerializer(many=True)


class FixSerializer(SourceSerializer):
    title = s.CharField()
    effect = s.CharField()
    makesWorse = s.ListField(child=s.CharField())
    diff = s.CharField()


class FindingSerializer(Shape):
    workload = s.CharField(allow_null=True)
    kind = s.CharField()
    severity = s.CharField()
    message = s.CharField()
    line = s.IntegerField(allow_null=True)
    seenIn = s.ListField(child=s.CharField())
    seed = s.IntegerField()
    fixesSought = s.BooleanField()
    fixes = FixSerializer(many=True)


class WhatIfSerializer(Shape):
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
        if len(report.cells) < len(report.plan.trials):
            raise
        cut = Problem(None, f"luck, fixes or headroom may be missing, as {error}")
        report.plan = report.plan._replace(warnings=(*report.plan.warnings, cut))
    return report


class Check(APIView):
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
        text = pool.wait_for(messages.whole, report)
        return HttpResponse(text, content_type="application/json")
