"""What the workers do with a text that is about to be stored."""

from playground.runs.tasks import title_of
from playground.runs.worker import scenario_of
from scheduler_core.manifests.scrubbing import Scrubbed, refuse_secrets, scrub


def scrubbed(source: str) -> Scrubbed:
    """Raises InputError unless the text is a scenario."""
    scenario_of(source)
    return scrub(source)


def titled_and_scrubbed(source: str) -> tuple[str, Scrubbed]:
    return title_of(source), scrub(source)


def title_as_it_is(source: str) -> str:
    """Raises InputError unless the text is a scenario with no Secret data."""
    title = title_of(source)
    refuse_secrets(source)
    return title
