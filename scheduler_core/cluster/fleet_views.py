"""A Ship's or an App's new state, as a fleet's notices carry it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

ShipPhase = Literal["Building", "Ready", "Down", "Lost", "Deleted"]
"""A Ship is Down once none of its nodes reports, and Lost once its Apps are sent elsewhere."""

AppPhase = Literal["Waiting", "Placed", "Moving", "Switched", "Evicted", "Deleted"]
"""An App is Switched while its old copy waits out the TTL."""


class ShipView(NamedTuple):
    phase: ShipPhase
    load_balancer: str
    labels: Mapping[str, str]


class ShipVerdict(NamedTuple):
    """How one Ship stood when an App needed one."""

    ship: str
    objection: str
    """Empty if the Ship can take the App."""
    room: int | None = None
    """For how many of its pods."""
    fill: float = 0
    """The share of its scarcest resource that would be requested, with the App."""
    scarcest: str = ""
    delay: str = ""
    """Why the App would have to wait there, if it would."""


class Pick(NamedTuple):
    app: str
    pods: int
    chosen: str | None
    summary: str
    """Why there, or nowhere, as a clause."""
    verdicts: tuple[ShipVerdict, ...]


class AppView(NamedTuple):
    phase: AppPhase
    priority: int
    host: str
    home: str | None
    """The Ship that DNS names."""
    ships: tuple[str, ...]
    """Those that have a copy of it, or are about to."""
    pick: Pick | None = None
    """On the notice of a pick."""


FleetView = ShipView | AppView
