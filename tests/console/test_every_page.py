"""What must hold on every page: it is accessible, markup stays text, and the name switch hides the name."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import assert_accessible, signed_in

expect.set_options(timeout=60_000)

MARKUP = "</script></template></textarea>\"'><img src=x onerror=alert(1)><b id=injected>{{ 7 * 7 }}"


def unfold(page):
    page.evaluate("document.querySelectorAll('details:not(.menu)').forEach((fold) => (fold.open = true))")


@pytest.fixture(scope="module")
def sessions(site, stories):
    def story(session):
        stories.pastes_from_nowhere(session)
        stories.corrects_an_answer(session)

    site.user("colleague")
    running, abandoned = site.new_session()["id"], site.new_session()["id"]
    site.admin.post(f"/api/sessions/{abandoned}/status", json={"status": "invalid"})
    scored = site.scored(story)
    site.admin.post(f"/api/sessions/{scored}/decision", json={"decision": "reject", "note": "No"})
    site.admin.post(f"/sessions/{scored}/notes", data={"ms": 1000, "text": "Here"})
    return scored, running, abandoned


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_each_page_is_accessible(chromium, site, sessions, scheme, width, tmp_path):
    scored, running, abandoned = sessions
    (tmp_path / "report.html").write_bytes(site.admin.get(f"/sessions/{scored}/report").content)
    with signed_in(chromium, site, color_scheme=scheme, viewport={"width": width, "height": 900}) as page:
        for address in (
            *("/sessions?view=all", "/sessions?search=nobody", f"/sessions/{running}", "/sessions/gone"),
            f"/compare?session={scored}&session={abandoned}",
            *("/admin", "/admin/manifests", "/admin/manifests/edit", "/admin/users", f"/admin/audit?subject={scored}"),
            *("/account", "/login", (tmp_path / "report.html").as_uri(), f"/sessions/{scored}"),
        ):
            page.goto(address)
            unfold(page)
            assert_accessible(page)
        page.goto(f"/sessions/{scored}#file=main.py&line=23")
        expect(page.locator("#evidence .prompt")).to_be_visible()
        assert_accessible(page)


def test_markup_from_anyone_shows_as_text(site, admin, tmp_path):
    def story(session):
        code = f"print('''{MARKUP}''', 'and enough besides to be scored')\n"
        session.asks(MARKUP, f"{MARKUP}\n\n![x](/x) [y](javascript:alert(1))\n```\n{code}```", model=MARKUP)
        session.pastes(code).runs(f"python {MARKUP}", 1, MARKUP).visits(f"https://example.com/{MARKUP}")

    path = MARKUP.replace("/", "") + ".py"
    session_id = site.scored(story, ("desktop", "ide", "browser"), {path: ""}, candidate_id=MARKUP)
    site.admin.post(f"/sessions/{session_id}/notes", data={"ms": 0, "text": MARKUP}).raise_for_status()
    site.admin.post(f"/api/sessions/{session_id}/decision", json={"decision": "reject", "note": MARKUP})
    (tmp_path / "report.html").write_bytes(site.admin.get(f"/sessions/{session_id}/report").content)

    def assert_text_only():
        expect(admin.locator("main")).to_contain_text(MARKUP)
        assert admin.locator("#injected, img, [href^=javascript]").count() == 0

    answer = admin.goto(f"/sessions/{session_id}")
    policy = answer.headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self'; style-src 'self';" in policy
    for place in ("h1", "#conversation .prompt", "#conversation .response", "#commands pre", ".cm-content", "#pinned"):
        expect(admin.locator(place)).to_contain_text(MARKUP)
    expect(admin.locator("#files")).to_have_text(path)
    admin.locator(".cm-line").first.click()
    expect(admin.locator("#evidence .prompt")).to_contain_text(MARKUP)
    assert_text_only()
    admin.locator(".sentences a").first.click()
    assert_text_only()

    other = site.new_session()["id"]
    for address in ("/sessions?view=all", f"/compare?session={session_id}&session={other}"):
        admin.goto(address)
        assert_text_only()
    fetched = []
    admin.on("request", lambda request: fetched.append(request.url))
    admin.goto((tmp_path / "report.html").as_uri())
    assert_text_only()
    assert fetched == [admin.url]
    expect(admin.locator(".card").first).to_have_css("border-top-style", "solid")


def test_the_switch_hides_the_name_wherever_the_record_quotes_it(site, admin):
    def story(session):
        session.types("# by Zoë Quillon\ndef area(width, height):\n    return max(width * height, 0)\n")
        session.asks("hi, quillon here", "Hello Zoë").runs("python quillon_area.py", 1, "/home/zoë/work: error")

    session_id = site.scored(story, files={"quillon_area.py": ""}, candidate_id="Zoë Quillon")
    running = site.new_session(candidate_id="Zoë Quillon")["id"]
    site.admin.post(f"/sessions/{session_id}/notes", data={"ms": 0, "text": "Zoë is quick"})
    site.admin.post(f"/api/sessions/{session_id}/decision", json={"decision": "approve", "note": "Quillon did well"})

    def names_shown():
        html = admin.evaluate("""() => {
          return document.documentElement.outerHTML + document.getElementById("code")?.shadowRoot.innerHTML;
        }""")
        return [name for name in ("zoë", "quillon") if name in html.lower()]

    admin.goto("/sessions?view=all&search=Quillon")
    assert names_shown() == ["zoë", "quillon"]
    admin.get_by_role("switch", name="Hide names").click()
    expect(admin.get_by_role("switch", checked=True)).to_be_visible()
    assert names_shown() == []

    for address in ("/admin", f"/sessions/{running}", f"/compare?session={session_id}&session={running}"):
        admin.goto(address)
        assert names_shown() == [], address
    admin.goto(f"/sessions/{session_id}")
    admin.locator(".cm-line", has_text="# by •••").click()
    expect(admin.locator("#evidence .line")).to_contain_text("# by •••")
    assert names_shown() == []
    for download in (f"/sessions/{session_id}/report", "/sessions.csv"):
        text = admin.request.get(download).text().lower()
        assert (f"candidate {session_id[-6:]}" in text, "quillon" in text, "zoë" in text) == (True, False, False)
