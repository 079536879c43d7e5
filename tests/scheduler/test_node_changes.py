"""What the scheduler has worked out about the nodes must not outlive a change to them."""

import pytest

import scheduler_core as sc
from tests.scheduler import builders as b

IMAGE = {"names": ["app:1"], "sizeBytes": 900 * 2**20}


def with_image(node):
    return node | {"status": node["status"] | {"images": [IMAGE]}}


def places(*objects):
    pods = sc.simulate(sc.load(b.text_of(*objects))).to_dict()["pods"]
    return {each["name"]: each["node"] for each in pods}


@pytest.mark.parametrize(("first", "second"), ["ab", "ba"])
def test_an_image_that_moves_takes_the_pods_along(first, second):
    moved = [b.node(first), with_image(b.node(second)), b.pod("late")]
    start = with_image(b.node(first)), b.node(second), b.pod("early")
    assert places(*start, b.steps({"at": "1m", "apply": moved})) == {"early": first, "late": second}


def test_a_volume_limit_that_rises_lets_a_pod_in():
    start = [b.node("a"), b.volume_limit("a", 1), b.storage_class("disk")]
    for name in ("one", "two"):
        start += [b.claim(name, "disk"), b.pod(name, claims=[name])]
    assert places(*start) == {"one": "a", "two": None}
    raised = b.steps({"at": "1m", "apply": b.volume_limit("a", 2)})
    assert places(*start, raised) == {"one": "a", "two": "a"}
