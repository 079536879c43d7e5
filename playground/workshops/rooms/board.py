"""What only the presenter sees: who is here, how they vote, and which goals they have met."""

from datetime import timedelta
from typing import Any

from django.db.models import ExpressionWrapper, Q
from django.db.models.fields import BooleanField
from django.utils import timezone

from playground.workshops.models import Attempt, Room
from playground.workshops.rooms.store import votes

PRESENCE = timedelta(seconds=30)
"""For so long after its process last vouched for it, a socket counts as open."""


def board_of(room: Room) -> dict[str, Any]:
    has_text = ExpressionWrapper(~Q(source=""), BooleanField())
    attempts = Attempt.objects.filter(participant__room=room, lesson_key=room.lesson_key)
    standing = {
        participant: {"goals": met, "handedIn": is_handed_in}
        for participant, met, is_handed_in in attempts.values_list(
            "participant", "goals_met", has_text
        )
    }
    lately = timezone.now() - PRESENCE
    people = [
        {"id": id, "nickname": nickname, "isHere": bool(seen and seen > lately)}
        | standing.get(id, {"goals": [], "handedIn": False})
        for id, nickname, seen in room.participants.order_by("id").values_list(
            "id", "nickname", "seen"
        )
    ]
    return {"people": people, "votes": votes(room)}
