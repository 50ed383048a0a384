"""The workspace's editor and the reviewer's code view know each task language."""

from playwright.sync_api import expect

from tests.support.hiring import TASK, invite
from tests.support.workspace import Candidate, assert_sound
from workprint.tasks.reading import task_languages

# By language: a file, its text, a keyword in that, and one level of indentation.
SAMPLES = {
    "python": ("a.py", "def one():", "def", "    "),
    "javascript": ("a.mjs", "function one() {", "function", "  "),
    "typescript": ("a.tsx", "interface One {", "interface", "  "),
    "go": ("a.go", "func one() {", "func", "\t"),
    "java": ("A.java", "class One {", "class", "    "),
    "rust": ("a.rs", "fn one() {", "fn", "    "),
    "cpp": ("a.cpp", "namespace one {", "namespace", "    "),
    "sql": ("a.sql", "SELECT 1", "SELECT", "    "),
}
EVERY_LANGUAGE = TASK | {f"starter/{path}": text for path, text, _, _ in SAMPLES.values()}


def test_each_language_is_highlighted_and_indented_and_the_work_still_replays(site, page, admin):
    assert set(SAMPLES) == set(task_languages())
    candidate = Candidate(page).starts(invite(site, task=EVERY_LANGUAGE))
    for path, _, keyword, _ in SAMPLES.values():
        candidate.press(path)
        expect(candidate.code.locator(".tok-keyword")).to_have_text(keyword)
        candidate.goes_to_the_end()
        candidate.keys.press("Enter")
        if path.endswith(".sql"):
            # SQL has no block that a new line would be inside.
            candidate.keys.press("Tab")
        candidate.keys.type("x")
    candidate.submits()
    assert_sound(candidate.is_done(site))
    files = candidate.files(site)
    assert [files[path] for path, *_ in SAMPLES.values()] == [
        f"{text}\n{indent}x" for _, text, _, indent in SAMPLES.values()
    ]

    admin.goto(f"/sessions/{candidate.session_id}")
    for path, _, keyword, _ in SAMPLES.values():
        admin.get_by_role("button", name=path).first.click()
        expect(admin.locator("#code .tok-keyword")).to_have_text(keyword)


def test_a_grammar_is_fetched_only_when_needed_and_a_file_is_editable_without_it(site, page):
    candidate = Candidate(page).starts(invite(site, task=EVERY_LANGUAGE))
    page.route("**/static/vendor/*", lambda route: route.abort())
    with page.expect_event("requestfailed"):
        candidate.press("a.rs")
    candidate.goes_to_the_end()
    candidate.keys.type(" let")
    expect(candidate.code).to_have_text("fn one() { let")
    assert candidate.errors == []
