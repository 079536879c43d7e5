"""Shows that no text costs quadratic time: four times the text should cost four times as much.

Run it with `python -m tests.benchmarks.small_texts`. It prints the ratio for each kind of text.
"""

import time
from contextlib import suppress

import scheduler_core as sc
from scheduler_core.manifests.scrubbing import scrub

SCENARIO = "kind: Scenario\nspec:\n"
POD = "kind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a}]\n"
# Each is repeated alone, in a value, in a comment, and after text that wakes every repair.
PIECES = [
    *" \t\n1a-:#.\"'*&!|<\\,\u3000\xa0“\uff1a\u30fc",
    *("- ", "a ", "a: ", "\n ", "\n#", "\n---", "\n```", "\n1", "1s", "\nPS a", "a.", "a-", "\na:"),
    *("\ncat <<A", "cat <<a ", "\nNAME: a", "\nName: a\nRoles: a", "“a ", "\xa0a", "NAME ", '\\"'),
    *("$ ", "> ", "\nroot@a", "\nWarning: a"),
]
WAKING = "# \xa0 << ``` LABELS\nMANIFEST:\nRoles:\n"


def each(count, pattern):
    return "".join(pattern.replace("@", str(number)) for number in range(count))


def texts(size):
    for piece in PIECES:
        run = piece * (size * 10)
        yield f"{piece!r} alone", f"{WAKING}{run}x!"
        yield f"{piece!r} in a value", f"{SCENARIO}  until: 1{run}!  # \xa0"
        yield f"{piece!r} in brackets", f"{POD}  nodeSelector: {{a: [a{run}!]}}  # \xa0"
    pod = "---\n" + POD.replace("name: a}\n", "name: pod-@}\n")
    steps = f"{SCENARIO}  steps:\n"
    restart = "  - {at: 1, restart: {workload: Deployment/missing-@}}\n"
    owned = pod.replace("-@}", "-@, ownerReferences: [{kind: Deployment, name: misspelt-@}]}")
    yield "misspelt targets", steps + each(size, restart) + each(size, owned)
    yield "unknown ships", steps + each(size, "  - {at: 1, fail: {ship: shp-@}}\n")
    yield "unknown types", steps + each(size, "  - {at: 1, addNodes: {instanceType: m@.large}}\n")
    yield "unknown fields", POD + each(size, "  field@: 1\n")
    yield "unknown kinds", each(size, "---\nkind: Thing@\n")
    yield "comments", POD + each(size, "  # note @\n")
    yield "merges", POD + "  x: &a {a: 1}\n  y:\n" + each(size, "    <<: *a\n")
    taint = "  - {key: k@, effect: NoSchedule}\n"
    yield "taints", "kind: Node\nmetadata: {name: a}\nspec:\n  taints:\n" + each(size * 4, taint)
    yield "priority classes", each(size, pod + "  priorityClassName: class-@\n")


def cost(text):
    start = time.process_time()
    with suppress(sc.InputError):
        sc.load(text)
        scrub(text)
    return time.process_time() - start


if __name__ == "__main__":
    for (name, small), (_, large) in zip(texts(250), texts(1000), strict=True):
        before, after = cost(small), cost(large)
        if after > 0.05:
            print(
                f"{after / before:5.1f} times, {after:.2f} s for {len(large):,} characters: {name}"
            )
