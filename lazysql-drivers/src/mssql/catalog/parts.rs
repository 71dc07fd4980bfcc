//! Builds objects from the rows of the queries beside this file. Each row starts with its object's id.

use std::collections::HashMap;

use lazysql_core::Value;
use lazysql_core::catalog::{
    Action, Check, Column, Event, ForeignKey, Generated, Identity, Index, IndexPart, Name, Object, ObjectKind, Timing,
    Trigger,
};

use super::ddl;

/// One row.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a>(pub &'a [Value<'a>]);

impl Cells<'_> {
    pub fn text(self, at: usize) -> String {
        self.optional(at).unwrap_or_default()
    }

    fn optional(self, at: usize) -> Option<String> {
        self.0.get(at)?.as_str().map(str::to_owned)
    }

    fn number(self, at: usize) -> i64 {
        match self.0.get(at) {
            Some(Value::Int(number)) => *number,
            Some(Value::Bool(flag)) => (*flag).into(),
            _ => 0,
        }
    }

    fn flag(self, at: usize) -> bool {
        self.number(at) != 0
    }

    /// A type as DDL writes it, from its name, length in bytes, precision and scale.
    fn type_name(self, at: usize) -> String {
        let (name, [bytes, precision, scale]) = (self.text(at), [1, 2, 3].map(|next| self.number(at + next)));
        match &*name {
            "varchar" | "nvarchar" | "varbinary" if bytes < 0 => format!("{name}(max)"),
            "char" | "varchar" | "binary" | "varbinary" => format!("{name}({bytes})"),
            "nchar" | "nvarchar" => format!("{name}({})", bytes / 2),
            "decimal" | "numeric" => format!("{name}({precision},{scale})"),
            "time" | "datetime2" | "datetimeoffset" => format!("{name}({scale})"),
            "timestamp" => "rowversion".to_owned(),
            _ => name,
        }
    }
}

/// An object, with what only its DDL needs.
#[derive(Default)]
pub(super) struct Entry {
    pub object: Object,
    /// Its `type` in `sys.objects`.
    pub code: String,
    pub source: Option<String>,
    /// The seed and step of its identity.
    pub numbering: Option<(String, String)>,
    /// The name of the index that holds its rows.
    pub clustered: Option<String>,
    parameters: Vec<String>,
    returns: Option<String>,
}

#[derive(Default)]
pub(super) struct Objects {
    entries: Vec<Entry>,
    by_id: HashMap<i64, usize>,
}

impl Objects {
    fn add(&mut self, row: Cells<'_>, code: String, object: Object) {
        self.by_id.insert(row.number(0), self.entries.len());
        let object = Object { schema: row.text(1), name: row.text(2), ..object };
        self.entries.push(Entry { object, code, ..Entry::default() });
    }

    fn of(&mut self, row: Cells<'_>) -> Option<&mut Entry> {
        self.entries.get_mut(*self.by_id.get(&row.number(0))?)
    }

    pub fn name(&mut self, row: Cells<'_>) {
        let kind = match &*row.text(3) {
            "U" => ObjectKind::Table,
            "ET" => ObjectKind::ForeignTable,
            "V" | "SN" => ObjectKind::View,
            "SO" => ObjectKind::Sequence,
            "P" | "PC" => ObjectKind::Procedure,
            _ => ObjectKind::Function,
        };
        self.add(row, row.text(3), Object { kind, needs_schema: row.flag(4), ..Object::default() });
    }

    pub fn user_type(&mut self, row: Cells<'_>) {
        let signature = Some(if row.flag(0) { "AS TABLE".to_owned() } else { format!("FROM {}", row.type_name(4)) });
        let (kind, needs_schema, comment) = (ObjectKind::Type, row.flag(3), row.optional(8));
        self.add(row, String::new(), Object { kind, needs_schema, signature, comment, ..Object::default() });
    }

    pub fn table(&mut self, row: Cells<'_>) {
        let Some(Entry { object, .. }) = self.of(row) else { return };
        if row.flag(1) {
            object.kind = ObjectKind::ForeignTable;
        } else if row.flag(2) {
            object.engine = Some("memory-optimized".to_owned());
        } else if row.flag(4) {
            object.rows = row.number(3).try_into().ok();
        }
        object.partitions = row.number(4).try_into().ok().filter(|count| *count > 1).unwrap_or(0);
    }

    pub fn column(&mut self, row: Cells<'_>) {
        let Some(Entry { object, .. }) = self.of(row) else { return };
        let type_name = row.type_name(2);
        let is_supplied = row.flag(10) || type_name == "rowversion";
        let generated = Generated { expression: row.text(12), stored: is_supplied || row.flag(13) };
        object.columns.push(Column {
            name: row.text(1),
            type_name,
            nullable: row.flag(6),
            identity: row.flag(7).then_some(Identity::Always),
            invisible: row.flag(8),
            generated: (row.flag(9) || is_supplied).then_some(generated),
            default: row.optional(11),
            collation: row.optional(14),
            ..Column::default()
        });
    }

