//! Turns a response into the text that its caller gets.

mod fit;
mod json;

pub(crate) use fit::cut_cell;

use crate::response::{Cut, Response, ResultSet};

/// The form of a payload.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// Compact JSON, with `status` first and `rows` last.
    #[default]
    Json,
}

impl Response {
    /// Sets [`Response::text`], first cutting whatever would take it past `max_chars`.
    #[must_use]
    pub fn rendered(mut self, format: Format, max_chars: usize) -> Self {
        self.text = fit::fit(&mut self, max_chars, |response| match format {
            Format::Json => json::render(response),
        });
        self
    }
}

/// Says what was cut from a result, and how to get the rest.
fn cut_note(result: &ResultSet) -> Option<String> {
    let shown = result.rows.len();
    let rows = result.more_rows.map(|cut| {
        let limit = match cut {
            Cut::Rows => "the row limit",
            Cut::Size => "the answer's size limit",
        };
        match result.paging {
            None => format!("Only {shown} rows are shown ({limit}); the statement itself ran in full."),
            Some(_) if shown == 0 => format!("No row fits within {limit}; send it alone, or select fewer columns."),
            Some(paging) => format!(
                "More rows follow ({limit}); repeat with offset {}.{}",
                paging.offset + shown as u64,
                if paging.is_ordered { "" } else { " Add an ORDER BY first: without one, pages have no stable order." }
            ),
        }
    });
    let cells = (!result.cut_cells.is_empty()).then(|| {
        format!("{} long cell(s) end in …[+N chars]; select a substring for the rest.", result.cut_cells.len())
    });
    rows.into_iter().chain(cells).reduce(|rows, cells| format!("{rows} {cells}"))
}
