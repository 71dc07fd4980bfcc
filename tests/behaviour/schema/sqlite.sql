CREATE TABLE customer ( -- People who buy
  id INTEGER PRIMARY KEY,
  email varchar(60) COLLATE NOCASE NOT NULL UNIQUE,
  tin varchar(20), -- VAT registration number
  /* How they
     feel */
  mood text DEFAULT 'ok'
);
CREATE TABLE "Order" (
  id int,
  shop int,
  CustomerId bigint REFERENCES CUSTOMER ON DELETE CASCADE ON UPDATE SET NULL,
  net numeric(12,2) CONSTRAINT paid CHECK (net > 0),
  gross numeric AS (net * 2) STORED,
  PRIMARY KEY (shop, id)
) WITHOUT ROWID;
CREATE INDEX by_net ON "Order" (net DESC, abs(shop)) WHERE net > 5;
CREATE TABLE line (shop int, order_id int, amount,
  CONSTRAINT of_order FOREIGN KEY (shop, order_id) REFERENCES "Order" (shop, id) DEFERRABLE INITIALLY DEFERRED);
CREATE TRIGGER touched BEFORE UPDATE ON "Order" BEGIN SELECT 1; END;
CREATE VIEW buyers AS SELECT id, email FROM customer;
CREATE VIEW broken AS SELECT * FROM gone;
CREATE VIRTUAL TABLE notes USING fts5(body);
CREATE TABLE "odd
table x: id" ("a, b" int);
