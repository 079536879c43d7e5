"""Shared scenarios. Each is named after its own text, and never changes."""

import base64
import hashlib

from django.db import models
from django.urls import reverse

FORMAT_VERSION = 1
SHORTEST_ID = 12


class SharedScenario(models.Model):
    id = models.CharField(primary_key=True, max_length=52)
    source = models.TextField()
    title = models.CharField(max_length=200, blank=True)
    format_version = models.PositiveSmallIntegerField(default=FORMAT_VERSION)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.id

    def get_absolute_url(self) -> str:
        return reverse("shared", args=[self.id])

    @classmethod
    def store(cls, source: str, title: str) -> tuple["SharedScenario", bool]:
        """The scenario, and whether it is new. If its id is taken, it gets a longer one."""
        digest = base64.b32encode(hashlib.sha256(source.encode()).digest()).decode().lower()
        length = SHORTEST_ID
        while True:
            fields = {"source": source, "title": title[:200]}
            scenario, is_new = cls.objects.get_or_create(id=digest[:length], defaults=fields)
            if scenario.source == source:
                return scenario, is_new
            length += 4
