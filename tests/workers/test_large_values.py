import pickle
from functools import partial

import pytest

from playground.workers import large_values
from playground.workers.large_values import SentValues


def sending(sent, *values):
    """What the worker's task is given, and how many bytes go through the pipe."""
    message = pickle.dumps(sent.packed(partial(tuple, values)))
    return pickle.loads(message)(), len(message)


def test_a_value_is_sent_again_only_after_later_ones_have_taken_its_room(monkeypatch):
    monkeypatch.setattr(large_values, "_MOST_KEPT", 2_500_000)
    sent, (one, two, three) = SentValues(), ("a" * 10**6, b"b" * 10**6, "c" * 10**6)
    too_large = "d" * 3 * 10**6
    for values, megabytes in [
        ((one, two, "small"), 2),
        ((two, one), 0),
        ((three, one), 1),
        ((one, two), 1),
        ((too_large, one, two, three), 4),
        ((too_large, one), 3),
    ]:
        given, size = sending(sent, *values)
        assert (given, size // 10**6) == (values, megabytes)
        assert sum(map(len, large_values._received.values())) <= 2_500_000


LONG = "".join(f"line {number}\n" for number in range(100_000))
EDITS = {
    "start": "# 🚀\n" + LONG,
    "middle": LONG.replace("line 50000\n", "other\n"),
    "end": LONG + "line 99999\n",
    "cut": LONG[:400_000],
}


@pytest.mark.parametrize("name", EDITS)
def test_of_an_edited_text_only_the_change_is_sent(name, monkeypatch):
    monkeypatch.setattr(large_values, "_MOST_KEPT", 1_500_000)  # the old text goes as the new comes
    sent = SentValues()
    sending(sent, LONG)
    for text in (EDITS[name], EDITS[name] + "more\n"):
        given, size = sending(sent, text)
        assert given == (text,)
        assert size < 50_000
