//! The whole answer to one of a driver's own small queries.

use lazysql_core::driver::{Flow, RowSink};
use lazysql_core::{Column, Value};

/// A sink that keeps every row.
#[derive(Default)]
pub(crate) struct Collected(pub Vec<Vec<Value<'static>>>);

impl RowSink for Collected {
    fn columns(&mut self, _: Vec<Column>) {}

    fn row(&mut self, row: &[Value<'_>]) -> Flow {
        self.0.push(row.iter().map(Value::to_static).collect());
        Flow::Continue
    }

    fn notice(&mut self, _: &str) {}
}
