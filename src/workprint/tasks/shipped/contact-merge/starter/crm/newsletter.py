"""Who may be mailed.

We must follow a person's latest decision on each topic. Of two on the same day, a refusal counts. The link in a mail
must work for as long as we know the person.
"""

import secrets

from crm.db import NotFound


def record_consent(db, contact_id, topic, granted, decided_on):
    with db:
        db.execute(
            """
            INSERT INTO consents VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET granted = excluded.granted, decided_on = excluded.decided_on
            WHERE (excluded.decided_on, NOT excluded.granted) > (decided_on, NOT granted)
            """,
            (contact_id, topic, granted, decided_on.isoformat()),
        )


def recipients(db, topic):
    rows = db.execute("SELECT contact_id FROM consents WHERE topic = ? AND granted ORDER BY contact_id", (topic,))
    return [row["contact_id"] for row in rows]


def make_unsubscribe_link(db, contact_id, topic):
    token = secrets.token_urlsafe()
    with db:
        db.execute("INSERT INTO unsubscribe_links VALUES (?, ?, ?)", (token, contact_id, topic))
    return token


def unsubscribe(db, token, today):
    link = db.execute("SELECT * FROM unsubscribe_links WHERE token = ?", (token,)).fetchone()
    if link is None:
        raise NotFound("This link is not known.")
    record_consent(db, link["recipient"], link["topic"], False, today)
