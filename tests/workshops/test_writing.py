"""What a trainer meets when writing a lesson."""

import re
from pathlib import Path

import pytest

import scheduler_core as sc
from playground.workshops.lessons import tasks
from playground.workshops.lessons.course import course

FILE = course()["zone-failure"].file


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("  hints:", "  hint:", "hint:", "did you mean hints?"),
        ("answer: 3", "answer: 5", "answer: 5", "from 1 to 4"),
        ("atLeast: 4}", "least: 4}", "least: 4", "did you mean atLeast?"),
        (", atLeast: 4}", "}", "serving:", "needs atLeast or atMost"),
        ("      since: 1m\n", "      until: 2m\n", "until: 2m", "must come with a since"),
        ("{zone: $each}", "{zone: zone-a}", "forEach:", "goes together with $each"),
        ("fail: {zone: $each}", "fial: {zone: $each}", "fial:", "did you mean fail?"),
        ("Deployment/web: [", "Deployment/wbe: [", "wbe", "did you mean Deployment/web?"),
        ("Policy: Honor\n", "Policy: Honour\n", "patches:", "must be one of Honor or Ignore"),
        ("replicas: 6", "replicas: many", "replicas: many", "must be a whole number"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, line, words):
    file = FILE.replace(old, new, 1)
    with pytest.raises(sc.InputError) as raised:
        tasks.sheet(file)
    assert words in str(raised.value)
    assert line in file.split("\n")[raised.value.line - 1]


def test_the_author_hears_of_a_start_that_passes_and_a_solution_that_does_not():
    assert tasks.preview(FILE)["doubts"] == []
    [doubt] = tasks.preview(FILE.replace("atLeast: 6", "atLeast: 4"))["doubts"]
    assert "are all met before anything is changed" in doubt["message"]
    [doubt] = tasks.preview(FILE.replace("Policy: Honor\n", "Policy: Ignore\n"))["doubts"]
    assert 'solution misses "All 6 serve again' in doubt["message"]


def test_markdown_gives_no_script_and_fetches_nothing():
    text = "<img src=x onerror=f()> [a](javascript:f()) ![b](http://example.com/b.png) **bold**"
    html = tasks.sheet(FILE.replace("When a zone goes dark,", text))["text"]
    assert "<strong>bold</strong>" in html
    assert "<img" not in html
    assert 'href="javascript' not in html


def test_the_manuals_lesson_works():
    manual = (Path(__file__).parents[2] / "docs/workshops.md").read_text()
    [file] = re.findall(r"(?s)```yaml\n(.*?)```", manual)
    assert tasks.preview(file)["doubts"] == []
