"""What the workers do with a text that is about to be stored."""

from playground.runs.worker import scenario_of
from scheduler_core.manifests.scrubbing import Scrubbed, scrub


def scrubbed(source: str) -> Scrubbed:
    """Raises InputError unless the text is a scenario."""
    scenario_of(source)
    return scrub(source)
