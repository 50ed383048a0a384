import pytest

from crm.contacts import get_contact
from crm.db import NotFound
from crm.deals import add_deal, deals_of
from crm.merge import merge_contacts
from crm.notes import add_note, notes_on


def test_the_duplicate_fills_gaps_and_goes(db, keep, duplicate):
    merge_contacts(db, keep, duplicate)
    merged = get_contact(db, keep)
    assert (merged["name"], merged["phone"], merged["company"]) == ("Test Person", "555 0100", "Example Ltd")
    with pytest.raises(NotFound):
        get_contact(db, duplicate)


def test_deals_and_notes_move(db, keep, duplicate):
    add_deal(db, duplicate, "Renewal", 90_000)
    add_note(db, "contact", duplicate, "Prefers mornings")
    merge_contacts(db, keep, duplicate)
    assert deals_of(db, keep) == ["Renewal"]
    assert notes_on(db, "contact", keep) == ["Prefers mornings"]
