"""Gives every refusal of the API the same shape: {"errors": [{"line", "message"}]}."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from rest_framework import status
from rest_framework.response import Response
from rest_framework.views import exception_handler

from playground.guard.errors import OverLimitError, TooBigError
from scheduler_core import InputError
from scheduler_core.manifests.problems import Problem


def too_big() -> TooBigError:
    return TooBigError(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


def _response(problems: Iterable[Problem], code: int) -> Response:
    return Response({"errors": [problem.to_dict() for problem in problems]}, code)


def as_error_list(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        error = too_big()
    if isinstance(error, RecursionError):
        error = InputError.at(None, "the JSON is nested too deeply")
    if isinstance(error, InputError):
        return _response(error.problems, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, OverLimitError):
        return _response([Problem(None, str(error))], error.status)
    if response := exception_handler(error, context):
        response.data = {
            "errors": [
                Problem(None, str(fault) if field == "detail" else f"{field}: {fault}").to_dict()
                for field, faults in response.data.items()
                for fault in (faults if isinstance(faults, list) else [faults])
            ]
        }
    return response
