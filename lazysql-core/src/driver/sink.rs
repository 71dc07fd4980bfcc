//! Where a driver sends rows.

use crate::value::{Column, Value};

/// Whether a sink wants more rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub enum Flow {
    /// Send the next row.
    Continue,
    /// Send no more rows.
    Stop,
}

/// Receives results as they stream, so that a driver never holds more than a few rows.
pub trait RowSink: Send {
    /// Starts a result set, also one with no rows. A statement that returns no result set never calls it.
    fn columns(&mut self, columns: Vec<Column>);

    /// Takes the next row, with a value for each column.
    fn row(&mut self, row: &[Value<'_>]) -> Flow;

    /// Takes a notice or warning from the server, such as `WARNING: Data truncated for column 'a'`.
    fn notice(&mut self, message: &str);
}
