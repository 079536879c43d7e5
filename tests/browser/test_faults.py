"""What fails every browser test is really noticed."""

MISBEHAVE = """async () => {
    console.error('a complaint');
    document.head.append(Object.assign(document.createElement('style'), {textContent: 'a {}'}));
    setTimeout(() => { throw new Error('a slip'); });
    await fetch('/static/missing.js');
}"""


def test_console_errors_script_errors_missing_files_and_policy_breaches_are_faults(
    new_visitor, server
):
    visitor = new_visitor()
    visitor.page.goto(f"{server.url}/r/")
    assert visitor.faults == []
    with visitor.page.expect_console_message(lambda message: "404" in message.text):
        visitor.page.evaluate(MISBEHAVE)
    for words in "a complaint", "Content Security Policy", "a slip", "missing.js":
        assert words in " ".join(visitor.faults)
    visitor.faults.clear()
