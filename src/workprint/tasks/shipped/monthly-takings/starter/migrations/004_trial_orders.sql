-- Older orders are left null. Shops could not place trial orders then.
ALTER TABLE orders ADD COLUMN is_trial boolean;
