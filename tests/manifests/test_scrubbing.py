import json

import pytest

import scheduler_core as sc
from scheduler_core.manifests.scrubbing import refuse_secrets, scrub
from tests.simulation.builders import at, deployment, restart, source

POD = """\
kind: Pod  # mine
metadata:
  name: wéb😀
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"env": "hunter2"}

spec:
  containers:
    - name: main
      env:
        - {name: A, value: hunter2}
        - name: B
          value: >-
            swordfish
        - {name: C, value: 'hunter2'}  # again
        - {name: D, valueFrom: {secretKeyRef: {name: db, key: url}}}
        - {name: E, value: ""}
""".replace("name: wéb😀", "name: web  # wéb😀")


def test_only_the_secrets_change():
    scrubbed = scrub(POD)
    assert scrubbed.text == (
        POD.replace('|\n      {"env": "hunter2"}', '""')
        .replace("'hunter2'", '"scrubbed-1"')
        .replace("hunter2", '"scrubbed-1"')
        .replace(">-\n            swordfish", '"scrubbed-2"')
    )
    assert scrubbed.summary == ["1 last-applied annotation", "3 env values (A, B, C)"]
    assert scrub(scrubbed.text) == (scrubbed.text, [])


def test_a_new_value_does_not_take_an_old_placeholder():
    again = scrub(scrub(POD).text.replace('value: ""', "value: new"))
    assert '{name: E, value: "scrubbed-3"}' in again.text


@pytest.mark.parametrize(
    "text",
    [
        "kind: Secret\ndata: {password: hunter2}",
        "kind: secret\nstringData:\n  password: |\n    hunter2\n",
        "kind: Secret\ndata: {password: hunter2, password: ''}",
        "kind: Secret\ndata: hunter2",
        "kind: SecretList\nitems: [{data: {password: hunter2}}]",
        '{"kind": "List", "items": [{"data": {"password": "hunter2"}, "kind": "Secret"}]}',
        '{"kind": "\\u0053ecret", "data": {"password": "hunter2"}}',
        "x: &all {password: hunter2}\nkind: Secret\ndata: *all",
        "x: &all {data: {password: &one hunter2}}\ny: *one\nkind: Secret\n<<: *all",
        "kind: Scenario\nspec: {steps: [{at: 1, apply: [{kind: Secret, data: {a: hunter2}}]}]}",
        "```yaml\r\nkind: Secret\r\ndata: {password: hunter2}\r\n```",
    ],
)
def test_secret_data_is_found_however_it_is_written(text):
    with pytest.raises(sc.InputError, match="Secret data"):
        refuse_secrets(text)
    clean = scrub(text).text
    assert "hunter2" not in clean
    refuse_secrets(clean)
    sc.load(clean)


def test_a_value_that_is_also_a_label_stays():
    text = POD.replace("  name: web", "  labels: {app: &app shop}\n  name: web")
    text = text.replace('value: ""', "value: *app")
    assert "&app shop" in scrub(text).text


def test_a_scrubbed_run_is_the_same_run_with_the_same_names():
    def web(password):
        made = deployment("web", 5)
        made["spec"]["template"]["spec"]["containers"][0]["env"] = [
            {"name": "PASSWORD", "value": password}
        ]
        return made

    steps = [at(60, apply=[web("old")]), at(120, apply=[web("new")]), restart(300)]
    text = source(web("old"), steps=steps)
    clean = scrub(text).text
    before, after = (sc.simulate(sc.load(each)).to_dict() for each in (text, clean))
    assert json.dumps("old") not in clean
    assert before == after
    rolled = [each["time"] for each in after["events"] if each["reason"].startswith("NewReplica")]
    assert [120 < rolled[0] < 300 < rolled[1], len(rolled)] == [True, 2]
