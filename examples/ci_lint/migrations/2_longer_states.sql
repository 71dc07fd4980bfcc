SET lock_timeout = '5s';
-- No rewrite: the linter has seen that the old limit was lower.
ALTER TABLE orders ALTER COLUMN state TYPE varchar(20);
CREATE INDEX CONCURRENTLY orders_state ON orders (state);
