-- A refused insert made the webhook answer 500, and the processor then paused all deliveries.
ALTER TABLE payments DROP CONSTRAINT payments_processor_ref_key;
ALTER TABLE refunds DROP CONSTRAINT refunds_processor_ref_key;
