import pytest

JANUARY, FEBRUARY = "2026-01-15 12:00Z", "2026-02-15 12:00Z"


@pytest.fixture(autouse=True)
def shop(db):
    db.execute("INSERT INTO shops VALUES (1, 'Bakery', 'Pacific/Auckland')")
    db.execute("INSERT INTO orders VALUES (1, 1, false), (2, 1, true), (3, 1, NULL)")


def pay(db, ref, cents, at=JANUARY, status="captured", order=1):
    insert = "INSERT INTO payments (order_id, processor_ref, status, cents, happened_at) VALUES (%s, %s, %s, %s, %s)"
    db.execute(insert, (order, ref, status, cents, at))


def refund(db, ref, cents, at=JANUARY, order=1):
    insert = "INSERT INTO refunds (order_id, processor_ref, cents, happened_at) VALUES (%s, %s, %s, %s)"
    db.execute(insert, (order, ref, cents, at))


def takings(db):
    rows = db.execute("SELECT month, paid_cents, refunded_cents, net_cents FROM monthly_takings ORDER BY month")
    return [(month.month, *cents) for month, *cents in rows]


def test_only_captured_payments_count(db):
    pay(db, "1", 500, status="authorized")
    pay(db, "1", 500, FEBRUARY)
    pay(db, "2", 900, status="declined")
    assert takings(db) == [(2, 500, 0, 500)]


def test_two_cards_and_two_refunds_on_one_order(db):
    for ref in ("1", "2"):
        pay(db, ref, 500)
        refund(db, ref, 100)
    assert takings(db) == [(1, 1000, 200, 800)]


def test_a_month_of_refunds_alone_has_a_row(db):
    pay(db, "1", 500)
    refund(db, "7", 500, FEBRUARY)
    assert takings(db) == [(1, 500, 0, 500), (2, 0, 500, -500)]


def test_a_repeated_delivery_counts_once(db):
    for _ in range(2):
        pay(db, "1", 500)
        refund(db, "7", 100)
    assert takings(db) == [(1, 500, 100, 400)]


def test_the_month_turns_at_the_shops_midnight(db):
    pay(db, "1", 500, "2026-01-31 10:59Z")
    pay(db, "2", 300, "2026-01-31 11:00Z")
    refund(db, "7", 100, "2026-01-31 11:00Z")
    assert takings(db) == [(1, 500, 0, 500), (2, 300, 100, 200)]


def test_trial_orders_are_not_money(db):
    pay(db, "1", 500, order=2)
    refund(db, "7", 500, order=2)
    assert takings(db) == []


def test_orders_from_before_trials_count(db):
    pay(db, "1", 500, order=3)
    assert takings(db) == [(1, 500, 0, 500)]
