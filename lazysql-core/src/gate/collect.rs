//! The sink that caps results while they stream.

use crate::config::Limits;
use crate::driver::{Flow, RowSink};
use crate::render::cut_cell;
use crate::response::{Cut, Paging, Response, ResultSet};
use crate::text;
use crate::value::{Column, Value};

const MAX_NOTICES: usize = 20;
const MAX_NOTICE_CHARS: usize = 500;

/// Keeps no more than could fit in an answer. Rendering makes the exact cut.
pub(super) struct Collector {
    max_rows: usize,
    cell_chars: usize,
    chars_left: usize,
    paging: Option<Paging>,
    to_skip: u64,
    statement: usize,
    results: Vec<ResultSet>,
    notices: Vec<String>,
    notices_left_out: usize,
}

impl Collector {
    pub(super) fn new(limits: &Limits, max_rows: Option<u64>) -> Self {
        Self {
            max_rows: limits.rows(max_rows) as usize,
            cell_chars: limits.cell_chars(),
            chars_left: limits.response_chars(),
            paging: None,
            to_skip: 0,
            statement: 0,
            results: Vec::new(),
            notices: Vec::new(),
            notices_left_out: 0,
        }
    }

    /// Starts on the statement at `index`.
    pub(super) fn start(&mut self, index: usize, paging: Option<Paging>) {
        (self.statement, self.paging) = (index + 1, paging);
    }

    /// One row more than is kept, which tells whether there were more.
    pub(super) fn row_limit(&self) -> u64 {
        let limit = self.paging.map_or(0, |paging| paging.offset).saturating_add(self.max_rows as u64 + 1);
        limit.min(i64::MAX as u64)
    }

    /// Ends the statement, which gets a result even if it is no query.
    pub(super) fn end(&mut self, rows_affected: Option<u64>) {
        match self.results.last_mut().filter(|result| result.statement == self.statement) {
            Some(result) => result.rows_affected = rows_affected,
            None => self.results.push(ResultSet { statement: self.statement, rows_affected, ..ResultSet::default() }),
        }
    }

    /// Drops the results of all but the first `count` statements.
    pub(super) fn keep_statements(&mut self, count: usize) {
        self.results.retain(|result| result.statement <= count);
    }

    pub(super) fn finish(mut self) -> Response {
        if self.notices_left_out > 0 {
            self.notices.push(format!("…and {} more", self.notices_left_out));
        }
        let rows_affected = self.results.iter().filter_map(|result| result.rows_affected).reduce(|a, b| a + b);
        Response { results: self.results, notices: self.notices, rows_affected, ..Response::default() }
    }
}

impl RowSink for Collector {
    fn columns(&mut self, columns: Vec<Column>) {
        self.to_skip = self.paging.map_or(0, |paging| paging.offset);
        let (statement, paging) = (self.statement, self.paging);
        self.results.push(ResultSet { statement, columns: Some(columns), paging, ..ResultSet::default() });
    }

    fn row(&mut self, row: &[Value<'_>]) -> Flow {
        let Some(result) = self.results.last_mut() else { return Flow::Stop };
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return Flow::Continue;
        }
        if result.rows.len() == self.max_rows || self.chars_left == 0 {
            result.more_rows = Some(if result.rows.len() == self.max_rows { Cut::Rows } else { Cut::Size });
            return Flow::Stop;
        }
        let mut cells = Vec::with_capacity(row.len());
        for (column, value) in row.iter().enumerate() {
            let cut = cut_cell(value, self.cell_chars).inspect(|_| result.cut_cells.push((result.rows.len(), column)));
            let cell = cut.unwrap_or_else(|| value.to_static());
            let chars = match &cell {
                Value::Bytes(bytes) => 2 * bytes.len(),
                other => {
                    other.as_str().map_or(0, |text| if text.is_ascii() { text.len() } else { text.chars().count() })
                }
            };
            self.chars_left = self.chars_left.saturating_sub(chars + 1);
            cells.push(cell);
        }
        result.rows.push(cells);
        Flow::Continue
    }

    fn notice(&mut self, message: &str) {
        if self.notices.len() < MAX_NOTICES {
            self.notices.push(text::excerpt(message, MAX_NOTICE_CHARS).into_owned());
        } else {
            self.notices_left_out += 1;
        }
    }
}
