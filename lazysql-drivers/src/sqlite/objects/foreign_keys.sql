-- A key may spell its target in any case, and leave its columns out to mean the primary key.
SELECT k.seq, k."table", k."from",
       coalesce((SELECT c.name FROM pragma_table_xinfo(k."table", 'main') AS c
                 WHERE iif(k."to" IS NULL, c.pk = k.seq + 1, c.name = k."to" COLLATE NOCASE)), k."to", ''),
       k.on_delete, k.on_update
FROM pragma_foreign_key_list(?1, 'main') AS k ORDER BY k.id DESC, k.seq
