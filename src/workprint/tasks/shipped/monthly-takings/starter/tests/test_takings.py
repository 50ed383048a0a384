from datetime import date


def takings(db):
    columns = "shop_id, month, paid_cents, refunded_cents, net_cents"
    return db.execute(f"SELECT {columns} FROM monthly_takings ORDER BY shop_id, month").fetchall()


def test_each_shop_and_month_has_a_row(db):
    db.execute("""
        INSERT INTO shops VALUES (1, 'Bakery', 'Europe/London'), (2, 'Florist', 'Europe/London');
        INSERT INTO orders VALUES (10, 1, false), (11, 1, false), (12, 2, false);
        INSERT INTO payments (order_id, processor_ref, status, cents, happened_at) VALUES
            (10, '501', 'captured', 1200, '2026-01-10 12:00Z'),
            (11, '502', 'captured', 800, '2026-02-10 12:00Z'),
            (12, '503', 'captured', 4500, '2026-01-15 12:00Z');
    """)
    assert takings(db) == [
        (1, date(2026, 1, 1), 1200, 0, 1200),
        (1, date(2026, 2, 1), 800, 0, 800),
        (2, date(2026, 1, 1), 4500, 0, 4500),
    ]


def test_a_refund_is_taken_off(db):
    db.execute("""
        INSERT INTO shops VALUES (1, 'Bakery', 'Europe/London');
        INSERT INTO orders VALUES (10, 1, false);
        INSERT INTO payments (order_id, processor_ref, status, cents, happened_at)
            VALUES (10, '501', 'captured', 1200, '2026-01-10 12:00Z');
        INSERT INTO refunds (order_id, processor_ref, cents, happened_at) VALUES (10, '77', 200, '2026-01-11 12:00Z');
    """)
    assert takings(db) == [(1, date(2026, 1, 1), 1200, 200, 1000)]
