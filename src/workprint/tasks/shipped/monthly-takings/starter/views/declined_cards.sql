-- For the fraud team: how many cards each shop has had declined.
CREATE VIEW declined_cards AS
SELECT orders.shop_id, count(DISTINCT payments.processor_ref) AS declined
FROM payments
JOIN orders ON orders.id = payments.order_id
WHERE payments.status = 'declined'
GROUP BY orders.shop_id;
