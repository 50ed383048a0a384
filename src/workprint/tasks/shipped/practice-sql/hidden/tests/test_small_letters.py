def test_small_letters(db):
    assert db.execute("SELECT initials('ada lovelace')").fetchone() == ("AL",)
