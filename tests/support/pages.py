"""Looking at the console's pages in a real browser."""

import random
import uuid
from contextlib import contextmanager
from pathlib import Path

import msgspec
from sqlalchemy import insert, select

from workprint.analysis.facts import SessionFacts
from workprint.analysis.replay.playback import text_at
from workprint.evaluation.conversion import trace_record
from workprint.evaluation.datasets import DataSets
from workprint.sessions.results import load_record
from workprint.store.tables.sessions import results, sessions, tallies

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
NAVIGATING = {"Accept": "text/html"}

# Follows a link to a moment, waits for the frame that shows it, and reads the editor.
_SEEK = """async (hash) => {
  const { EditorView } = await import("/static/vendor/viewer.js");
  const { shading } = await import("/static/js/session/shading.js");
  const { ORIGINS } = await import("/static/js/session/replay-state.js");
  const link = Object.assign(document.createElement("a"), { href: hash });
  document.getElementById("player").append(link);
  const started = performance.now();
  link.click();
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  const ms = performance.now() - started;
  link.remove();
  const { state } = EditorView.findFromDOM(document.getElementById("code").shadowRoot.querySelector(".cm-editor"));
  const letters = ORIGINS.map((origin) => origin[1]);
  return {
    ms,
    files: document.querySelectorAll("#files button").length,
    text: state.doc.toString(),
    origins: Array.from(state.field(shading).origins, (origin) => letters[origin]).join(""),
  };
}"""


@contextmanager
def signed_in(chromium, server, name="admin", role="admin", **options):
    """A page of its own, which must raise no error and break no policy."""
    context = chromium.new_context(**{"base_url": server.url, "viewport": {"width": 1440, "height": 900}} | options)
    context.set_default_timeout(60_000)
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    try:
        page.goto(server.login_url(name, role))
        yield page
    finally:
        context.close()
    assert problems == []


def assert_accessible(page):
    """axe-core finds nothing of any severity, and the page does not scroll sideways."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8"))
    found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']}).then((run) => run.violations)")
    assert [(one["id"], one["nodes"][0]["html"][:200], one["nodes"][0]["failureSummary"]) for one in found] == []
    assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0, page.url


def compare_with_server(page, server, session_id, moments, seed=0):
    """Seeks to random moments, checks every file's text and origins, and gives each seek's milliseconds."""
    facts = SessionFacts.of(load_record(server.installation, session_id))
    chance, times = random.Random(seed), []
    # Drawn from the events, since most of a long recording is one pause.
    for ms in [round(chance.choice(facts.timeline.ms)) for _ in range(moments)]:
        files = text_at(facts.timeline, facts.replay, ms)
        for path, expected in files.items():
            shown = page.evaluate(_SEEK, f"#t={ms}&file={path}")
            assert (shown["text"], shown["files"]) == (expected.text, len(files)), (ms, path)
            assert shown["origins"] == "".join(span.origin[1] * (span.end - span.start) for span in expected.spans)
            times.append(shown["ms"])
    return times


def add_largest_trace(server, folder):
    trace = max(DataSets(folder).traces, key=lambda trace: len(trace.txns))
    session_id = server.new_session("manifest-python-cli-web")["id"]
    events = msgspec.to_builtins(trace_record(trace).events)
    for start in range(0, len(events), 5000):
        batch = [{**event, "session_id": session_id, "artifact_ref": "file:main.rs"} for event in events[start:][:5000]]
        server.admin.post("/api/events", json={"events": batch}).raise_for_status()
    server.admin.post(f"/api/sessions/{session_id}/score").raise_for_status()
    return session_id


def add_copies(server, session_id, names, **changes):
    """Copies of a scored session's rows, without its events, which no list reads."""
    with server.installation.db.write() as connection:
        ids = [str(uuid.uuid4()) for _ in names]
        row = connection.execute(select(sessions).where(sessions.c.id == session_id)).one()._asdict() | changes
        copies = [row | {"id": new, "candidate_id": name} for new, name in zip(ids, names, strict=True)]
        connection.execute(insert(sessions), copies)
        for table in (tallies, results):
            row = connection.execute(select(table).where(table.c.session_id == session_id)).first()._asdict()
            connection.execute(insert(table), [row | {"session_id": new} for new in ids])
    return ids
