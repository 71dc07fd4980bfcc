//! The actions of `ALTER TABLE`, and the other ways to rename a table.

use super::cursor::{Cursor, commas};
use super::{Action, Name, Op, Read, Type, column};
use crate::classify::lex::{Kind, Tokens};
use crate::rules::Trait;

/// The other words that an action starts with, on any engine.
const OTHER_ACTIONS: &str = "owner set reset enable disable attach detach cluster inherit no not of replica force options
    algorithm lock engine convert default character charset collate comment auto_increment row_format order discard import
    partition remove reorganize coalesce exchange analyze check optimize rebuild repair truncate upgrade with without
    nocheck switch merge split tablespace key_block_size secondary_load secondary_unload";

pub(super) fn read<'a>(mut cursor: Cursor<'a>, table: &Name<'a>, actions: &mut Vec<Action<'a>>) -> Read<()> {
    cursor.eat_any(&["*", "nowait"]);
    cursor.at += 2 * usize::from(cursor.tokens.is(cursor.at, "wait"));
    let is_unchecked = cursor.eat_all(&["with", "nocheck"]);
    cursor.eat_all(&["with", "check"]);
    if cursor.is_done() {
        return Err(cursor.expected("a change"));
    }
    let first = cursor.rest();
    let mut reader = Reader { table, actions, drops_columns: false };
    let mut result = Ok(());
    for (index, tokens) in commas(first).enumerate() {
        let mut action = Cursor::new(cursor.profile, tokens);
        let is_listed = index > 0 && cursor.profile.has(Trait::ListedActions);
        let read = if is_listed && first.is(0, "add") {
            reader.add(action)
        } else if is_listed && first.is(0, "drop") {
            reader.drop(action)
        } else if index > 0 && tokens.len() <= 2 && (is_listed || first.is_any(1, &["partition", "by"])) {
            Ok(())
        } else if action.eat("add") {
            reader.add(action)
        } else if action.eat("drop") {
            reader.drop(action)
        } else {
            other(action).map(|op| reader.push(tokens, op))
        };
        result = result.and(read);
    }
    for action in actions {
        if let Op::AddConstraint(constraint) = &mut action.op {
            constraint.is_validated &= !is_unchecked;
        }
    }
    result
}

struct Reader<'r, 'a> {
    table: &'r Name<'a>,
    actions: &'r mut Vec<Action<'a>>,
    /// Whether the list that one `DROP` leads has reached its columns.
    drops_columns: bool,
}

impl<'a> Reader<'_, 'a> {
    fn push(&mut self, tokens: Tokens<'a>, op: Op<'a>) {
        self.actions.push(Action { table: self.table.clone(), tokens, op });
    }

    fn add(&mut self, mut cursor: Cursor<'a>) -> Read<()> {
        if cursor.rest().has(0, "partition (|partitions|if") {
            self.push(cursor.tokens, Op::Other);
            return Ok(());
        }
        cursor.eat("column");
        let Some(list) = cursor.group() else { return column::element(cursor, self.table, self.actions) };
        commas(list).try_for_each(|item| column::element(Cursor::new(cursor.profile, item), self.table, self.actions))
    }

    fn drop(&mut self, mut cursor: Cursor<'a>) -> Read<()> {
        let rest = cursor.rest();
        let is_other = rest.len() > 1
            && (rest.is_any(0, cursor.profile.index_words) || rest.has(0, "partition|primary|period|system"))
            && !rest.is_any(1, &["cascade", "restrict"]);
        let op = if is_other {
            Op::Other
        } else {
            if cursor.eat_any(&["constraint", "check"]) || cursor.eat_all(&["foreign", "key"]) {
                self.drops_columns = false;
            } else if cursor.eat("column") || !cursor.profile.has(Trait::ListedActions) {
                self.drops_columns = true;
            }
            cursor.eat_guard();
            let name = cursor.name()?;
            if !cursor.is_done() && !cursor.eat_any(&["cascade", "restrict", "with"]) {
                return Err(cursor.expected("a comma or the end of the statement"));
            }
            if self.drops_columns { Op::DropColumn(name) } else { Op::DropConstraint(name) }
        };
        self.push(cursor.tokens, op);
        Ok(())
    }
}

