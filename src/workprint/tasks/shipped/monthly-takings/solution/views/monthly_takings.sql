CREATE VIEW monthly_takings AS
WITH movements AS (
    -- UNION drops repeated deliveries. The reference keeps equal amounts apart.
    SELECT order_id, processor_ref, happened_at, cents AS paid, 0 AS refunded
    FROM payments
    WHERE status = 'captured'
    UNION
    SELECT order_id, processor_ref, happened_at, 0, cents
    FROM refunds
)
SELECT
    shops.id AS shop_id,
    date_trunc('month', happened_at AT TIME ZONE shops.time_zone)::date AS month,
    sum(paid) AS paid_cents,
    sum(refunded) AS refunded_cents,
    sum(paid - refunded) AS net_cents
FROM movements
JOIN orders ON orders.id = movements.order_id
JOIN shops ON shops.id = orders.shop_id
WHERE orders.is_trial IS NOT TRUE
GROUP BY shops.id, month;
