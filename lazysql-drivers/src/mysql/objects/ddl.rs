//! What `SHOW CREATE` tells any login, and `information_schema` only some.

use lazysql_core::catalog::{Action, Object, ObjectKind};
use lazysql_core::classify::Grammar;
use lazysql_core::classify::lex::{Kind, Lexed, Tokens};
use lazysql_core::dialect::MySql;

use crate::create_table;

/// Adds a table's checks, partitioning and the actions of its foreign keys.
pub(super) fn describe(table: &mut Object, ddl: Option<&str>) {
    let lexed = Lexed::new(MySql.lexicon(), ddl.unwrap_or_default());
    let tokens = lexed.tokens();
    // The usual collation is the table's. Without the DDL it can't be told from the others.
    let own = |name: &str| create_table::items(tokens).any(|item| item.name(0) == name && item.has(1, "… collate"));
    let is_table = table.kind == ObjectKind::Table;
    for column in table.columns.iter_mut().filter(|column| column.collation.is_some()) {
        column.collation.take_if(|_| !is_table || !own(&column.name));
    }
    table.definition = ddl.map(|ddl| without_connection(ddl, tokens));
    if !is_table {
        return;
    }
    table.checks = create_table::checks(tokens);
    for item in create_table::items(tokens).filter(|item| item.is(0, "constraint") && item.is(2, "foreign")) {
        if let Some(key) = table.foreign_keys.iter_mut().find(|key| key.name == item.name(1)) {
            (key.on_delete, key.on_update) = (action(item, "delete"), action(item, "update"));
        }
    }
    if let Some(by) = tokens.level(0).find(|&at| tokens.has(at, "partition by")) {
        let end = tokens.after(by + tokens.skip(by).until(Kind::Open));
        table.partition_key = Some(tokens.slice(by + 2..end).source().to_owned());
        table.partitions =
            match tokens.level(end).find(|&at| tokens.kind(at) == Kind::Open && tokens.is(at + 1, "partition")) {
                Some(list) => tokens.inside(list).split(&[","]).count() as u64,
                None => tokens.text(end + 1).parse().unwrap_or(1),
            };
    }
}

/// The options of a table on another server can hold that server's password.
fn without_connection(ddl: &str, tokens: Tokens<'_>) -> String {
    let mut shown = ddl.to_owned();
    let is_secret = |at: &usize| {
        matches!(&*tokens.folded(at.wrapping_sub(2)), "connection" | "comment" | "option_list" | "remote_password")
            && tokens.is(at.wrapping_sub(1), "=")
            && tokens.kind(*at) == Kind::String
            && (!tokens.is(at - 2, "comment") || tokens.folded(*at).contains("password \""))
    };
    for at in (0..tokens.len()).rev().filter(is_secret) {
        shown.replace_range(tokens.span(at), "'***'");
    }
    shown
}

/// InnoDB checks at once either way, so RESTRICT is no different from NO ACTION.
fn action(key: Tokens<'_>, event: &str) -> Action {
    let actions = [("cascade", Action::Cascade), ("set null", Action::SetNull), ("set default", Action::SetDefault)];
    let found = actions.into_iter().find(|(words, _)| key.has(0, &format!("… on {event} {words}")));
    found.map_or(Action::NoAction, |(_, action)| action)
}

pub(super) fn describe_sequence(sequence: &mut Object, ddl: Option<&str>) {
    let lexed = Lexed::new(MySql.lexicon(), ddl.unwrap_or_default());
    let tokens = lexed.tokens();
    sequence.signature = tokens.find(&["start"]).map(|start| tokens.skip(start).source().to_owned());
    (sequence.definition, sequence.engine) = (ddl.map(str::to_owned), None);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_servers_password_stays_out_of_a_definition() {
        let mut table = Object::default();
        describe(&mut table, Some("CREATE TABLE `t` (`a` int) COMMENT='kept' CONNECTION='mysql://u:canary@h/d/t'"));
        assert_eq!(table.definition.unwrap(), "CREATE TABLE `t` (`a` int) COMMENT='kept' CONNECTION='***'");
    }
}
