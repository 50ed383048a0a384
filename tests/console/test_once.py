import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import select, update

from tests.support.hiring import TASK, receiving, zipped
from tests.support.pages import NAVIGATING
from tests.support.server import serving
from workprint.accounts.sent_forms import drop_expired_forms
from workprint.store.schema import now
from workprint.store.tables.forms import sent_forms


def browser_of(server):
    client = server.client()
    client.headers.update(NAVIGATING | {"Sec-Fetch-Site": "same-origin"})
    client.follow_redirects = True
    client.get(server.login_url())
    return client


def form_on(browser, page, action, **fields):
    found = re.search(
        rf'action="{action}"[^>]*>\s*(?:<span[^>]*>)?<input[^>]*name="form_key" value="(\w+)"', browser.get(page).text
    )
    return {"form_key": found[1], **fields}


def token_on(answer):
    return re.search(r"wp_[\w-]+", answer.raise_for_status().text)[0]


@pytest.fixture
def browser(server):
    return browser_of(server)


@pytest.mark.slow
def test_a_form_sent_at_once_to_two_nodes_makes_one_token_and_each_answer_shows_it(server, browser, tmp_path):
    label = uuid.uuid4().hex
    form = form_on(browser, "/account", "/account/tokens", label=label)
    with (
        serving(tmp_path, server.settings.database_url, data=server.settings.data) as other,
        ThreadPoolExecutor(8) as pool,
    ):
        answers = list(
            pool.map(lambda node: browser.post(f"{node.url}/account/tokens", data=form), [server, other] * 4)
        )

    [token] = {token_on(answer) for answer in answers}
    assert server.client(token).get("/api/sessions").status_code == 200
    assert browser.get("/account").text.count(f'<th scope="row">{label}') == 1


def test_the_answer_is_kept_encrypted_for_an_hour_and_for_its_sender_alone(server, browser):
    answer = browser.post("/account/tokens", data=form_on(browser, "/account", "/account/tokens", label="kept"))
    token = token_on(answer)

    assert token_on(browser.get(answer.url)) == token
    assert browser_of(server).get(answer.url).status_code == 404
    assert "Switch off Hide names" in browser.post("/names", data={"names": "hidden", "next": answer.url.path}).text
    with server.installation.db.write() as connection:
        assert "wp_" + token[3:12] not in str(connection.execute(select(sent_forms)).all())
        connection.execute(update(sent_forms).values(sent_at=now() - timedelta(minutes=61)))
        drop_expired_forms(connection)
    assert "kept for an hour" in browser.get(answer.url).text


def test_a_changed_form_is_a_new_one_and_a_refused_form_can_be_sent_again(browser):
    form = form_on(browser, "/account", "/account/tokens")
    first, second = (token_on(browser.post("/account/tokens", data=form | {"label": label})) for label in "ab")

    assert first != second
    assert [browser.post("/account/tokens", data=form | {"label": ""}).status_code for _ in range(2)] == [400, 400]


def test_a_repeat_gets_the_first_answer_and_no_complaint(server, browser):
    name = uuid.uuid4().hex
    user = form_on(browser, "/admin/users", "/admin/users", name=name, password="correct horse battery")
    for _ in range(2):
        assert f"{name} can now sign in" in browser.post("/admin/users", data=user).text

    page = f"/sessions/{server.new_session()['id']}"
    note = form_on(browser, page, f"{page}/notes", ms=0, text=name)
    assert [browser.post(f"{page}/notes", data=note).text.count(name) for _ in range(2)] == [1, 1]


def test_sending_an_invitation_or_a_renewal_again_shows_the_same_link_and_it_still_works(server, browser):
    name, task = uuid.uuid4().hex, server.admin.post("/api/tasks", content=zipped(TASK)).json()["id"]

    def one_working_link(action, **fields):
        form = form_on(browser, f"/invitations?search={name}", action, **fields)
        [link] = {re.search(r"/invite/\w+", browser.post(action, data=form).text)[0] for _ in range(2)}
        assert server.client().get(link).status_code == 200
        return link

    first = one_working_link("/invitations", task=task, name=name)
    [invitation] = server.admin.get(f"/api/invitations?search={name}").json()
    assert one_working_link(f"/invitations/{invitation['id']}/link") != first


def test_a_double_click_and_a_reload_make_one_webhook_and_keep_its_secret_on_show(site, admin):
    with receiving() as receiver:
        admin.goto("/admin/webhooks")
        admin.get_by_label("Address", exact=True).fill(receiver.url)
        admin.get_by_label("allow private addresses").check()

        def lose_the_first_answer(route):
            route.fetch(max_redirects=0, headers=route.request.all_headers())
            route.continue_()

        admin.route("**/admin/webhooks", lose_the_first_answer, times=1)
        admin.get_by_role("button", name="Add webhook").dblclick()
        secret = admin.get_by_label("Signing secret").input_value()
        admin.reload()

        expect(admin.get_by_label("Signing secret")).to_have_value(secret)
        [made] = [each for each in site.admin.get("/api/webhooks").json() if each["url"] == receiver.url]
        site.admin.delete(f"/api/webhooks/{made['id']}").raise_for_status()
