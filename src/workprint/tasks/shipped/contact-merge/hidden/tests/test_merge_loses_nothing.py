import sqlite3
from datetime import date

import pytest

from crm.contacts import add_contact, add_tag, get_contact, tags_of
from crm.db import NotFound
from crm.deals import add_deal, deals_of
from crm.merge import merge_contacts
from crm.newsletter import make_unsubscribe_link, recipients, record_consent, unsubscribe
from crm.notes import add_note, notes_on
from crm.referrals import reward_cents

MARCH, APRIL = date(2026, 3, 1), date(2026, 4, 1)


def test_bad_ids_are_refused(db, keep):
    with pytest.raises(ValueError):
        merge_contacts(db, keep, keep)
    for ids in [(keep, 99), (99, keep)]:
        with pytest.raises(NotFound):
            merge_contacts(db, *ids)
    assert get_contact(db, keep)


def test_a_tag_on_both_is_kept_once(db, keep, duplicate):
    for contact, tag in [(keep, "vip"), (duplicate, "vip"), (duplicate, "expo")]:
        add_tag(db, contact, tag)
    merge_contacts(db, keep, duplicate)
    assert tags_of(db, keep) == ["expo", "vip"]


def test_a_blank_field_counts_as_missing(db, duplicate):
    blank = add_contact(db, "Test Person", "person@example.com", phone="", company="")
    merge_contacts(db, blank, duplicate)
    assert get_contact(db, blank)["phone"] == "555 0100"


def test_notes_on_deals_stay_where_they_are(db, keep, duplicate):
    deals = [add_deal(db, keep, title, 100) for title in ("First", "Second")]
    add_note(db, "deal", deals[1], "Signed")
    merge_contacts(db, keep, duplicate)
    assert [notes_on(db, "deal", deal) for deal in deals] == [[], ["Signed"]]


def test_a_merge_that_fails_changes_nothing(db, keep, duplicate):
    add_deal(db, duplicate, "Renewal", 100)
    record_consent(db, duplicate, "offers", True, MARCH)
    db.execute("CREATE TRIGGER fault BEFORE DELETE ON contacts BEGIN SELECT RAISE(ABORT, 'disk full'); END")
    with pytest.raises(sqlite3.Error):
        merge_contacts(db, keep, duplicate)
    assert (deals_of(db, duplicate), recipients(db, "offers")) == (["Renewal"], [duplicate])


def test_the_latest_consent_counts(db, keep, duplicate):
    decisions = {
        "refused later": [(True, MARCH), (False, APRIL)],
        "granted later": [(False, MARCH), (True, APRIL)],
        "refused earlier": [(True, APRIL), (False, MARCH)],
        "same day": [(True, MARCH), (False, MARCH)],
    }
    for topic, (of_keep, of_duplicate) in decisions.items():
        record_consent(db, keep, topic, *of_keep)
        record_consent(db, duplicate, topic, *of_duplicate)
    merge_contacts(db, keep, duplicate)
    assert [topic for topic in decisions if recipients(db, topic)] == ["granted later", "refused earlier"]


def test_an_old_unsubscribe_link_still_works(db, keep, duplicate):
    record_consent(db, keep, "offers", True, MARCH)
    token = make_unsubscribe_link(db, duplicate, "offers")
    merge_contacts(db, keep, duplicate)
    unsubscribe(db, token, APRIL)
    assert recipients(db, "offers") == []


def test_referral_rewards_move(db, keep, duplicate):
    add_deal(db, add_contact(db, "Friend", "friend@example.com", referred_by=duplicate), "Order", 10_000)
    merge_contacts(db, keep, duplicate)
    assert reward_cents(db, keep) == 500


def test_nobody_becomes_their_own_referrer(db, duplicate):
    again = add_contact(db, "Test Person", "person@example.com", referred_by=duplicate)
    add_deal(db, again, "Order", 10_000)
    merge_contacts(db, again, duplicate)
    assert reward_cents(db, again) == 0