    pub fn comment(&mut self, row: Cells<'_>) {
        let Some(Entry { object, .. }) = self.of(row) else { return };
        match row.optional(1) {
            None => object.comment = row.optional(2),
            Some(name) => {
                object.columns.iter_mut().filter(|c| c.name == name).for_each(|c| c.comment = row.optional(2))
            }
        }
    }

    pub fn index(&mut self, row: Cells<'_>) {
        let Some(Entry { object, clustered, .. }) = self.of(row) else { return };
        let (name, method) = (row.text(1), row.text(5).to_lowercase());
        if method == "clustered" {
            *clustered = Some(name.clone());
        }
        if object.indexes.last().is_none_or(|last| last.name != name) {
            let method = Some(method).filter(|method| !method.ends_with("clustered"));
            let (primary, unique, predicate, invalid) = (row.flag(2), row.flag(3), row.optional(4), row.flag(6));
            object.indexes.push(Index { name, primary, unique, predicate, method, invalid, ..Index::default() });
        }
        let Some(index) = object.indexes.last_mut() else { return };
        if index.method.is_some() || row.flag(10) {
            index.parts.push(IndexPart { column: row.optional(7), descending: row.flag(8), ..IndexPart::default() });
        } else if row.flag(9) {
            index.included.push(row.text(7));
        }
    }

    pub fn foreign_key(&mut self, row: Cells<'_>) {
        let Some(Entry { object, .. }) = self.of(row) else { return };
        let action = |at| match row.number(at) {
            0 => Action::NoAction,
            1 => Action::Cascade,
            2 => Action::SetNull,
            3 => Action::SetDefault,
            _ => Action::Unknown,
        };
        let table = |at| Name { schema: row.optional(at), name: row.text(at + 1) };
        let lists = [(1, &mut object.foreign_keys), (2, &mut object.referenced_by)];
        for (_, keys) in lists.into_iter().filter(|(end, _)| row.number(*end) == row.number(0)) {
            if keys.last().is_none_or(|last| last.name != row.text(3) || last.table != table(4)) {
                let (name, on_delete, on_update) = (row.text(3), action(10), action(11));
                keys.push(ForeignKey {
                    name,
                    table: table(4),
                    target: table(7),
                    on_delete,
                    on_update,
                    ..ForeignKey::default()
                });
            }
            let Some(key) = keys.last_mut() else { continue };
            key.columns.push(row.text(6));
            key.target_columns.push(row.text(9));
        }
    }

    pub fn parameter(&mut self, row: Cells<'_>) {
        let Some(entry) = self.of(row) else { return };
        match (row.flag(7), if row.flag(6) { " OUTPUT" } else { "" }) {
            (true, output) => entry.parameters.push(format!("{} {}{output}", row.text(1), row.type_name(2))),
            (false, _) => entry.returns = Some(row.type_name(2)),
        }
    }

    pub fn signature(&mut self, row: Cells<'_>) {
        self.of(row).into_iter().for_each(|entry| entry.object.signature = row.optional(1));
    }

    pub fn check(&mut self, row: Cells<'_>) {
        let check = Check { name: row.text(1), definition: format!("CHECK {}", row.text(2)) };
        let Some(entry) = self.of(row) else { return };
        entry.object.checks.push(check);
    }

    pub fn trigger(&mut self, row: Cells<'_>) {
        let Some(Entry { object, .. }) = self.of(row) else { return };
        let all = [Event::Insert, Event::Update, Event::Delete];
        let events: Vec<_> = all.into_iter().zip(5..).filter(|(_, at)| row.flag(*at)).map(|(event, _)| event).collect();
        object.triggers.push(Trigger {
            name: row.text(1),
            timing: if row.flag(2) { Timing::InsteadOf } else { Timing::After },
            // Where the server doesn't say, any change may set it off.
            events: if events.is_empty() { all.to_vec() } else { events },
            per_statement: true,
            disabled: row.flag(3),
            action: row.text(4).trim().to_owned(),
            body: None,
        });
    }

    pub fn source(&mut self, row: Cells<'_>) {
        let Some(entry) = self.of(row) else { return };
        (entry.source, entry.numbering) = (row.optional(1), row.optional(2).zip(row.optional(3)));
    }

    pub fn policy(&mut self, row: Cells<'_>) {
        self.of(row).into_iter().for_each(|entry| entry.object.row_security = true);
    }

    pub fn finish(self, with_definitions: bool) -> Vec<Object> {
        let finish = |mut entry: Entry| {
            if matches!(entry.object.kind, ObjectKind::Function | ObjectKind::Procedure) {
                let table = matches!(&*entry.code, "IF" | "TF" | "FT").then_some("TABLE");
                let returns = table.or(entry.returns.as_deref()).map(|result| format!(" RETURNS {result}"));
                entry.object.signature =
                    Some(format!("({}){}", entry.parameters.join(", "), returns.unwrap_or_default()));
            }
            Object { definition: with_definitions.then(|| ddl::of(&entry)).flatten(), ..entry.object }
        };
        self.entries.into_iter().map(finish).collect()
    }
}
