SELECT o.object_id, t.name, t.is_instead_of_trigger, t.is_disabled, OBJECT_DEFINITION(t.object_id),
  OBJECTPROPERTY(t.object_id, 'ExecIsInsertTrigger'), OBJECTPROPERTY(t.object_id, 'ExecIsUpdateTrigger'),
  OBJECTPROPERTY(t.object_id, 'ExecIsDeleteTrigger')
FROM sys.objects o
JOIN sys.triggers t ON t.parent_id = o.object_id
WHERE {filter}
ORDER BY t.name;
