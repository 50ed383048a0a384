def test_three_words(db):
    assert db.execute("SELECT initials('Ada King Lovelace')").fetchone() == ("AKL",)
