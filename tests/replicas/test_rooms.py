import time

import pytest

from tests.replicas.site import LESSON, at_once
from tests.samples import SOFT
from tests.workshops.sockets import RefusedError


def test_a_room_spans_both_processes(site, room):
    room.expect_redis_to_carry_moves()
    with pytest.raises(RefusedError, match="only the presenter steers"):
        room.far.ask("move", view={"step": 0})

    room.presenter.ask("ask")
    room.near.ask("answer", choice=0)
    room.far.ask("answer", choice=2)
    room.presenter.news("board", lambda board: board["votes"] == {"0": 1, "2": 1})
    room.presenter.ask("reveal")
    room.far.news("state", lambda state: state["poll"].get("votes") == {"0": 1, "2": 1})

    room.far.ask("check", source=LESSON.solution, handIn=True)
    room.presenter.news("board", lambda board: board["people"][1]["goals"] == [True] * 4)
    attempt = room.presenter.ask("attempt", participant=room.far.seat["id"])
    assert attempt["source"] == LESSON.solution

    room.presenter.ask("open", source=SOFT)
    room.far.news("text", lambda text: text["source"] == SOFT)
    room.presenter.ask("end")
    room.far.news("ended")
    assert site.postgres.sql("select from workshops_room where code = %s", room.code) == []


def test_a_class_behind_one_address_comes_and_goes_on_both_while_the_presenter_types(site, room):
    """They all want the same rows: the room's, their own, and their address's allowance."""
    room.presenter.ask("ask")

    def take_part(number):
        if number == 0:
            for length in range(30):
                room.presenter.ask("show", source=SOFT + "#" * length)
            return
        token = ""
        for turn in range(4):
            member = room.join("Sam", site.servers[(number + turn) % 2], token=token)
            member.ask("answer", choice=turn)
            member.close()
            token = member.seat["token"]

    at_once(take_part, range(41))
    board = room.presenter.news("board", lambda board: board["votes"] == {"3": 40})
    assert len({each["nickname"] for each in board["people"]}) == len(board["people"]) == 42
    assert "deadlock" not in site.postgres.log.read_text()


def test_a_room_survives_an_idle_minute(site):
    """It is the last test of all, so the minute passes during the others."""
    time.sleep(max(site.idle_since + 61 - time.monotonic(), 0))
    room = site.idle_room
    room.expect_redis_to_carry_moves()
    assert [each["isHere"] for each in room.presenter.news("board")["people"]] == [True, True]
