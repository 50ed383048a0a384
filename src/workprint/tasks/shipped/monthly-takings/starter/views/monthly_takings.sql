CREATE VIEW monthly_takings AS
SELECT
    id AS shop_id,
    NULL::date AS month,
    0 AS paid_cents,
    0 AS refunded_cents,
    0 AS net_cents
FROM shops
WHERE false;
