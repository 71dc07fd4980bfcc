CREATE TABLE orders (id bigint PRIMARY KEY, state varchar(10) NOT NULL, placed timestamptz NOT NULL);
CREATE INDEX orders_placed ON orders (placed);
