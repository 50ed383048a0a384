CREATE VIEW monthly_takings AS
WITH movements AS (
    SELECT order_id, happened_at, cents AS paid, 0 AS refunded FROM payments WHERE status = 'captured'
    UNION ALL
    SELECT order_id, happened_at, 0, cents FROM refunds
)
SELECT
    orders.shop_id,
    date_trunc('month', happened_at)::date AS month,
    sum(paid) AS paid_cents,
    sum(refunded) AS refunded_cents,
    sum(paid - refunded) AS net_cents
FROM movements
JOIN orders ON orders.id = movements.order_id
GROUP BY 1, 2;
