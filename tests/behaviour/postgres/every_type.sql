CREATE TYPE mood AS ENUM ('sad', 'it''s ok');
CREATE TYPE pair AS (a integer, b text);
CREATE DOMAIN small AS integer CHECK (VALUE < 9);
CREATE TABLE every (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, twice numeric GENERATED ALWAYS AS (c1 * 2.0) STORED,
  c1 bigint, c2 numeric, c3 real, c4 double precision, c5 text, c6 char(5), c7 bytea, c8 boolean, c9 date,
  c10 timestamp, c11 timestamptz, c12 timetz, c13 interval, c14 json, c15 jsonb, c16 uuid, c17 integer[], c18 mood,
  c19 pair, c20 small, c21 inet, c22 bit(3), c23 money, c24 point, c25 tstzrange, c26 tsvector, c27 bpchar, c28 oid
);
INSERT INTO every VALUES
  (DEFAULT, DEFAULT, '-9223372036854775808', 12345678901234567890.1234567890, 1234567.75, '-0', E'a\\b''c\n$1 é😀', 'a',
   '\x00ff5c', true, '0044-03-15 BC', 'infinity', '2024-10-27 02:30:00.000001+01', '01:02:03+05:30',
   '-1 mon +2 days -00:00:00.5', '{"a": 1,  "a": 2}', '[1.10, null]', gen_random_uuid(), '[2:3]={1,NULL}', 'it''s ok',
   (NULL, NULL), 3, '10.0.0.1/8', '010', -12.34, '(0.1,1e-300)', '[2024-01-01,)', 'a:1 b', 'x  ', 4294967295),
  (DEFAULT, DEFAULT, 9007199254740993, 'NaN', '-Infinity', 5e-324, '', '', '', false, 'infinity', '2000-01-01',
   '-infinity', '24:00+00', '0', 'null', '""', NULL, '{}', 'sad', (1, 'a,"b'), 0, '::1', '111', 0, '(0,0)', 'empty', '', '', 0),
  (DEFAULT, DEFAULT, 1, 1.500, 0.1, 0.30000000000000004, 'NULL', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
   NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
