//! DDL for the objects whose text the server doesn't keep.

use lazysql_core::catalog::{Action, Column, ForeignKey, Index, ObjectKind};
use lazysql_core::dialect::{Dialect, MsSql};

use super::parts::Entry;

pub(super) fn of(entry: &Entry) -> Option<String> {
    let object = &entry.object;
    let (name, signature) = (object.full_name().quoted(&MsSql), object.signature.as_deref().unwrap_or_default());
    Some(match object.kind {
        ObjectKind::Table => table(entry, &name),
        ObjectKind::Sequence => format!("CREATE SEQUENCE {name} {signature};"),
        ObjectKind::Type if object.columns.is_empty() => format!("CREATE TYPE {name} {signature};"),
        ObjectKind::Type => format!("CREATE TYPE {name} {signature} (\n  {}\n);", columns(entry).join(",\n  ")),
        _ if entry.code == "SN" => format!("CREATE SYNONYM {name} {signature};"),
        _ => entry.source.as_deref()?.trim().to_owned(),
    })
}

fn table(entry: &Entry, name: &str) -> String {
    let (object, mut lines, mut after) = (&entry.object, columns(entry), String::new());
    for index in &object.indexes {
        let is_clustered = entry.clustered.as_ref() == Some(&index.name);
        let method = index.method.as_deref().unwrap_or(if is_clustered { "clustered" } else { "nonclustered" });
        let (own, method) = (MsSql.quote(&index.name), method.to_uppercase());
        if index.primary {
            lines.push(format!("CONSTRAINT {own} PRIMARY KEY {method}{}", index_parts(index)));
        } else {
            let unique = if index.unique { "UNIQUE " } else { "" };
            after.push_str(&format!("\nCREATE {unique}{method} INDEX {own} ON {name}{};", index_parts(index)));
        }
    }
    lines.extend(object.foreign_keys.iter().map(foreign_key));
    lines.extend(
        object.checks.iter().map(|check| format!("CONSTRAINT {} {}", MsSql.quote(&check.name), check.definition)),
    );
    after.extend(
        object.triggers.iter().filter(|trigger| !trigger.action.is_empty()).map(|t| format!("\nGO\n{}", t.action)),
    );
    format!("CREATE TABLE {name} (\n  {}\n);{after}", lines.join(",\n  "))
}

fn columns(entry: &Entry) -> Vec<String> {
    let line = |column: &Column| {
        let name = MsSql.quote(&column.name);
        if let Some(computed) = column.generated.as_ref().filter(|generated| !generated.expression.is_empty()) {
            return format!("{name} AS {}{}", computed.expression, if computed.stored { " PERSISTED" } else { "" });
        }
        let mut words = vec![name, column.type_name.clone()];
        words.extend(column.collation.as_ref().map(|collation| format!("COLLATE {collation}")));
        words.extend(column.identity.map(|_| match &entry.numbering {
            Some((seed, step)) => format!("IDENTITY({seed},{step})"),
            None => "IDENTITY".to_owned(),
        }));
        words.push(if column.nullable { "NULL" } else { "NOT NULL" }.to_owned());
        words.extend(column.default.as_ref().map(|default| format!("DEFAULT {default}")));
        words.join(" ")
    };
    entry.object.columns.iter().map(line).collect()
}

fn index_parts(index: &Index) -> String {
    if index.method.as_deref() == Some("clustered columnstore") {
        return String::new();
    }
    let parts = index
        .parts
        .iter()
        .filter_map(|part| Some(MsSql.quote(part.column.as_ref()?) + if part.descending { " DESC" } else { "" }));
    let included = (!index.included.is_empty()).then(|| format!(" INCLUDE ({})", list(&index.included)));
    let predicate = index.predicate.as_ref().map(|predicate| format!(" WHERE {predicate}"));
    format!(
        " ({}){}{}",
        parts.collect::<Vec<_>>().join(", "),
        included.unwrap_or_default(),
        predicate.unwrap_or_default()
    )
}

fn foreign_key(key: &ForeignKey) -> String {
    let action = |event, action| match action {
        Action::Cascade => format!(" ON {event} CASCADE"),
        Action::SetNull => format!(" ON {event} SET NULL"),
        Action::SetDefault => format!(" ON {event} SET DEFAULT"),
        _ => String::new(),
    };
    format!(
        "CONSTRAINT {} FOREIGN KEY ({}) REFERENCES {} ({}){}{}",
        MsSql.quote(&key.name),
        list(&key.columns),
        key.target.quoted(&MsSql),
        list(&key.target_columns),
        action("DELETE", key.on_delete),
        action("UPDATE", key.on_update),
    )
}

fn list(names: &[String]) -> String {
    names.iter().map(|name| MsSql.quote(name)).collect::<Vec<_>>().join(", ")
}
