-- The demo shop. A key stands between braces, which a large warehouse leaves out (see seed.c).

CREATE TABLE customers (
    id INTEGER NOT NULL {PRIMARY KEY},
    name VARCHAR NOT NULL,
    email VARCHAR,
    country VARCHAR NOT NULL,
    segment VARCHAR NOT NULL,
    referrer_id INTEGER,
    signup_date DATE NOT NULL
);
COMMENT ON TABLE customers IS 'Everyone with an account, whether or not they have ordered';
COMMENT ON COLUMN customers.email IS 'NULL if none was given';
COMMENT ON COLUMN customers.country IS 'The full English name';
COMMENT ON COLUMN customers.segment IS 'consumer or business';
COMMENT ON COLUMN customers.referrer_id IS 'The customers.id of whoever referred them, or NULL';

CREATE TABLE products (
    id INTEGER NOT NULL {PRIMARY KEY},
    name VARCHAR NOT NULL,
    category VARCHAR NOT NULL,
    price DECIMAL(10, 2) NOT NULL,
    cost DECIMAL(10, 2) NOT NULL,
    discontinued_on DATE
);
COMMENT ON TABLE products IS 'The catalogue';
COMMENT ON COLUMN products.price IS 'List price in US dollars';
COMMENT ON COLUMN products.cost IS 'What one unit costs the shop';
COMMENT ON COLUMN products.discontinued_on IS 'NULL while it is on sale';

CREATE TABLE orders (
    id INTEGER NOT NULL {PRIMARY KEY},
    customer_id INTEGER NOT NULL {REFERENCES customers (id)},
    order_date DATE NOT NULL,
    status VARCHAR NOT NULL,
    channel VARCHAR NOT NULL,
    coupon VARCHAR,
    total DECIMAL(10, 2) NOT NULL,
    refund_reason VARCHAR
);
COMMENT ON TABLE orders IS 'Orders from 2023 to 2025. Revenue and spend count completed ones only';
COMMENT ON COLUMN orders.customer_id IS 'The customers.id of the buyer';
COMMENT ON COLUMN orders.status IS 'completed, shipped, cancelled or refunded';
COMMENT ON COLUMN orders.channel IS 'web, app or store';
COMMENT ON COLUMN orders.coupon IS 'The discount code used, or NULL';
COMMENT ON COLUMN orders.total IS 'The sum of its items in US dollars, after any coupon';
COMMENT ON COLUMN orders.refund_reason IS 'NULL unless the order was refunded';

CREATE TABLE order_items (
    order_id INTEGER NOT NULL {REFERENCES orders (id)},
    product_id INTEGER NOT NULL {REFERENCES products (id)},
    quantity INTEGER NOT NULL,
    unit_price DECIMAL(10, 2) NOT NULL
);
COMMENT ON TABLE order_items IS 'A row for each product (products.id) in each order (orders.id)';
COMMENT ON COLUMN order_items.unit_price IS 'The price paid for one unit, after any coupon';
