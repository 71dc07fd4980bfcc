//! Gives an error about an unknown table or column its position, and the nearest real names.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::Gate;
use super::lookup::Lookup;
use crate::catalog::{Name, Object};
use crate::classify::lex::{Kind, Lexed, Tokens};
use crate::config::Connection;
use crate::error::{Code, Error};
use crate::schema::mentions::{self, Mention};
use crate::schema::spelling::Speller;
use crate::schema::suggest;
use crate::text;

/// Advice mustn't hold up the error for long.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_TABLES: usize = 12;

impl Gate {
    /// Improves the error that a server gave for `sql`. If the catalog can't be read, it stays as it is.
    pub(super) async fn advise(
        &self,
        connection: &Connection,
        cancel: &CancellationToken,
        sql: &str,
        error: &mut Error,
    ) {
        if !matches!(error.code, Code::UnknownTable | Code::UnknownColumn) {
            return;
        }
        let Ok(lookup) = self.lookup(connection, cancel) else { return };
        let Some(grammar) = lookup.dialect.grammar() else { return };
        let lexed = Lexed::new(grammar.lexicon(), sql);
        let index = error.sql.statement.map_or(0, |number| number - 1);
        let Some(statement) = crate::classify::statements(grammar, lexed.tokens()).nth(index) else { return };
        let tables = mentions::tables(grammar, statement);

        // Without a position from the server, a script's error points at its statement.
        let offset = error.sql.line.zip(error.sql.column).map(|(line, column)| text::offset_of(sql, line, column));
        let offset = offset.filter(|offset| *offset > statement.whole().start);
        let is_table = error.code == Code::UnknownTable;
        // A name that isn't in the text stands in a view or a trigger.
        let Some(at) = suggest::culprit(statement, &error.message, offset, is_table.then_some(&tables)) else { return };
        if offset.is_none() {
            *error = error.clone().at(sql, statement.span(statement.path_start(at)).start);
        }
        let advice = async {
            if is_table {
                table(lookup, statement, at, &tables).await
            } else {
                column(lookup, statement, at, &tables).await
            }
        };
        if let Ok(Some(advice)) = tokio::time::timeout(PATIENCE, advice).await {
            error.help = Some(advice);
        }
    }
}

async fn table(lookup: Lookup<'_>, statement: Tokens<'_>, at: usize, tables: &[Mention]) -> Option<String> {
    let speller = Speller(lookup.dialect);
    if statement.kind(at + 1) == Kind::Dot {
        return suggest::aliases(speller, tables);
    }
    let all = lookup.names().await.ok()?;
    let relations: Vec<_> = all.iter().filter(|object| object.kind.is_relation()).collect();
    Some(suggest::table(speller, &Name::ending_at(statement, at), &relations))
}

async fn column(lookup: Lookup<'_>, statement: Tokens<'_>, at: usize, tables: &[Mention]) -> Option<String> {
    let typo = Name::ending_at(statement, at);
    let mut nearby: Vec<_> = tables.iter().collect();
    nearby.sort_by_key(|table| (typo.schema.as_ref() != Some(&table.alias), table.at.abs_diff(at)));
    let mut found: Vec<(&Mention, Object)> = Vec::new();
    for table in nearby.into_iter().take(MAX_TABLES) {
        found.extend(lookup.relation(&table.name).await.ok().flatten().map(|object| (table, object)));
    }
    let (speller, found): (_, Vec<_>) =
        (Speller(lookup.dialect), found.iter().map(|(table, object)| (*table, object)).collect());
    suggest::column(speller, &typo, &found)
        .or_else(|| typo.schema.as_ref().and_then(|_| suggest::aliases(speller, tables)))
}
