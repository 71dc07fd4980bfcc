//! Parameters on their way in, and rows on their way out.

use lazysql_core::Value;
use lazysql_core::driver::{Flow, RowSink};
use rusqlite::Row;
use rusqlite::types::{Value as Bound, ValueRef};

/// A parameter in SQLite's storage classes. A number that none of them holds exactly stays text, with a notice.
pub(super) fn bound(value: &Value<'_>, sink: &mut dyn RowSink) -> Bound {
    match value {
        Value::Null => Bound::Null,
        Value::Bool(value) => Bound::Integer(i64::from(*value)),
        Value::Int(value) => Bound::Integer(*value),
        Value::Float(value) => Bound::Real(*value),
        Value::Decimal(text) => exact_number(text).unwrap_or_else(|| {
            sink.notice("WARNING: a number with more digits than SQLite's numbers hold was bound as text");
            Bound::Text(text.to_string())
        }),
        Value::Text(text) => Bound::Text(text.to_string()),
        Value::Bytes(bytes) => Bound::Blob(bytes.to_vec()),
    }
}

fn exact_number(text: &str) -> Option<Bound> {
    fn digits(number: &str) -> String {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(|c: char| !c.is_ascii_digit(), "").trim_matches('0').to_owned()
    }
    if let Ok(integer) = text.parse() {
        return Some(Bound::Integer(integer));
    }
    let real: f64 = text.parse().ok()?;
    (!real.is_nan() && digits(text) == digits(&format!("{real:e}"))).then_some(Bound::Real(real))
}

/// A text or a blob is its length: their bytes lie end to end.
enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(usize),
    Blob(usize),
}

/// Rows packed to cross between threads, without an allocation for each cell.
#[derive(Default)]
pub(super) struct Rows {
    width: usize,
    cells: Vec<Cell>,
    bytes: Vec<u8>,
}

impl Rows {
    pub fn push(&mut self, row: &Row<'_>) -> rusqlite::Result<()> {
        self.width = row.as_ref().column_count();
        for index in 0..self.width {
            let mut keep = |bytes: &[u8]| {
                self.bytes.extend_from_slice(bytes);
                bytes.len()
            };
            self.cells.push(match row.get_ref(index)? {
                ValueRef::Null => Cell::Null,
                ValueRef::Integer(n) => Cell::Integer(n),
                ValueRef::Real(x) => Cell::Real(x),
                ValueRef::Text(text) => Cell::Text(keep(text)),
                ValueRef::Blob(blob) => Cell::Blob(keep(blob)),
            });
        }
        Ok(())
    }

    /// The memory that they take.
    pub fn size(&self) -> usize {
        size_of_val(self.cells.as_slice()) + self.bytes.len()
    }

    pub fn deliver(self, sink: &mut dyn RowSink) -> Flow {
        let (mut row, mut rest) = (Vec::with_capacity(self.width), self.bytes.as_slice());
        let mut take = |length| rest.split_off(..length).unwrap_or_default();
        for cell in self.cells {
            row.push(match cell {
                Cell::Null => Value::Null,
                Cell::Integer(n) => Value::Int(n),
                Cell::Real(x) if x.is_finite() => Value::Float(x),
                Cell::Real(x) => Value::Decimal(if x > 0.0 { "Inf" } else { "-Inf" }.into()),
                Cell::Text(length) => {
                    let bytes = take(length);
                    str::from_utf8(bytes).map_or(Value::Bytes(bytes.into()), |text| Value::Text(text.into()))
                }
                Cell::Blob(length) => Value::Bytes(take(length).into()),
            });
            if row.len() == self.width {
                if sink.row(&row) == Flow::Stop {
                    return Flow::Stop;
                }
                row.clear();
            }
        }
        Flow::Continue
    }
}
