CREATE TABLE shops (
    id integer PRIMARY KEY,
    name text NOT NULL,
    time_zone text NOT NULL
);

CREATE TABLE orders (
    id integer PRIMARY KEY,
    shop_id integer NOT NULL REFERENCES shops
);
