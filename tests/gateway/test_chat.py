"""The chat that VS Code and the browser workspace share, on a bare page of a real server."""

from playwright.sync_api import expect

from tests.support.editor import TIMEOUT_MS
from tests.support.server import serving
from tests.support.upstream import Reply

MOUNT = """async (token) => {
  const { mountChat } = await import("/static/assist/chat.js");
  const { MarkdownIt, structuredPatch } = await import("/static/vendor/workspace.js");
  window.calls = [];
  const noting = (name) => (...values) => void calls.push([name, ...values]);
  mountChat(document.body, {
    MarkdownIt,
    structuredPatch,
    fetch: (path, init) => fetch(`/ai/v1/${path}`, { ...init, headers: { ...init.headers, "x-api-key": token } }),
    context: () => ({ path: "main.py", text: "total = 0 # the file", selection: "total" }),
    files: () => ({ paths: ["main.py"], renames: [] }),
    read: () => "total = 0 # the file",
    replace: noting("replace"),
    show() {},
    record: noting("record"),
    saved: window.saved,
    save: (state) => (window.saved = JSON.parse(JSON.stringify(state))),
  });
}"""


def open_chat(page, candidate):
    page.goto(f"{candidate.server.url}/login")
    page.evaluate(MOUNT, candidate.token)


def ask(page, words, answer):
    page.get_by_label("Your question").fill(words)
    page.keyboard.press("Enter")
    shows(page, answer)


def shows(page, text):
    expect(page.get_by_role("log")).to_contain_text(text, timeout=TIMEOUT_MS)


def finished(page):
    page.get_by_role("button", name="Send").wait_for()


def test_a_chat_with_anthropic_alone_survives_a_reload(page, new_candidate, upstream):
    candidate = new_candidate(allowed_ai_providers=["anthropic"])
    upstream.script("Run it:\n```sh\npython main.py\n```\n```python\nprint('<b>')\n```", "Second.", "Third.")
    open_chat(page, candidate)
    ask(page, "why?", "print('<b>')")
    finished(page)
    request = upstream.requests[-1]
    assert (request.path, request.body["messages"]) == ("/v1/messages", [{"role": "user", "content": "why?"}])
    assert "# the file" in request.body["system"]
    assert "<selection>\ntotal\n" in request.body["system"]

    page.evaluate(MOUNT, candidate.token)
    # Only the second block has one: a shell command is not for the file.
    page.get_by_role("button", name="Replace file").click()
    page.get_by_role("button", name="Replace", exact=True).click()
    (response_id,) = candidate.recorded("ai.response", "response_id")
    assert page.evaluate("calls") == [["replace", "main.py", "print('<b>')\n", response_id]]
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Copy").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == "python main.py\n"

    page.get_by_role("checkbox").uncheck()
    ask(page, "and then?", "Second.")
    finished(page)
    assert len(upstream.requests[-1].body["messages"]) == 3
    assert "# the file" not in upstream.requests[-1].body["system"]
    page.get_by_role("button", name="New chat").click()
    ask(page, "why?", "Third.")
    finished(page)
    assert candidate.recorded("ai.prompt", "prompt_text") == ["why?", "and then?", "why?"]


def test_the_panel_reports_what_a_dying_server_could_not_and_says_when_there_is_no_ai(
    page, new_candidate, upstream, tmp_path
):
    with serving(tmp_path, **upstream.settings("openai")) as server:
        slow = Reply("Half\nof it\n", pause_after="Half")
        upstream.script(slow)
        candidate = new_candidate(server)
        open_chat(page, candidate)
        ask(page, "why?", "Half")
        server.kill()
        slow.resume.set()
        shows(page, "The server cannot be reached")
        ((_, event_type, payload),) = page.evaluate("calls")
        assert (event_type, payload["provider"], payload["response_text"]) == ("ide.ai.response", "openai", "Half\n")
        assert payload["partial"]

        del server.env["WORKPRINT_OPENAI_BASE_URL"], server.env["WORKPRINT_OPENAI_API_KEY"]
        server.start()
        open_chat(page, candidate)
        shows(page, "There is no AI in this session")
        expect(page.get_by_label("Your question")).to_be_hidden()
