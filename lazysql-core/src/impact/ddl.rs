//! What DDL puts at stake.

use super::count::size;
use super::db::Db;
use super::shape::{Reference, items};
use super::{Change, Stake, StatementImpact};
use crate::catalog::{CatalogQuery, Depth, Event, Name, ObjectKind};
use crate::classify::lex::Tokens;
use crate::error::Result;

const MAX_STAKES: usize = 25;

pub(super) fn is_ddl(tokens: Tokens<'_>) -> bool {
    tokens.is_any(0, &["create", "alter", "drop", "truncate", "rename", "comment", "grant", "revoke"])
}

/// The existing tables and views that it changes, and whether it destroys their rows.
fn named(tokens: Tokens<'_>) -> (Vec<Name>, bool) {
    let skip = |at: usize| at + if tokens.has(at, "if exists") { 2 } else { 0 };
    let list = |at: usize| {
        items(tokens.skip(skip(at))).into_iter().filter_map(|item| Reference::at(item, 0)).map(|it| it.name).collect()
    };
    let one = |at: usize| Reference::at(tokens, skip(at)).map(|it| it.name).into_iter().collect();
    let kind = tokens.slice(0..5).find(&["table", "view", "index", "trigger"]);
    match kind {
        _ if tokens.is(0, "truncate") => (list(1 + usize::from(tokens.is(1, "table"))), true),
        Some(at) if tokens.is_any(at, &["index", "trigger"]) => {
            (tokens.find(&["on"]).map(|on| one(on + 1)).unwrap_or_default(), false)
        }
        Some(at) if tokens.is_any(0, &["drop", "rename"]) => (list(at + 1), tokens.is(0, "drop")),
        Some(at) if tokens.is(0, "alter") || tokens.has(0, "create or replace") => {
            (one(at + 1), tokens.is(0, "create"))
        }
        _ => (Vec::new(), false),
    }
}

/// The statement as far as its text tells.
pub(super) fn outline(db: &Db<'_>, tokens: Tokens<'_>) -> StatementImpact {
    StatementImpact { change: Change::Schema, lock: db.dialect.lock(tokens).map(str::to_owned), ..Default::default() }
}

/// Adds what the database knows.
pub(super) async fn stakes(db: &mut Db<'_>, tokens: Tokens<'_>, impact: &mut StatementImpact) -> Result<()> {
    let (mut names, loses_rows) = named(tokens);
    if tokens.has(0, "drop schema|database") {
        for item in items(tokens.skip(if tokens.has(2, "if exists") { 4 } else { 2 })) {
            let query = CatalogQuery::Objects { schema: Some(item.name(0).into_owned()), depth: Depth::Names };
            let objects = db.source.catalog(query).await?.objects;
            impact.notes.push(format!(
                "lazysql sees {} object(s) in {} from this connection.",
                objects.len(),
                item.name(0)
            ));
            names.extend(objects.iter().filter(|it| it.kind.is_relation()).map(|object| object.full_name()));
        }
    }
    let loses_rows = loses_rows || tokens.has(0, "drop schema|database");
    let mut next = 0;
    while let Some(name) = names.get(next).cloned() {
        next += 1;
        if impact.stakes.len() == MAX_STAKES {
            impact.notes.push(format!("At least {} more table(s) are at stake.", names.len() + 1 - next));
            break;
        }
        let Some(table) = db.relation(&name).await? else { continue };
        if impact.stakes.iter().any(|stake| stake.object == table.name) {
            continue;
        }
        let (object, has_rows) = (&table.object, table.object.kind != ObjectKind::View);
        let referrers = object.referenced_by.iter().filter(|key| key.table != table.name);
        let mut dependents: Vec<_> =
            referrers.clone().map(|key| format!("a foreign key of {}", key.table.name)).collect();
        dependents.extend(object.heirs.iter().map(|heir| format!("table {}", heir.name)));
        dependents.extend(object.triggers.iter().map(|trigger| format!("trigger {}", trigger.name)));
        if let Some(query) = db.dialect.dependents(&table.name) {
            dependents.extend(db.rows(&[query]).await?.iter().filter_map(|row| row.cell(0).text()).map(str::to_owned));
        }
        if tokens.is(0, "truncate") {
            impact.triggers.extend(table.triggers(Event::Truncate));
            names.extend(referrers.filter(|_| tokens.find(&["cascade"]).is_some()).map(|key| key.table.clone()));
        }
        let size = if has_rows && table.blind.is_none() { size(db, &table).await.ok() } else { None };
        impact.stakes.push(Stake { object: table.name.clone(), size, loses_rows: loses_rows && has_rows, dependents });
        for at in tokens.level(1).filter(|&at| tokens.is(0, "alter") && tokens.is(at, "drop") && size.is_some()) {
            let at = at + 1 + usize::from(tokens.is(at + 1, "column"));
            let at = at + if tokens.has(at, "if exists") { 2 } else { 0 };
            let Some(column) = table.position(&tokens.name(at)) else { continue };
            let filled = format!(
                "SELECT COUNT(*) FROM {} WHERE {} IS NOT NULL",
                table.quoted,
                table.column(db.dialect, "", column)
            );
            let values = db.number(&filled).await?;
            impact
                .notes
                .push(format!("Column {} holds {values} value(s), which are lost.", table.columns[column].name));
        }
    }
    Ok(())
}
