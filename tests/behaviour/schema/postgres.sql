CREATE TYPE mood AS ENUM ('ok', 'it''s bad');
CREATE TYPE point3 AS (x float8, y float8);
CREATE DOMAIN positive AS int NOT NULL DEFAULT 1 CHECK (VALUE > 0);
CREATE SEQUENCE ticket START 100;
CREATE TABLE customer (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  email varchar(60) COLLATE "C" NOT NULL UNIQUE,
  tin varchar(20),
  mood mood DEFAULT 'ok',
  tags text[],
  seen timestamptz(3) NOT NULL DEFAULT now()
);
COMMENT ON TABLE customer IS 'People who buy';
COMMENT ON COLUMN customer.tin IS 'VAT registration number';
CREATE TABLE "Order" (
  id serial,
  shop int,
  "CustomerId" bigint REFERENCES customer ON DELETE CASCADE ON UPDATE SET NULL,
  net numeric(12,2) CONSTRAINT paid CHECK (net > 0),
  gross numeric GENERATED ALWAYS AS (net * 2) STORED,
  PRIMARY KEY (shop, id)
);
CREATE INDEX by_net ON "Order" (net DESC, abs(shop)) INCLUDE (id) WHERE net > 5;
CREATE TABLE line (shop int, order_id int, amount positive,
  CONSTRAINT of_order FOREIGN KEY (shop, order_id) REFERENCES "Order" (shop, id) DEFERRABLE INITIALLY DEFERRED);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 2 * n';
CREATE TRIGGER touched BEFORE UPDATE ON "Order" FOR EACH ROW EXECUTE FUNCTION touch();
CREATE VIEW buyers AS SELECT id, email FROM customer;
COMMENT ON VIEW buyers IS 'Who bought';
CREATE MATERIALIZED VIEW totals AS SELECT shop, sum(net) FROM "Order" GROUP BY shop;
CREATE TABLE visit (day date, customer_id bigint REFERENCES customer) PARTITION BY RANGE (day);
CREATE TABLE visit_2024 PARTITION OF visit FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
CREATE TABLE visit_rest PARTITION OF visit DEFAULT;
CREATE SCHEMA audit;
CREATE TABLE audit.events (id int PRIMARY KEY, email varchar(60) REFERENCES customer (email));
CREATE TABLE "odd
table x: id" ("a, b" int);
COMMENT ON TABLE "odd
table x: id" IS E'one\nforged: id int\x1b[2K';
