"""A fleet's part of the Build panel, and the names that its forms offer."""

from collections.abc import Iterator
from dataclasses import dataclass

from playground.editor.cards import MOST_CARDS, Card, Link, amounts
from playground.editor.target import NEW, Target
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects import steps
from scheduler_core.objects.base import Origin
from scheduler_core.objects.fleet import MAIN_SHIP, App, FlagShip, FlagShipSpec, Ship, is_fleet
from scheduler_core.objects.nodes import DEFAULT_ALLOCATABLE, Node, NodeGroup
from scheduler_core.objects.times import format_duration
from scheduler_core.scheduler.wording import plural

_OF_A_SHIP = steps.Fail | steps.Recover | steps.Drain | steps.Cordon | steps.Uncordon


@dataclass
class FleetOutline:
    cards: list[Card]
    settings: list[Link]
    unlisted: int


def form_of(action: steps.Action) -> str:
    if isinstance(action, _OF_A_SHIP) and action.ship and not (action.node or action.selector):
        return "fleet-step"
    return "fleet-step" if isinstance(action, steps.Move | steps.Evict | steps.Squeeze) else "step"


def fleet_outline(scenario: Scenario) -> FleetOutline | None:
    if not is_fleet(scenario.entries):
        return None
    written = [(each, origin) for each, origin in scenario.entries if origin]
    ships = [(each, at) for each, at in written if isinstance(each, Ship)]
    apps = [(each, at) for each, at in written if isinstance(each, App)]
    flagships = ((each.spec, at) for each, at in written if isinstance(each, FlagShip))
    return FleetOutline(
        [
            *(_ship_card(*each) for each in ships[:MOST_CARDS]),
            *(_app_card(*each) for each in apps[:MOST_CARDS]),
        ],
        list(_settings(*next(flagships, (FlagShipSpec(), None)))),
        len(ships[MOST_CARDS:]) + len(apps[MOST_CARDS:]),
    )


def _size(group: NodeGroup) -> str:
    each = " ".join(amounts(DEFAULT_ALLOCATABLE | group.allocatable))
    return f"{plural(group.size, 'node')} × {group.instance_type or each}"


def _ship_card(ship: Ship, origin: Origin) -> Card:
    whole, count = Target(origin), ship.spec.count
    card = Card(ship.name, f"{count:,} Ships" if count else "Ship", "ship", whole)
    first, *others = ship.spec.node_groups
    card.count = "nodesPerZone", first.nodes_per_zone
    labels = (f"{key}={value}" for key, value in ship.metadata.labels.items())
    facts = [plural(len(first.zones), "zone"), _size(first), *labels]
    card.chips = [Link(text, "ship", whole) for text in facts]
    card.chips += [
        Link(f"{each.name}: {_size(each)}", "node-group", whole.below("spec", "nodeGroups", index))
        for index, each in enumerate(others, 1)
    ]
    return card


def _app_card(app: App, origin: Origin) -> Card:
    whole, spec = Target(origin), app.spec
    note = f"{spec.count:,} Apps" if spec.count else "App"
    workload = str(app.refs[0]._replace(kind="Deployment"))
    card = Card(app.name, note, "app", whole, ("replicas", spec.replicas), workload)
    facts = amounts(spec.requests)
    facts += [f"priority {each}" for each in (spec.priority, spec.priority_class_name) if each]
    facts += [f"up to {spec.autoscaling.max_replicas}"] if spec.autoscaling else []
    facts += [f"starts on {spec.ship}"] if spec.ship else []
    facts += [f"on {key}={value}" for key, value in spec.ship_selector.items()]
    card.chips = [Link(text, "app", whole) for text in facts]
    return card


def _settings(spec: FlagShipSpec, origin: Origin | None) -> Iterator[Link]:
    whole = Target(origin)
    is_never = spec.failover_after == float("inf")
    failover = (
        "no failover" if is_never else f"failover after {format_duration(spec.failover_after)}"
    )
    for text in (f"squeeze: {spec.squeeze.mode}", failover, f"TTL {format_duration(spec.dns_ttl)}"):
        yield Link(text, "flagship", whole)
    if template := spec.ship_template:
        text = f"template: up to {plural(template.max_ships, 'Ship')}"
        yield Link(text, "ship-template", whole.below("spec", "shipTemplate"))
    else:
        yield Link("+ Ship template", "ship-template", whole.below(NEW))


def fleet_names(scenario: Scenario) -> dict[str, list[str]]:
    """More for the forms to offer, by the name of the list."""
    objects = [entry.object for entry in scenario.entries]
    ships = [each for each in objects if isinstance(each, Ship)]
    refs = [ref for each in objects if isinstance(each, App) for ref in each.refs[:MOST_CARDS]]
    apps = [f"{ref.namespace}/{ref.name}".removeprefix("default/") for ref in refs]
    zones = [zone for ship in ships for group in ship.spec.node_groups for zone in group.zones]
    main = [MAIN_SHIP] if refs and any(isinstance(each, Node) for each in objects) else []
    return {
        "ships": [*main, *(name for ship in ships for name in ship.names)],
        "apps": apps,
        "workloads": [f"App/{name}" for name in apps],
        "zones": zones,
        "places": zones,
    }
