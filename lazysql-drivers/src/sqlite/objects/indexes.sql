SELECT i.name, i."unique", i.origin = 'pk', i.partial, c.name, c."desc", nullif(upper(c.coll), 'BINARY')
FROM pragma_index_list(?1, 'main') AS i, pragma_index_xinfo(i.name, 'main') AS c
WHERE c."key" ORDER BY i.origin <> 'pk', i.name, c.seqno
