from crm.contacts import get_contact


def merge_contacts(db, keep_id, duplicate_id):
    if keep_id == duplicate_id:
        raise ValueError("Cannot merge a contact with itself")
    keep, duplicate = get_contact(db, keep_id), get_contact(db, duplicate_id)
    ids = (keep_id, duplicate_id)
    with db:
        db.execute(
            "UPDATE contacts SET phone = ?, company = ? WHERE id = ?",
            (keep["phone"] or duplicate["phone"], keep["company"] or duplicate["company"], keep_id),
        )
        db.execute("UPDATE deals SET contact_id = ? WHERE contact_id = ?", ids)
        db.execute("UPDATE OR IGNORE tags SET contact_id = ? WHERE contact_id = ?", ids)
        db.execute("UPDATE notes SET about_id = ? WHERE about_kind = 'contact' AND about_id = ?", ids)
        db.execute("DELETE FROM contacts WHERE id = ?", (duplicate_id,))
