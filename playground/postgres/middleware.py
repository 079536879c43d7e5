"""Django keeps a request's connection until the answer is sent, which a slow reader puts off."""

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin


class ReleaseConnection(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        connection.close()
        return response
