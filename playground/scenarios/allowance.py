"""How much one address may store in a day. It is kept in the database, so replicas agree."""

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from playground.guard import clients
from playground.guard.errors import TooMuchError
from playground.scenarios.models import SharedScenario, Stored, StoredToday

_ROW_BYTES = 300


def charge(text: str = "") -> None:
    """For a row with that text. Raises TooMuchError, and then counts nothing."""
    size, today = len(text.encode(errors="replace")) + _ROW_BYTES, timezone.now().date()
    address = clients.current().client.address
    key = salted_hmac("allowance", f"{today} {address}", algorithm="sha256").hexdigest()
    if StoredToday.objects.get_or_create(key=key, day=today)[1]:
        StoredToday.objects.filter(day__lt=today).delete()
    most = settings.STORED_MEGABYTES_A_DAY
    with_room = StoredToday.objects.filter(key=key, size__lte=most * 2**20 - size)
    if not with_room.update(size=F("size") + size):
        raise TooMuchError(
            f"this would take your address past the limit of {most:g} MB stored a day"
        )


@transaction.atomic
def store(source: str, title: str) -> Stored:
    stored = SharedScenario.store(source, title)
    charge(source if stored.is_new else "")
    return stored
