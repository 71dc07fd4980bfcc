//! Everything about one object, a fact on each line.

use std::fmt::Write;

use super::spelling::{self, Speller, one_line};
use crate::catalog::{Action, Column, ForeignKey, Identity, Index, IndexPart, Object, ObjectKind, Trigger};
use crate::text;

/// The lines of a description, each with the line end before it. Only headings start at the margin.
pub(crate) fn lines(speller: Speller<'_>, object: &Object, comment_chars: usize) -> Vec<String> {
    let mut lines = vec![format!("\n{}", one_line(&title(speller, object, comment_chars)))];
    let mut section = |heading: &str, items: Vec<String>| {
        for (at, item) in items.iter().enumerate() {
            let heading = if at == 0 && !heading.is_empty() { format!("\n{heading}:") } else { String::new() };
            lines.push(format!("{heading}\n  {}", one_line(item)));
        }
    };
    let check = |name: &str, definition: &str| named(speller, name, definition);
    section("", object.columns.iter().map(|own| column(speller, own, comment_chars)).collect());
    section("indexes", object.indexes.iter().map(|own| index(speller, own)).collect());
    section("foreign keys", object.foreign_keys.iter().map(|key| foreign_key(speller, key, object)).collect());
    section("referenced by", object.referenced_by.iter().map(|key| reference(speller, key, object)).collect());
    section("checks", object.checks.iter().map(|own| check(&own.name, &own.definition)).collect());
    section("triggers", object.triggers.iter().map(|own| trigger(speller, own)).collect());
    section("inherited by", object.heirs.iter().map(|heir| speller.relative(heir, object)).collect());
    let definition = object.definition.iter().flat_map(|sql| sql.lines());
    section("definition", definition.map(|line| line.replace('\t', "    ")).collect());
    lines
}

fn title(speller: Speller<'_>, object: &Object, comment_chars: usize) -> String {
    let mut title = format!("{} {}", spelling::kind(object.kind), speller.object(object));
    if let Some(signature) = &object.signature {
        let _ = write!(title, "{}{signature}", if signature.starts_with('(') { "" } else { " " });
    }
    if !object.labels.is_empty() {
        let _ = write!(title, " {}", spelling::labels(&object.labels));
    }
    let partitions = spelling::count(object.partitions as usize, "partition");
    let facts = [
        spelling::rows(object),
        object.engine.clone(),
        (object.no_rollback && object.kind == ObjectKind::Table).then(|| "no rollback".to_owned()),
        object.row_security.then(|| "row-level security".to_owned()),
        object.partition_key.as_ref().map(|key| format!("{partitions} by {key}")),
    ];
    let parents = object.parents.iter().map(|parent| format!("part of {}", speller.relative(parent, object)));
    for fact in facts.into_iter().flatten().chain(parents) {
        let _ = write!(title, ", {fact}");
    }
    title + &spelling::comment(object.comment.as_ref(), comment_chars)
}

fn column(speller: Speller<'_>, column: &Column, comment_chars: usize) -> String {
    let generated = column.generated.as_ref().map(|generated| {
        format!("generated ({}) {}", generated.expression, if generated.stored { "stored" } else { "virtual" })
    });
    let facts = [
        Some(speller.word(&column.name).into_owned()),
        Some(column.type_name.clone()).filter(|name| !name.is_empty()),
        (!column.labels.is_empty()).then(|| spelling::labels(&column.labels)),
        column.collation.as_ref().map(|name| format!("collate {}", speller.word(name))),
        (!column.nullable).then(|| "not null".to_owned()),
        column
            .identity
            .map(|identity| if identity == Identity::Always { "identity always" } else { "identity" }.into()),
        column.default.as_ref().map(|sql| format!("default {sql}")),
        column.on_update.as_ref().map(|sql| format!("on update {sql}")),
        generated,
        column.invisible.then(|| "invisible".to_owned()),
    ];
    words(facts) + &spelling::comment(column.comment.as_ref(), comment_chars)
}

fn words(facts: impl IntoIterator<Item = Option<String>>) -> String {
    facts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn named(speller: Speller<'_>, name: &str, fact: &str) -> String {
    if name.is_empty() { fact.to_owned() } else { format!("{}: {fact}", speller.word(name)) }
}

pub(super) fn index(speller: Speller<'_>, index: &Index) -> String {
    let part = |part: &IndexPart| {
        let mut text =
            part.column.as_ref().map(|name| speller.word(name).into()).or(part.expression.clone()).unwrap_or_default();
        if let Some(length) = part.prefix {
            let _ = write!(text, "({length})");
        }
        text + if part.descending { " desc" } else { "" }
    };
    let facts = [
        index.unique.then(|| if index.primary { "primary key" } else { "unique" }.to_owned()),
        index.method.clone(),
        Some(format!("({})", index.parts.iter().map(part).collect::<Vec<_>>().join(", "))),
        (!index.included.is_empty()).then(|| format!("include ({})", speller.list(&index.included))),
        index.predicate.as_ref().map(|sql| format!("where {sql}")),
        index.invalid.then(|| "INVALID".to_owned()),
    ];
    named(speller, if index.primary && index.name == "PRIMARY" { "" } else { &index.name }, &words(facts))
}

pub(super) fn foreign_key(speller: Speller<'_>, key: &ForeignKey, from: &Object) -> String {
    let (own, target) = (speller.list(&key.columns), speller.relative(&key.target, from));
    named(speller, &key.name, &format!("({own}) > {target}({}){}", speller.list(&key.target_columns), actions(key)))
}

fn reference(speller: Speller<'_>, key: &ForeignKey, to: &Object) -> String {
    let (table, own) = (speller.relative(&key.table, to), speller.list(&key.target_columns));
    format!("{table}({}) > ({own}){}", speller.list(&key.columns), actions(key))
}

fn actions(key: &ForeignKey) -> String {
    let rules = [("delete", key.on_delete), ("update", key.on_update)];
    let rules = rules.into_iter().filter(|(_, action)| !matches!(action, Action::NoAction | Action::Unknown));
    let rules: String = rules.map(|(event, action)| format!(" on {event} {}", spaced(&action))).collect();
    let hidden = if key.on_delete == Action::Unknown { " (actions not shown to this login)" } else { "" };
    rules + hidden + if key.deferred { " deferred" } else { "" }
}

fn spaced(variant: &impl serde::Serialize) -> String {
    text::name_of(variant).replace('_', " ")
}

fn trigger(speller: Speller<'_>, trigger: &Trigger) -> String {
    let action = trigger.action.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let facts = [
        Some(spaced(&trigger.timing)),
        Some(trigger.events.iter().map(spaced).collect::<Vec<_>>().join(" or ")),
        trigger.per_statement.then(|| "per statement".to_owned()),
        trigger.disabled.then(|| "DISABLED".to_owned()),
        Some(text::excerpt(&action, 500).into_owned()),
    ];
    named(speller, &trigger.name, &words(facts))
}