fn other(mut cursor: Cursor<'_>) -> Read<Op<'_>> {
    let (tokens, verb) = (cursor.tokens, cursor.word());
    cursor.at = 1;
    let is_of_index = tokens.len() > 3 && (tokens.is(1, "constraint") || tokens.is_any(1, cursor.profile.index_words));
    match &*verb {
        "alter" | "rename" if is_of_index || tokens.is(1, "check") => Ok(Op::Other),
        "alter" => alter_column(cursor),
        "modify" | "change" => {
            cursor.eat("column");
            cursor.eat_guard();
            let from = if verb == "change" { cursor.name()? } else { cursor.clone().name()? };
            Ok(Op::Redefine { from, to: column::read(cursor)? })
        }
        "rename" if cursor.eat_any(&["to", "as"]) || tokens.len() == 2 => Ok(Op::RenameTable(cursor.name()?)),
        "rename" => {
            cursor.eat("column");
            cursor.eat_guard();
            let from = cursor.name()?;
            if !cursor.eat("to") {
                return Err(cursor.expected("TO"));
            }
            Ok(Op::RenameColumn { from, to: cursor.name()? })
        }
        "validate" if cursor.eat("constraint") => Ok(Op::Validate(cursor.name()?)),
        _ if tokens.is(1, "=") || OTHER_ACTIONS.split_ascii_whitespace().any(|known| known == verb) => Ok(Op::Other),
        _ => Err(Cursor { at: 0, ..cursor }.expected("a change, such as ADD or DROP,")),
    }
}

fn alter_column(mut cursor: Cursor<'_>) -> Read<Op<'_>> {
    cursor.eat("column");
    let start = cursor;
    let column = cursor.name()?;
    Ok(if cursor.eat("type") || cursor.eat_all(&["set", "data", "type"]) {
        let to = Type::read(&mut cursor)?;
        let using = cursor.rest().find(&["using"]).map(|at| cursor.rest().skip(at + 1));
        // The column itself, cast to the new type or not, computes nothing.
        let is_plain = |using| {
            let mut value = Cursor::new(cursor.profile, using);
            value.try_name().is_some_and(|name| name.key == column.key)
                && (!value.eat("::") || Type::read(&mut value).is_ok_and(|cast| cast.name == to.name))
                && value.is_done()
        };
        let is_computed = using.is_some_and(|using| !is_plain(using));
        Op::SetType { column, to, is_computed }
    } else if cursor.eat_all(&["set", "not", "null"]) {
        Op::SetNotNull(column)
    } else if cursor.eat_all(&["drop", "not", "null"]) {
        Op::DropNotNull(column)
    } else if cursor.eat_all(&["set", "default"]) {
        Op::SetDefault(column)
    } else if cursor.eat_all(&["drop", "default"]) {
        Op::DropDefault(column)
    } else if cursor.eat_any(&["set", "reset", "drop", "add", "restart", "options"]) {
        Op::Other
    } else if cursor.profile.has(Trait::ListedActions) || cursor.profile.has(Trait::LimitedAlter) {
        Op::Redefine { from: column, to: column::read(start)? }
    } else {
        return Err(cursor.expected("TYPE, SET or DROP"));
    })
}

/// `RENAME TABLE a TO b, c TO d`.
pub(super) fn rename_tables<'a>(mut cursor: Cursor<'a>, actions: &mut Vec<Action<'a>>) -> Read<()> {
    if !cursor.eat_any(&["table", "tables"]) {
        return Ok(());
    }
    cursor.eat_guard();
    for tokens in commas(cursor.rest()) {
        let mut pair = Cursor::new(cursor.profile, tokens);
        let table = pair.name()?;
        pair.at = tokens.find(&["to"]).ok_or_else(|| pair.expected("TO"))? + 1;
        actions.push(Action { table, tokens, op: Op::RenameTable(pair.name()?) });
    }
    Ok(())
}

/// `EXEC sp_rename 'table.column', 'name', 'COLUMN'`.
pub(super) fn rename_by_procedure<'a>(cursor: Cursor<'a>, actions: &mut Vec<Action<'a>>) {
    let tokens = cursor.tokens;
    if !(0..6).any(|at| tokens.is_name(at) && tokens.folded(at) == "sp_rename") {
        return;
    }
    let mut strings = (0..tokens.len()).filter(|&at| tokens.kind(at) == Kind::String);
    let (Some(old), Some(new)) = (strings.next(), strings.next()) else { return };
    let kind = strings.next().map(|at| tokens.folded(at)).unwrap_or_default();
    let name = |at, written: &str| {
        let key = written.replace(['[', ']', '"'], "").to_ascii_lowercase();
        let unqualified = key.strip_prefix(cursor.profile.default_schema).and_then(|rest| rest.strip_prefix('.'));
        Name {
            key: unqualified.unwrap_or(&key).to_owned().into(),
            written: written.to_owned().into(),
            span: tokens.span(at),
        }
    };
    let (path, to) = (tokens.value(old), name(new, &tokens.value(new)));
    let is_column = kind == "column" || kind.is_empty() && path.matches('.').count() > 1;
    let (table, op) = match path.rsplit_once('.') {
        Some((table, column)) if is_column => (name(old, table), Op::RenameColumn { from: name(old, column), to }),
        _ if matches!(&*kind, "" | "object") => (name(old, &path), Op::RenameTable(to)),
        _ => return,
    };
    actions.push(Action { table, tokens, op });
}
