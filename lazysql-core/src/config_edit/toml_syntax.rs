//! Sets and removes values in a tool's TOML file.

use std::ops::Range;
use std::path::Path;

use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item, Table, TableLike};

use super::layout::{malformed, split_mark};
use super::syntax::{Scaffold, Syntax, nested};
use super::toml::{TomlText, carry_over};
use crate::error::Result;

pub(super) struct Toml;

impl Syntax for Toml {
    fn read(&self, file: &Path, text: &str) -> Result<Value> {
        Ok(from_item(TomlText::parse(file, text)?.document.as_item()))
    }

    fn set(&self, file: &Path, text: &str, keys: &[&str], value: &Value, _: &mut Scaffold) -> Result<String> {
        let mut toml = TomlText::parse(file, text)?;
        let (mut table, mut depth) = (toml.document.as_item_mut(), 0);
        while depth + 1 < keys.len() && table.get(keys[depth]).is_some() {
            table = &mut table[keys[depth]];
            depth += 1;
        }
        let key = keys[depth];
        if !table.is_table_like() {
            return Err(malformed(file, text, 0, &format!("`{}` must be a table", keys[..depth].join("."))));
        }
        // A whole entry goes at the very end, where it parts no comment from its table.
        if keys.len() <= 2 && table.is_table() && table.get(key).is_none() {
            return Ok(rewrite(text, |body| {
                let gap = if body.is_empty() {
                    ""
                } else if body.ends_with('\n') {
                    "\n"
                } else {
                    "\n\n"
                };
                format!("{body}{gap}{}", self.show(keys, value))
            }));
        }
        let mut new = to_toml(&nested(&keys[depth + 1..], value.clone()));
        if let Some(old) = table.get(key).and_then(Item::as_value) {
            *new.decor_mut() = old.decor().clone();
        }
        table[key] = new.into();
        Ok(toml.text())
    }

    fn remove(&self, file: &Path, text: &str, keys: &[&str], _: &Scaffold) -> Result<String> {
        let [tables @ .., key] = keys else { return Ok(text.to_owned()) };
        let mut toml = TomlText::parse(file, text)?;
        if tables.iter().try_fold(toml.document.as_item(), |item, key| item.get(key)).is_some_and(Item::is_value) {
            let table = tables.iter().fold(toml.document.as_item_mut(), |item, key| &mut item[key]);
            table.as_table_like_mut().map(|table| table.remove(key));
            return Ok(toml.text());
        }
        // `toml_edit` would also drop the comments above what it removes.
        Ok(rewrite(text, |body| {
            let (mut kept, mut cuts) = (body.to_owned(), Vec::new());
            if let Ok(document) = Document::parse(body)
                && let Some(item) = keys.iter().try_fold(document.as_item(), |item, key| item.get(key))
            {
                lines_of(item, body, &mut cuts);
            }
            cuts.sort_by_key(|cut| cut.start);
            cuts.into_iter().rev().for_each(|cut| kept.replace_range(cut, ""));
            kept
        }))
    }

    fn show(&self, keys: &[&str], value: &Value) -> String {
        let table = to_toml(value).as_inline_table().cloned().unwrap_or_default().into_table();
        let document = keys.iter().rev().fold(table, |inner, key| {
            let mut outer = Table::from_iter([(*key, Item::Table(inner))]);
            outer.set_implicit(true);
            outer
        });
        DocumentMut::from(document).to_string()
    }
}

/// Changes whole lines, and keeps the byte-order mark and the line ends.
fn rewrite(text: &str, edit: impl FnOnce(&str) -> String) -> String {
    let (mark, body) = split_mark(text);
    format!("{mark}{}", carry_over(body, body, &edit(body)))
}

/// The lines that define an item: each header with its values and the blank line above it, or a key with its value.
fn lines_of(item: &Item, text: &str, cuts: &mut Vec<Range<usize>>) {
    let Some(table) = item.as_table() else {
        return cuts.extend(item.span().map(|span| whole_lines(text, span)));
    };
    let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
    let own = header.map(|header| {
        let values = table.get_values().into_iter().filter_map(|(_, value)| value.span());
        let lines = whole_lines(text, header.start..values.map(|span| span.end).max().unwrap_or(header.end));
        let above = text[..lines.start].split_inclusive('\n').next_back();
        lines.start - above.filter(|line| matches!(*line, "\n" | "\r\n")).map_or(0, str::len)..lines.end
    });
    let mut inner = Vec::new();
    table.iter().for_each(|(_, item)| lines_of(item, text, &mut inner));
    inner.retain(|cut| own.as_ref().is_none_or(|own| !own.contains(&cut.start)));
    cuts.extend(own.into_iter().chain(inner));
}

fn whole_lines(text: &str, span: Range<usize>) -> Range<usize> {
    let start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
    start..text[span.end..].find('\n').map_or(text.len(), |newline| span.end + newline + 1)
}

fn from_item(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => from_value(value),
        Item::Table(table) => from_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| from_table(table)).collect(),
    }
}

fn from_table(table: &dyn TableLike) -> Value {
    table.iter().map(|(key, item)| (key, from_item(item))).collect()
}

fn from_value(value: &toml_edit::Value) -> Value {
    use toml_edit::Value::*;
    match value {
        String(text) => text.value().as_str().into(),
        Integer(number) => (*number.value()).into(),
        Float(number) => (*number.value()).into(),
        Boolean(flag) => (*flag.value()).into(),
        Datetime(time) => time.value().to_string().into(),
        Array(values) => values.iter().map(from_value).collect(),
        InlineTable(table) => from_table(table),
    }
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        Value::String(text) => text.into(),
        Value::Array(values) => values.iter().map(to_toml).collect(),
        Value::Object(table) => table.iter().map(|(key, value)| (key, to_toml(value))).collect(),
    }
}
