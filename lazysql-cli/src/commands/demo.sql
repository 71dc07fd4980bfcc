CREATE TABLE customers (
  id    INTEGER PRIMARY KEY,
  name  TEXT NOT NULL,
  city  TEXT NOT NULL
);
CREATE TABLE orders (
  id          INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id) ON DELETE CASCADE,
  status      TEXT NOT NULL CHECK (status IN ('new', 'paid', 'shipped')),
  cents       INTEGER NOT NULL
);
INSERT INTO customers (name, city) VALUES
  ('Harbour Books', 'Lisbon'), ('Corner Bakery', 'Ghent'), ('North Cycles', 'Tromsø');
INSERT INTO orders (customer_id, status, cents) VALUES
  (1, 'shipped', 4200), (1, 'paid', 1850), (2, 'paid', 990), (2, 'new', 1200), (3, 'new', 31000);
