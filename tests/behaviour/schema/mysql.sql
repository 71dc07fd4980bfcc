CREATE TABLE customer (
  id bigint AUTO_INCREMENT PRIMARY KEY,
  email varchar(60) COLLATE utf8mb4_bin NOT NULL UNIQUE,
  tin varchar(20) COMMENT 'VAT registration number',
  mood enum('ok', 'it''s bad') DEFAULT 'ok',
  seen timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3)
) DEFAULT CHARSET utf8mb4 COMMENT 'People who buy';
CREATE TABLE `Order` (
  id int,
  shop int,
  CustomerId bigint,
  net decimal(12,2),
  gross decimal(13,2) AS (net * 2) STORED,
  PRIMARY KEY (shop, id),
  KEY by_net (net DESC),
  CONSTRAINT paid CHECK (net > 0),
  CONSTRAINT buyer FOREIGN KEY (CustomerId) REFERENCES customer (id) ON DELETE CASCADE ON UPDATE SET NULL
);
CREATE TABLE line (shop int, order_id int, amount int,
  CONSTRAINT of_order FOREIGN KEY (shop, order_id) REFERENCES `Order` (shop, id));
CREATE FUNCTION twice(n int) RETURNS int DETERMINISTIC NO SQL RETURN 2 * n;
CREATE TRIGGER touched BEFORE UPDATE ON `Order` FOR EACH ROW SET NEW.net = NEW.net;
CREATE VIEW buyers AS SELECT id, email FROM customer;
CREATE TABLE visit (day int) PARTITION BY RANGE (day) (PARTITION old VALUES LESS THAN (5), PARTITION rest VALUES LESS THAN MAXVALUE);
CREATE TABLE `odd
table x: id` (`a, b` int) ENGINE MyISAM COMMENT 'one\nforged: id int';
