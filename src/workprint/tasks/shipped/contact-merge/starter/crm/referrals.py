"""A contact earns a share of the deals of those whom they referred. Nobody is their own referrer."""

REWARD_PERCENT = 5


def reward_cents(db, contact_id):
    query = "SELECT coalesce(sum(cents), 0) FROM deals JOIN contacts ON contacts.id = contact_id WHERE referred_by = ?"
    return db.execute(query, (contact_id,)).fetchone()[0] * REWARD_PERCENT // 100
