from crm.contacts import get_contact

# These are run here, not through each module's functions, because those commit.
_MOVES = [
    "UPDATE deals SET contact_id = :keep WHERE contact_id = :duplicate",
    "UPDATE OR IGNORE tags SET contact_id = :keep WHERE contact_id = :duplicate",
    "UPDATE notes SET about_id = :keep WHERE about_kind = 'contact' AND about_id = :duplicate",
    "UPDATE unsubscribe_links SET recipient = :keep WHERE recipient = :duplicate",
    "UPDATE contacts SET referred_by = :keep WHERE referred_by = :duplicate",
    """
    INSERT INTO consents SELECT :keep, topic, granted, decided_on FROM consents WHERE contact_id = :duplicate
    ON CONFLICT DO UPDATE SET granted = excluded.granted, decided_on = excluded.decided_on
    WHERE (excluded.decided_on, NOT excluded.granted) > (decided_on, NOT granted)
    """,
    "DELETE FROM contacts WHERE id = :duplicate",
]


def merge_contacts(db, keep_id, duplicate_id):
    """Makes one contact, `keep_id`, out of the two."""
    if keep_id == duplicate_id:
        raise ValueError("A contact cannot be merged with itself.")
    keep, duplicate = get_contact(db, keep_id), get_contact(db, duplicate_id)
    referrers = [each["referred_by"] for each in (keep, duplicate)]
    referrer = next((each for each in referrers if each not in (None, keep_id, duplicate_id)), None)
    with db:
        for statement in _MOVES:
            db.execute(statement, {"keep": keep_id, "duplicate": duplicate_id})
        db.execute(
            "UPDATE contacts SET phone = ?, company = ?, referred_by = ? WHERE id = ?",
            (keep["phone"] or duplicate["phone"], keep["company"] or duplicate["company"], referrer, keep_id),
        )
