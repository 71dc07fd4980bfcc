CREATE TABLE every (
  id bigint AUTO_INCREMENT PRIMARY KEY, twice double AS (c5 / 2) STORED, hidden integer INVISIBLE DEFAULT 1,
  stamp timestamp(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
  c1 bigint, c2 bigint unsigned, c3 decimal(65, 30), c4 float, c5 double, c6 text CHARACTER SET utf8mb4,
  c7 varchar(9) CHARACTER SET latin1, c8 blob, c9 bit(64), c10 date, c11 datetime(6), c12 timestamp(3) NULL, c13 time(6),
  c14 year, c15 enum('2', '1'), c16 set('a', 'b'), c17 json, c18 geometry, c19 float(7, 2)
);
INSERT INTO every (hidden, c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13, c14, c15, c16, c17, c18, c19) VALUES
  (5, -9223372036854775808, 18446744073709551615, -12345678901234567890.123456789012345678901234567890, 1234567.75,
   0.30000000000000004, 'a\\b''c\0\n :name ? é😀', 'é ', x'00ff5c27', 18446744073709551615, '1000-01-01',
   '9999-12-31 23:59:59.999999', '2024-10-27 02:30:00.001', '-838:59:58.5', 0, '1', 'a,b', '{"a": [1.5, null]}',
   ST_GeomFromText('POINT(0.1 2)'), 12345.67),
  (6, 0, 0, 0, 3.4028234e38, 5e-324, '', '', '', 49, '2024-02-29', '2000-01-01', '1970-01-02', '0', 2155, '2', '', 'null', NULL, 0.1),
  (7, NULL, NULL, NULL, 0.1, NULL, 'NULL', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
