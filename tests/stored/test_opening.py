"""What an earlier release stored opens whole."""

import json
import lzma
import sqlite3
from contextlib import closing

import pytest
import requests

import scheduler_core as sc
from playground.scenarios.models import FORMAT_VERSION
from playground.workshops.lessons.reading import may_be_lesson
from tests.servers import Server
from tests.stored.make import DATABASE, FOLDER
from tests.workshops.sockets import Member


@pytest.fixture(scope="module", params=range(1, FORMAT_VERSION + 1))
def server(request, tmp_path_factory):
    data, kept = tmp_path_factory.mktemp("data"), FOLDER / f"format-{request.param}"
    (data / DATABASE).write_bytes(lzma.decompress(kept.with_suffix(".sqlite3.xz").read_bytes()))
    with closing(sqlite3.connect(data / DATABASE)) as database, database:
        database.execute("update workshops_room set expires = '2999-01-01 00:00:00'")
        links = database.execute("select id, source from scenarios_sharedscenario").fetchall()
    with Server(data, PLAYGROUND_WORKERS="1") as running:
        running.links, running.keys = dict(links), json.loads(kept.with_suffix(".json").read_text())
        yield running


def test_every_link_opens_with_its_text(server):
    assert server.links.keys() == server.keys["tokens"].keys() != set()
    for id, source in server.links.items():
        assert server.get(f"/s/{id}/raw.yaml") == source
        page = server.get(f"/s/{id}/").partition('id="boot" type="application/json">')[2]
        boot = json.loads(page.partition("</script>")[0])
        assert ("lesson" in boot) == may_be_lesson(source)
        assert not any("unknown" in each.message for each in sc.load(boot["source"]).warnings)


def test_the_room_goes_on_where_it_was(server):
    room = server.keys["room"]
    with (
        closing(Member(server, room["code"])) as presenter,
        closing(Member(server, room["code"])) as participant,
    ):
        presenter.ask("present", secret=room["secret"])
        seat = participant.ask("join", nickname="", token=room["seat"])["seat"]
        assert participant.is_at(4)
        board = presenter.news("board")
        [person] = board["people"]
        assert (person["id"], person["nickname"]) == (seat["id"], "Guest")
        assert all(person["goals"]) and person["goals"]
        assert board["votes"] == {"1": 1}
        assert "Honor" in presenter.ask("attempt", participant=seat["id"])["source"]


def test_a_delete_token_still_deletes(server):
    id, token = next(iter(server.keys["tokens"].items()))
    with requests.Session() as session:
        session.trust_env = False
        route = f"{server.url}/api/v1/scenarios/{id}/"
        assert session.delete(route, headers={"Delete-Token": token}).status_code == 204
    del server.links[id], server.keys["tokens"][id]
