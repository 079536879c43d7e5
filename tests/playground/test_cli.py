import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import scheduler_core as sc
from playground.cli import main
from tests.samples import HARD, SOFT, THREE_TIERS

SETTINGS, WEB = SOFT.split("---\n")
TOO_BIG = """\
apiVersion: v1
kind: Pod
metadata: {name: big}
spec:
  containers:
    - name: main
      resources:
        requests: {cpu: 5}
"""


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin=None, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)

    return invoke


def test_run_as_json_gives_what_the_library_gives(cli):
    result = cli("run", "a", "--seed", "3", "-o", "json", a=THREE_TIERS)
    assert json.loads(result.stdout) == sc.simulate(sc.load(THREE_TIERS), seed=3).to_dict()


def test_run_joins_files_and_standard_input_into_a_table(cli):
    result = cli("run", "nodes", "-", nodes=SETTINGS, stdin=f"```yaml\n{WEB}```")
    assert result.exit_code == 0
    assert "default Deployment/web 6 Running 6 zone-a 2, zone-b 2, zone-c 2" in " ".join(
        result.stdout.split()
    )


def test_bad_input_names_its_file_and_line_and_exits_2(cli):
    result = cli("run", "a", "b", a=SETTINGS, b=WEB.replace("replicas: 6", "replicas: -6"))
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("b:6: error: Deployment web: spec.replicas must be")


def test_a_missing_file_exits_2(cli):
    assert cli("run", "nowhere").exit_code == 2


@pytest.mark.parametrize(("ready", "status"), [(4, 0), (5, 1)])
def test_an_expectation_decides_the_exit_status(cli, ready, status):
    steps = (
        "  steps:\n    - {at: 1m, fail: {zone: zone-a}}\n"
        f"    - {{at: 10m, expect: {{workload: Deployment/web, ready: {ready}}}}}\n---\n"
    )
    result = cli("run", "a", a=HARD.replace("---\n", steps))
    assert result.exit_code == status
    assert ("a:15: failed: Deployment/web has 4 pods serving" in result.stderr) == bool(status)


def test_explain_gives_the_arithmetic_and_the_line_of_the_rule(cli):
    result = cli("explain", "a", "b", "--pod", "default/big", a=SETTINGS, b=TOO_BIG)
    row = (
        "worker-zone-a-1 NodeResourcesFit the pod asks for 5 cpu, and 4 of the node's 4 is free b:8"
    )
    assert row in " ".join(result.stdout.split())
    assert "FailedScheduling: 0/6 nodes are available: 6 Insufficient cpu." in result.stdout


def test_explain_scores_a_workloads_next_pod(cli):
    table = cli("explain", "a", "--pod", "web", a=SOFT).stdout
    answer = json.loads(cli("explain", "a", "--pod", "web", "-o", "json").stdout)
    assert answer == sc.explain(sc.load(SOFT), "default/web").to_dict()
    assert table.count(str(answer["nodes"]["worker-zone-a-1"]["total"])) == 6


def test_explain_suggests_the_pod_that_was_meant(cli):
    result = cli("explain", "a", "--pod", "default/bog", a=TOO_BIG)
    assert (result.exit_code, "did you mean default/big?" in result.stderr) == (2, True)


def test_the_text_cannot_steer_the_terminal(cli):
    source = SOFT.replace(
        "      containers:", '      schedulerName: "\\e[2J[red]x"\n      containers:'
    )
    result = cli("run", "a", a=source)
    assert "\\x1b[2J[red]x" in result.stdout
    assert "\x1b" not in result.output


def test_run_does_not_import_django():
    code = "import sys, playground.cli; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
