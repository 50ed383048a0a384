"""A note is about a contact or a deal."""


def add_note(db, kind, about_id, body):
    with db:
        db.execute("INSERT INTO notes (about_kind, about_id, body) VALUES (?, ?, ?)", (kind, about_id, body))


def notes_on(db, kind, about_id):
    rows = db.execute("SELECT body FROM notes WHERE about_kind = ? AND about_id = ? ORDER BY id", (kind, about_id))
    return [row["body"] for row in rows]
