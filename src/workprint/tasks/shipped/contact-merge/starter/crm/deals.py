def add_deal(db, contact_id, title, cents):
    with db:
        insert = "INSERT INTO deals (contact_id, title, cents) VALUES (?, ?, ?)"
        return db.execute(insert, (contact_id, title, cents)).lastrowid


def deals_of(db, contact_id):
    rows = db.execute("SELECT title FROM deals WHERE contact_id = ? ORDER BY id", (contact_id,))
    return [row["title"] for row in rows]
