//! Hands an answer's result sets to a sink.

use std::collections::BTreeSet;

use lazysql_core::driver::{Flow, RowSink};
use lazysql_core::{Code, Column, Error, Result, Value};
use tiberius::{ColumnData, QueryItem, Row};

use super::values;

/// The end of the name that the server gives the one column of `FOR JSON` and `FOR XML`.
const DOCUMENT: &str = "_F52E2B61-18A1-11d1-B105-00805F49916B";
const MAX_DOCUMENT_BYTES: usize = 64 << 20;

pub(super) struct Delivery<'a> {
    sink: &'a mut dyn RowSink,
    sets: usize,
    /// How many rows the last result set has had, delivered or not.
    rows: u64,
    flow: Flow,
    /// The server sends a document in rows of about 2,000 characters, which mean nothing apart.
    document: Option<String>,
    is_too_large: bool,
    /// The columns of this result set that a notice has been given for.
    doubted: BTreeSet<usize>,
}

impl<'a> Delivery<'a> {
    pub fn new(sink: &'a mut dyn RowSink) -> Self {
        Self {
            sink,
            sets: 0,
            rows: 0,
            flow: Flow::Continue,
            document: None,
            is_too_large: false,
            doubted: BTreeSet::new(),
        }
    }

    pub fn pass(&mut self, item: QueryItem) {
        match item {
            QueryItem::Metadata(set) => {
                self.end_document();
                (self.sets, self.rows, self.flow) = (self.sets + 1, 0, Flow::Continue);
                self.doubted.clear();
                self.document = matches!(set.columns(), [only] if only.name().ends_with(DOCUMENT)).then(String::new);
                self.sink.columns(set.columns().iter().map(values::column).collect());
            }
            QueryItem::Row(row) => {
                self.rows += 1;
                if self.flow == Flow::Continue {
                    self.row(&row);
                }
            }
        }
    }

    fn row(&mut self, row: &Row) {
        if let (Some(document), Some((_, ColumnData::String(Some(part))))) = (&mut self.document, row.cells().next()) {
            document.push_str(part);
            if document.len() > MAX_DOCUMENT_BYTES {
                (self.document, self.is_too_large, self.flow) = (None, true, Flow::Stop);
            }
            return;
        }
        let mut cells = Vec::with_capacity(row.len());
        for (index, (column, data)) in row.cells().enumerate() {
            let (value, doubt) = values::value(column.column_type(), data);
            if let Some(doubt) = doubt.filter(|_| self.doubted.insert(index)) {
                self.sink.notice(&format!("Column {} ({}): {doubt}", index + 1, column.name()));
            }
            cells.push(value);
        }
        self.flow = self.sink.row(&cells);
    }

    fn end_document(&mut self) {
        if let Some(document) = self.document.take().filter(|document| !document.is_empty()) {
            let _ = self.sink.row(&[Value::Text(document.into())]);
        }
    }

    /// Whether the sink wants no more of the result set with this number, from 1.
    pub fn has_had_enough_of(&self, set: Option<usize>) -> bool {
        self.flow == Flow::Stop && set.is_some_and(|set| set <= self.sets)
    }

    /// Gives the number of rows in the last result set.
    pub fn finish(mut self) -> Result<u64> {
        self.end_document();
        if self.is_too_large {
            let cause = format!("the FOR JSON or FOR XML document is larger than {} MiB", MAX_DOCUMENT_BYTES >> 20);
            return Err(Error::new(Code::TooLarge, cause).help("narrow the query with TOP or WHERE"));
        }
        Ok(self.rows)
    }
}

/// A sink that keeps every row of every result set.
#[derive(Default)]
pub(super) struct Tables(pub Vec<Vec<Vec<Value<'static>>>>);

impl RowSink for Tables {
    fn columns(&mut self, _: Vec<Column>) {
        self.0.push(Vec::new());
    }

    fn row(&mut self, row: &[Value<'_>]) -> Flow {
        if let Some(table) = self.0.last_mut() {
            table.push(row.iter().map(Value::to_static).collect());
        }
        Flow::Continue
    }

    fn notice(&mut self, _: &str) {}
}
