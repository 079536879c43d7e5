"""Any text gives a scenario that runs, or an InputError. The examples are seeded."""

import copy

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import scheduler_core as sc
from playground.editor.gallery import examples
from scheduler_core.manifests.scrubbing import scrub
from tests.samples import SOFT

seeded = settings(max_examples=400, derandomize=True, deadline=None, database=None)

TEXTS = [each.source for name, each in examples().items() if name != "large-fleet"]
STREAMS = [list(yaml.load_all(text, yaml.CSafeLoader)) for text in TEXTS]
ODD_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 40)
    | st.sampled_from([2**70, 0.5, float("nan"), float("inf"), "1e999", "0s", "0%", "9" * 5000])
    | st.text("a1%:/ -é", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "kind", "a"]), inner)
    ),
    max_leaves=3,
)
SCRAPS = [*"\n\t\r\0\x85\ud800}[!'“", "---", "```", "{{", "&a ", "*a", "<<: ", "$ ", "1. ", "? "]


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


def runs_or_is_refused(source):
    try:
        scenario = sc.load(source)
        sc.load(scrub(scenario.text).text)
        return sc.simulate(scenario, until=400).to_dict()["time"] <= 400
    except sc.InputError as error:
        return all(each.message for each in error.problems)


@seeded
@given(st.sampled_from([each for each in places(STREAMS) if len(each) > 1]), ODD_VALUES)
def test_any_value_anywhere_in_any_example(path, value):
    holder = documents = copy.deepcopy(STREAMS[path[0]])
    for key in path[1:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    assert runs_or_is_refused(yaml.dump_all(documents, Dumper=yaml.CSafeDumper))


@seeded
@given(st.integers(0, len(SOFT)), st.integers(0, 40), st.lists(st.sampled_from(SCRAPS), max_size=3))
def test_any_damage_to_a_text(start, length, scraps):
    assert runs_or_is_refused(SOFT[:start] + "".join(scraps) + SOFT[start + length :])


@seeded
@given(st.text() | st.binary() | st.lists(st.sampled_from([*SCRAPS, "kind: Pod"])).map("".join))
def test_any_characters_or_bytes(source):
    assert runs_or_is_refused(source)
