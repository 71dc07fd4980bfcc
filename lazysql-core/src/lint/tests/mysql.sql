-- finds: +lock_timeout
/*M!999999\- enable the sandbox mode */
/*!40014 SET @OLD=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
CREATE TABLE `t` (`id` int(11) unsigned NOT NULL AUTO_INCREMENT COMMENT 'it\'s', `s` varchar(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin,
  `at` timestamp NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP, PRIMARY KEY (`id`), KEY `k` (`s`), FULLTEXT KEY (`s`)) ENGINE=InnoDB;
LOCK TABLES `t` WRITE;
/*!40000 ALTER TABLE `t` DISABLE KEYS */;
INSERT INTO `t` VALUES (1,'a;b',NULL);
UNLOCK TABLES;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD */;
-- finds: drop
DELIMITER $$
CREATE DEFINER=`root`@`%` PROCEDURE p() BEGIN DELETE FROM t; IF a THEN SET b = NULL; END IF; END$$
DELIMITER ;
DROP TABLE t;
-- finds: not_understood drop
CREATE PROCEDURE p() BEGIN SELECT 1;
DROP TABLE t;
-- finds: +lock_timeout
SET SESSION lock_wait_timeout = 5;
ALTER TABLE t ADD COLUMN (a int, b int), ADD INDEX i (a), DROP INDEX j, RENAME INDEX k TO l;
ALTER TABLE t MODIFY a bigint, ALGORITHM = INSTANT;
-- finds: version=11.4
ALTER TABLE t MODIFY a bigint;
-- finds: rename_column rename_table drop
ALTER TABLE t CHANGE `a` `b` int; RENAME TABLE u TO v; ALTER TABLE w DROP PARTITION p1, p2;
-- finds:
CREATE TABLE t_new LIKE t; INSERT INTO t_new SELECT * FROM t; RENAME TABLE t TO t_old, t_new TO t; DROP TABLE t_old;
-- finds: narrowed_type copying_alter
CREATE TABLE t (a enum('x', 'y'), b enum('x'));
-- In a later file:
ALTER TABLE t MODIFY a enum('x'), MODIFY b enum('x', 'y');
-- finds: disabled_checks
SET @@SESSION.foreign_key_checks = OFF; ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u (id);
-- finds: version=9.1
CREATE TABLE t_${suffix} (a bigint REFERENCES u (id));
-- finds: grant_all plaintext_password server_files
GRANT ALL PRIVILEGES ON *.* TO 'app'@'%'; CREATE USER a IDENTIFIED BY 'b'; SELECT 1 INTO OUTFILE '/x';
-- finds:
DELETE t FROM t JOIN u ON u.id = t.id;
