//! Counts the rows of listed tables. Each count is a read that the gate judges, so a view that hides a call never runs.

use super::lookup::Lookup;
use super::read::Capped;
use super::submit::Routed;
use super::{OnWrite, Request};
use crate::catalog::{Object, ObjectKind};
use crate::error::{Code, Error, Result};
use crate::response::ResultSet;
use crate::schema::spelling::Speller;
use crate::schema::{Counts, ObjectsRequest};
use crate::value::Value;

/// The most rows of a table that is counted without being asked to.
const SMALL: u64 = 100_000;
const TABLES_PER_READ: usize = 50;

impl Lookup<'_> {
    /// Replaces estimates with counts, and says why any count is missing.
    pub async fn count_rows(self, objects: &mut [Object], request: &ObjectsRequest) -> Result<Vec<String>> {
        let is_wanted = |object: &&mut Object| match request.counts {
            _ if object.rows_exact => false,
            Counts::Estimated => false,
            Counts::OfSmallTables => object.kind == ObjectKind::Table && object.rows.is_none_or(|rows| rows <= SMALL),
            Counts::Exact => object.kind.is_relation(),
        };
        let mut wanted: Vec<_> = objects.iter_mut().filter(is_wanted).collect();
        let mut notices = Vec::new();
        for batch in wanted.chunks_mut(TABLES_PER_READ) {
            if self.count(batch, request).await.is_ok() {
                continue;
            }
            for table in batch.chunks_mut(1) {
                let Err(error) = self.count(table, request).await else { continue };
                notices.push(format!("{} wasn't counted: {}", Speller(self.dialect).object(table[0]), error.message));
                match error.code {
                    Code::Cancelled | Code::ConnectionFailed | Code::ConnectionLost => return Err(error),
                    Code::Timeout => return Ok([notices, vec!["Nor were the tables after it.".to_owned()]].concat()),
                    _ => {}
                }
            }
        }
        Ok(notices)
    }

    async fn count(self, tables: &mut [&mut Object], request: &ObjectsRequest) -> Result<()> {
        let most = (request.counts != Counts::Exact).then_some(SMALL + 1);
        let count = |table: &&mut Object| {
            let name = table.full_name().quoted(self.dialect);
            // An estimate can be far too low.
            let rows = most.map_or(name.clone(), |most| {
                format!("({}) AS few", self.dialect.first_rows(&format!("1 AS one FROM {name}"), most))
            });
            format!("(SELECT count(*) FROM {rows})")
        };
        let sql = format!("SELECT {}", tables.iter().map(count).collect::<Vec<_>>().join(", "));
        let counted = self.read(Request { caller: request.caller.clone(), ..Request::new(sql) }).await?;
        for (table, count) in tables.iter_mut().zip(counted.rows.iter().flatten()) {
            if let Value::Int(rows) = *count {
                let rows = rows.unsigned_abs();
                (table.rows, table.rows_exact) = (Some(rows), Some(rows) != most);
            }
        }
        Ok(())
    }

    /// Judges and runs one read that lazysql composed, and gives its whole result.
    pub async fn read(self, request: Request) -> Result<ResultSet> {
        let mut connection = self.connection.clone();
        let (limits, plenty) = (&mut connection.limits, Some(u32::MAX.into()));
        (limits.max_rows, limits.max_cell_chars, limits.max_response_chars) = (Some(i32::MAX as u64), plenty, plenty);
        match self.gate.route(&connection, &request.on_write(OnWrite::Refuse), &mut Capped).await? {
            Routed::Answered(mut response) => Ok(response.results.pop().unwrap_or_default()),
            Routed::Held(_) => Err(Error::new(Code::NeedsReview, "this is not a plain read")),
        }
    }
}
