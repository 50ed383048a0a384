from datetime import date

from crm.newsletter import make_unsubscribe_link, recipients, record_consent, unsubscribe


def test_the_link_stops_the_mail(db, keep):
    record_consent(db, keep, "offers", True, date(2026, 1, 5))
    assert recipients(db, "offers") == [keep]
    unsubscribe(db, make_unsubscribe_link(db, keep, "offers"), date(2026, 1, 5))
    assert recipients(db, "offers") == []
