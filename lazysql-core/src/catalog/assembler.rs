//! Builds objects from the flat rows of a driver's catalog queries.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use super::{ForeignKey, Index, Object};
use crate::error::{Code, Error, Result};

/// Gathers the parts of objects, each given in its serde form, so that a driver's SQL can make them as JSON.
///
/// ```
/// # use lazysql_core::catalog::Assembler;
/// let mut parts = Assembler::default();
/// parts.add("object", "7", 0, r#"{"schema":"main","name":"tag","kind":"table"}"#)?;
/// parts.add("column", "7", 1, r#"{"name":"id","type":"int","nullable":false}"#)?;
/// assert_eq!(parts.finish()?[0].columns[0].name, "id");
/// # Ok::<(), lazysql_core::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Assembler(BTreeMap<String, Parts>);

#[derive(Debug, Default)]
struct Parts {
    object: Map<String, Json>,
    columns: Vec<(i64, super::Column)>,
    indexes: Vec<(i64, Index)>,
    foreign_keys: Vec<(i64, ForeignKey)>,
    referenced_by: Vec<(i64, ForeignKey)>,
    checks: Vec<super::Check>,
    triggers: Vec<super::Trigger>,
}

impl Assembler {
    /// Adds a part to the object that the driver calls `owner`. Parts can come in any order.
    ///
    /// `part` is `object`, `column`, `index`, `foreign_key`, `referenced_by`, `check` or `trigger`. `position` orders
    /// columns. An index or a foreign key with a name may come a column at a time, and then it orders those.
    /// An object may come in pieces too, each with some of its fields.
    pub fn add(&mut self, part: &str, owner: &str, position: i64, json: &str) -> Result<()> {
        let parts = self.0.entry(owner.to_owned()).or_default();
        match part {
            "object" => merge(&mut parts.object, parse(part, json)?),
            "column" => parts.columns.push((position, parse(part, json)?)),
            "index" => parts.indexes.push((position, parse(part, json)?)),
            "foreign_key" => parts.foreign_keys.push((position, parse(part, json)?)),
            "referenced_by" => parts.referenced_by.push((position, parse(part, json)?)),
            "check" => parts.checks.push(parse(part, json)?),
            "trigger" => parts.triggers.push(parse(part, json)?),
            _ => return Err(unreadable(part, "there is no such part")),
        }
        Ok(())
    }

    /// The objects. Parts whose owner never came are dropped.
    pub fn finish(self) -> Result<Vec<Object>> {
        self.0.into_values().filter(|parts| parts.object.contains_key("name")).map(Parts::finish).collect()
    }
}

impl Parts {
    fn finish(mut self) -> Result<Object> {
        let mut object: Object =
            serde_json::from_value(self.object.into()).map_err(|cause| unreadable("object", cause))?;
        self.columns.sort_by_key(|(position, _)| *position);
        object.columns.extend(self.columns.into_iter().map(|(_, column)| column));
        self.indexes.sort_by(|(i, a), (j, b)| (!a.primary, &a.name, i).cmp(&(!b.primary, &b.name, j)));
        for (_, index) in self.indexes {
            match object.indexes.last_mut() {
                Some(last) if last.name == index.name && !index.name.is_empty() => {
                    last.parts.extend(index.parts);
                    last.included.extend(index.included);
                }
                _ => object.indexes.push(index),
            }
        }
        object.foreign_keys.extend(join(self.foreign_keys));
        object.referenced_by.extend(join(self.referenced_by));
        object.checks.append(&mut self.checks);
        object.checks.sort_by(|a, b| a.name.cmp(&b.name));
        object.triggers.append(&mut self.triggers);
        object.triggers.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(object)
    }
}

fn merge(object: &mut Map<String, Json>, piece: Map<String, Json>) {
    for (field, value) in piece {
        match (object.get_mut(&field), value) {
            (_, Json::Null) => {}
            (Some(Json::Array(list)), Json::Array(more)) => list.extend(more),
            (_, value) => drop(object.insert(field, value)),
        }
    }
}

fn join(mut pieces: Vec<(i64, ForeignKey)>) -> Vec<ForeignKey> {
    pieces.sort_by(|(i, a), (j, b)| (&a.table, &a.name, i).cmp(&(&b.table, &b.name, j)));
    let mut keys: Vec<ForeignKey> = Vec::new();
    for (_, piece) in pieces {
        match keys.last_mut() {
            Some(key) if key.table == piece.table && key.name == piece.name && !key.name.is_empty() => {
                key.columns.extend(piece.columns);
                key.target_columns.extend(piece.target_columns);
            }
            _ => keys.push(piece),
        }
    }
    keys
}

fn parse<T: DeserializeOwned>(part: &str, json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| unreadable(part, cause))
}

fn unreadable(part: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::SqlError, format!("the catalog gave a `{part}` that lazysql can't read: {cause}"))
        .help("query the server's catalog directly, and report this with the server's version")
}
