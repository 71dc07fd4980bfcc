//! What the driver itself needs from the catalog.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use lazysql_core::{Result, Value};
use postgres_protocol::Oid;
use tokio_postgres::types::{Kind, Type};

use super::request::Request;
use super::wire::{Event, Wire};

/// How long the name of a user's type is remembered. Types can be renamed.
const NAME_LIFETIME: Duration = Duration::from_secs(10);

/// The names of the types that aren't built in: enums, composites and those of extensions.
#[derive(Default)]
pub(super) struct TypeNames {
    names: HashMap<Oid, String>,
    oldest: Option<Instant>,
}

impl TypeNames {
    /// A type's short name, such as `int4` or `int4[]`; empty if it is unknown.
    pub fn name(&self, oid: Oid) -> String {
        match &Type::from_oid(oid) {
            Some(array) if let (Kind::Array(element), true) = (array.kind(), array.name().starts_with('_')) => {
                format!("{}[]", element.name())
            }
            Some(built_in) => built_in.name().to_owned(),
            None => self.names.get(&oid).cloned().unwrap_or_default(),
        }
    }

    /// The types of an event's columns that have no name yet.
    pub fn missing(&self, event: &Event) -> Vec<Oid> {
        let Event::Columns(columns) = event else { return Vec::new() };
        let types = columns.iter().map(|(_, oid)| *oid);
        types.filter(|oid| Type::from_oid(*oid).is_none() && !self.names.contains_key(oid)).collect()
    }

    pub fn forget_old(&mut self) {
        if self.oldest.is_some_and(|oldest| oldest.elapsed() > NAME_LIFETIME) {
            *self = Self::default();
        }
    }

    /// Looks names up, in whatever transaction is open.
    pub async fn learn(&mut self, wire: &mut Wire, oids: &[Oid]) -> Result<()> {
        if oids.is_empty() {
            return Ok(());
        }
        let list = oids.iter().map(Oid::to_string).collect::<Vec<_>>().join(",");
        let list = Value::Text(format!("{{{list}}}").into());
        let rows = wire.rows(Request::new().statement(include_str!("type_names.sql"), &[Some(&list)], None)?).await?;
        self.oldest.get_or_insert_with(Instant::now);
        self.names.extend(oids.iter().copied().zip(rows.into_iter().map(|row| row.into_iter().flatten().collect())));
        Ok(())
    }

    /// Sends a request that only describes a statement, and returns the types that it would need names for.
    pub async fn missing_for(&self, wire: &mut Wire, describe: Request) -> Result<Vec<Oid>> {
        wire.send(describe).await?;
        let mut missing = Vec::new();
        while let Some(event) = wire.next().await? {
            missing.extend(self.missing(&event));
        }
        Ok(missing)
    }
}

/// The indexes that queries can't use, as a failed `CONCURRENTLY` leaves them.
pub(super) async fn invalid_indexes(wire: &mut Wire) -> Result<Vec<String>> {
    let rows = wire.rows(Request::new().commands([include_str!("invalid_indexes.sql")])?).await?;
    Ok(rows.into_iter().flatten().flatten().collect())
}
