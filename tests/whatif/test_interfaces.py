"""The report on the command line, in the API and on the page's socket."""

import json

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import scheduler_core as sc
from playground.cli import main
from playground.guard.errors import WorkerDiedError
from playground.workers import pool
from scheduler_core.whatif import jobs
from scheduler_core.whatif.report import Report
from scheduler_core.whatif.selection import Topic
from tests.samples import HARD, SOFT
from tests.simulation import builders as b
from tests.sockets import Socket
from tests.whatif.reports import as_yaml

QUICKLY = ("--seeds", "0", "--fixes", "0")
LONE = as_yaml(b.source(b.deployment()))


def check(*arguments, stdin):
    return CliRunner().invoke(main, ["check", *map(str, arguments)], stdin, catch_exceptions=False)


def test_a_chart_is_piped_in_beside_a_file_of_nodes(tmp_path):
    nodes, chart = LONE.split("---\n")
    (tmp_path / "nodes.yaml").write_text(nodes)
    done = check(tmp_path / "nodes.yaml", "-", stdin=f"---\n# Source: web.yaml\n{chart}")
    line = f"---\n# Source: web.yaml\n{chart}".splitlines().index("spec:") + 1
    assert done.exit_code == 1
    assert done.stdout.startswith("Not safe: when zone-")
    assert "+ replicas: 2" in done.stdout
    assert any(f"web (<stdin>:{n})" in done.stdout for n in range(line, line + 20))
    assert done.stderr.startswith("Trying the failures...")


@pytest.mark.parametrize(
    ("text", "level", "status"),
    [(HARD, "outage", 0), (HARD, "degraded", 1), (LONE, "never", 0), ("a: [", "never", 2)],
    ids=["degraded-passes", "degraded-fails", "never", "bad-input"],
)
def test_the_level_chooses_what_fails(text, level, status):
    assert check("-", "--fail-on", level, *QUICKLY, stdin=text).exit_code == status


@pytest.mark.django_db
def test_the_command_the_library_and_the_api_agree(client):
    text = b.source(b.deployment("web", 2, b.anti_affinity()), zones="ab")
    wanted = sc.check(sc.load(text), seed=5).to_dict()
    assert wanted["findings"][0]["fixes"]
    assert json.loads(check("-", "-o", "json", "--seed", "5", stdin=text).stdout) == wanted
    reply = client.post("/api/v1/check/", {"source": text, "seed": 5}, "application/json")
    assert reply.json() == wanted


def test_users_text_stays_text_in_markdown_and_in_the_terminal():
    odd = "<img src=x>|[a](http://a)@all`\x1b[31m"
    pod = {"schedulerName": odd, "image": f"```\n{odd}"}
    text = b.source(b.deployment(pod=pod), b.deployment("api", pod={"image": "```"}))
    markdown = check("-", "-o", "markdown", "--seeds", "0", stdin=text).stdout
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html and "<a " not in html
    assert html.count("<details>") == html.count("</details>") > 0
    table = check("-", *QUICKLY, stdin=text)
    assert "\x1b" not in markdown + table.stdout + table.stderr


@pytest.mark.django_db
async def test_the_page_gets_no_verdict_before_all_has_been_tried():
    async with Socket("/_/whatif/") as socket:
        await socket.ask(type="check", id=1, source=SOFT)
        replies = await socket.replies_until("done")
    first, *_, last = [r["parts"]["answer"] for r in replies if r["type"] == "report"]
    assert "No verdict yet" in first and "Yes" not in first
    assert "Safe: every workload" in last


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("error", "ending"), [(WorkerDiedError, "errors"), (pool.too_slow, "done")]
)
async def test_a_report_that_stops_after_its_verdict_says_so(monkeypatch, error, ending):
    submit = pool.submit

    async def failing(task, *args, **options):
        if getattr(task, "func", None) is jobs.zone_headroom:
            raise error()
        return await submit(task, *args, **options)

    monkeypatch.setattr(pool, "submit", failing)
    async with Socket("/_/whatif/") as socket:
        await socket.ask(type="check", id=1, source=SOFT)
        *_, report, last = await socket.replies_until("done")
    assert "Safe: every workload" in report["parts"]["answer"]
    assert last["type"] == ending
    assert last.get("retry") or "headroom may be missing" in last["missing"]


def test_a_report_has_not_passed_before_its_matrix_is_whole():
    question = jobs.Question(SOFT)
    report = Report(jobs.plan(question))
    *most, last = report.plan.trials
    report.add_rows(jobs.rows(question, most))
    assert not report.to_dict()["passed"]
    report.add_rows(jobs.rows(question, [last]))
    assert report.to_dict()["passed"]


@pytest.mark.django_db
async def test_the_socket_says_when_a_report_is_gone():
    async with Socket("/_/whatif/") as socket:
        await socket.ask(type="seek", id=2, report=1, finding=0)
        assert "that report is gone" in (await socket.reply())["errors"][0]["message"]


def test_a_question_is_answered_once_its_own_failures_are_tried_unless_seeds_are_to_come():
    question = jobs.Question(SOFT)
    plan = jobs.plan(question)
    zones = [each for each in plan.trials if each.topic is Topic.ZONES]

    def answers_after(trials, seeds):
        report = Report(plan._replace(effort=plan.effort._replace(seeds=seeds)))
        report.add_rows(jobs.rows(question, trials))
        return [each["answer"] for each in report.to_dict()["questions"]]

    unknown = "Not known yet"
    assert answers_after(zones, seeds=0) == ["Yes", unknown, unknown, unknown]
    assert answers_after(zones[1:], seeds=0) == answers_after(zones, seeds=5) == [unknown] * 4
