CREATE TABLE payments (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    order_id integer NOT NULL REFERENCES orders,
    processor_ref text NOT NULL UNIQUE,
    status text NOT NULL CHECK (status IN ('authorized', 'captured', 'declined')),
    cents integer NOT NULL CHECK (cents > 0),
    happened_at timestamptz NOT NULL
);

CREATE TABLE refunds (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    order_id integer NOT NULL REFERENCES orders,
    processor_ref text NOT NULL UNIQUE,
    cents integer NOT NULL CHECK (cents > 0),
    happened_at timestamptz NOT NULL
);
