"""A dump is read item by item, and its repeated parts once. Neither may change what is read."""

import json
import pickle

import pytest

import scheduler_core as sc
from scheduler_core.manifests.slimming import slim
from scheduler_core.manifests.tidy import tidy
from tests.scheduler.builders import node, pod, steps, text_of


def dump(*items):
    return json.dumps({"apiVersion": "v1", "items": items, "kind": "List"}, indent=4) + "\n"


def objects(text):
    return [each.object for each in sc.load(text).entries]


def faults(text, read=sc.load):
    with pytest.raises(sc.InputError) as raised:
        read(text)
    return [(each.line, each.message) for each in raised.value.problems]


def lines_with(part, text):
    return [number for number, line in enumerate(text.split("\n"), start=1) if part in line]


def test_a_list_gives_what_its_items_give():
    items = node("a"), pod("one", on="a"), pod("two", "1.5", on="a")
    assert objects(dump(*items)) == objects(text_of(*items))


@pytest.mark.parametrize("read", [sc.load, slim])
def test_a_number_of_thousands_of_digits_is_read_as_in_any_other_document(read):
    def outcome(text):
        try:
            return bool(read(text.replace("777", "7" * 5000)))
        except sc.InputError as error:
            return [each.message for each in error.problems]

    long = pod("one", priority=777)
    assert outcome(dump(node("a"), long)) == outcome(json.dumps([node("a"), long]))


def test_each_copy_of_a_faulty_part_is_reported_at_its_own_line():
    for toleration in ({"key": "a", "efect": "NoSchedule"}, {"key": "a", "effect": "NoSchedul"}):
        text = dump(*(pod(name, tolerations=[toleration]) for name in ("one", "two")))
        assert [line for line, _ in faults(text)] == lines_with("NoSchedul", text)


def test_a_part_that_was_read_before_does_not_excuse_one_that_only_compares_equal():
    def tolerating(seconds):
        toleration = {"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds}
        return dump(pod("one", tolerations=[toleration]))

    assert objects(tolerating(1))[0].spec.tolerations[0].toleration_seconds == 1
    assert "must be a whole number, not true" in faults(tolerating(True))[0][1]


def test_what_follows_a_dump_is_still_repaired():
    clean = (
        dump(*map(node, "abcdefgh")) + "---\n" + text_of(steps({"at": 1, "fail": {"node": "a"}}))
    )
    untidy = clean + "$ kubectl get pods\n"
    assert sc.load(untidy).steps == sc.load(clean).steps != ()
    assert sc.load(untidy).warnings[0].line == clean.count("\n") + 1


@pytest.mark.parametrize(
    "line",
    [
        *("me@box:~$ ", "$", "(base) me@box:~/my work$ ", "me@mac ~ % ", "[root@box ~]# "),
        *("PS C:\\Users\\me> ", "\u279c  ~ ", "\u279c  ~ kubectl get all -o json", "\u276f "),
        "Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice",
        "E0105 09:00:00.000000 1 memcache.go:287] couldn't get resource list for metrics.k8s.io",
    ],
)
def test_what_a_terminal_shows_around_a_dump_is_left_out(line):
    clean = dump(*map(node, "abcdefgh"))
    for untidy in (f"{line}\n{clean}", clean + line, f"{clean}{line}\n{line}\n"):
        assert objects(untidy) == objects(clean)
        assert slim(untidy) == slim(clean)


def test_a_value_that_ends_like_a_prompt_stays():
    text = "kind: PriorityClass\nmetadata: {name: a}\nvalue: 1\ndescription: it costs 5$\n"
    assert tidy(text) == (text, [])


@pytest.mark.parametrize("read", [sc.load, slim])
def test_an_error_from_kubectl_beside_a_dump_is_named(read):
    error, clean = 'Error from server (NotFound): nodes "x" not found\n', dump(node("a"))
    for text in (error + clean, clean + error):
        ((line, message),) = faults(text, read)
        assert [line] == lines_with("Error from", text)
        assert "objects may be missing" in message


@pytest.mark.parametrize("read", [sc.load, slim])
def test_a_dump_that_is_cut_anywhere_says_so(read):
    whole = dump(node("a"), pod("one", on="a", hostNetwork=True)).rstrip()
    for end in range(1, len(whole)):
        ((line, message),) = faults(whole[:end] + "\n", read)
        assert (line, "cut off" in message) == (whole[:end].rstrip().count("\n") + 1, True)


def test_a_text_with_nothing_to_run_is_told_why():
    hook = pod("one")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "test"}
    assert "only a hook for test" in faults(dump(hook))[0][1]
    assert "the list has no items" in faults(dump())[0][1]
    assert "the text is empty" in faults("# a comment\n")[0][1]


def test_a_kept_hash_does_not_go_to_another_process():
    [spec] = (each.spec for each in objects(dump(pod("one"))) if each.ref.kind == "Pod")
    before = pickle.dumps(spec)
    assert hash(spec) == hash(pickle.loads(before))
    assert pickle.dumps(spec) == before
