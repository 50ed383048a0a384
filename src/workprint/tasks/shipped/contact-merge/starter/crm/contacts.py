from crm.db import NotFound


def add_contact(db, name, email, phone=None, company=None, referred_by=None):
    """The web form sends an empty string for a field that was left blank. The importer sends None."""
    with db:
        return db.execute(
            "INSERT INTO contacts (name, email, phone, company, referred_by) VALUES (?, ?, ?, ?, ?)",
            (name, email, phone, company, referred_by),
        ).lastrowid


def get_contact(db, contact_id):
    row = db.execute("SELECT * FROM contacts WHERE id = ?", (contact_id,)).fetchone()
    if row is None:
        raise NotFound(f"There is no contact {contact_id}.")
    return dict(row)


def add_tag(db, contact_id, tag):
    with db:
        db.execute("INSERT OR IGNORE INTO tags VALUES (?, ?)", (contact_id, tag))


def tags_of(db, contact_id):
    return [row["tag"] for row in db.execute("SELECT tag FROM tags WHERE contact_id = ? ORDER BY tag", (contact_id,))]
