//! A row's exact values, packed into one text so that rows are cheap to keep, compare and store.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::value::Value;

/// Each cell is a letter for its kind, then `content,` or, for text, `length:content`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Row(String);

/// One packed cell. Two are equal only if their values are identical.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Packed<'a>(&'a str);

impl Row {
    pub fn pack(values: &[Value<'_>]) -> Self {
        let (mut text, mut digits) = (String::with_capacity(16 * values.len()), itoa::Buffer::new());
        for value in values {
            let _ = match value {
                Value::Null => text.write_str("n,"),
                Value::Bool(value) => text.write_str(if *value { "b1," } else { "b0," }),
                Value::Int(value) => ["i", digits.format(*value), ","].iter().try_for_each(|part| text.write_str(part)),
                Value::Float(value) => write!(text, "f{value:e},"),
                Value::Decimal(content) | Value::Text(content) => {
                    let kind = if matches!(value, Value::Text(_)) { "t" } else { "d" };
                    [kind, digits.format(content.len()), ":", content].iter().try_for_each(|part| text.write_str(part))
                }
                Value::Bytes(value) => write!(text, "x{},", hex::encode(value)),
            };
        }
        Self(text)
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    pub fn cells(&self) -> impl Iterator<Item = Packed<'_>> {
        let mut rest = self.0.as_str();
        std::iter::from_fn(move || {
            let cell;
            (cell, rest) = rest.split_at_checked(cell_end(rest.as_bytes(), 0)?)?;
            Some(Packed(cell))
        })
    }

    pub fn cell(&self, index: usize) -> Packed<'_> {
        self.cells().nth(index).unwrap_or(Packed("n,"))
    }

    /// The first `count` cells, as they are packed.
    pub fn start(&self, count: usize) -> &str {
        let mut end = 0;
        for _ in 0..count {
            end = cell_end(self.0.as_bytes(), end).unwrap_or(end);
        }
        self.0.get(..end).unwrap_or(&self.0)
    }

    /// These cells without their kinds, as a foreign key compares them. `None` if one is NULL.
    pub fn texts(&self, columns: impl IntoIterator<Item = usize>) -> Option<Vec<&str>> {
        columns.into_iter().map(|column| self.cell(column).text()).collect()
    }

    /// A copy in which these cells are replaced.
    pub fn with<'a>(&'a self, cells: &[(usize, Packed<'a>)]) -> Self {
        let pick = |(index, own)| cells.iter().find(|(at, _)| *at == index).map_or(own, |(_, cell)| *cell);
        Self(self.cells().enumerate().map(|cell| pick(cell).0).collect())
    }
}

fn cell_end(packed: &[u8], start: usize) -> Option<usize> {
    let is_text = matches!(packed.get(start)?, b't' | b'd');
    let (mut at, mut length) = (start + 1, 0_usize);
    while at < packed.len() {
        match packed[at] {
            b':' if is_text => return (at + 1).checked_add(length),
            b',' => return Some(at + 1),
            digit if is_text => length = length.checked_mul(10)?.checked_add(usize::from(digit & 15))?,
            _ => {}
        }
        at += 1;
    }
    None
}

impl<'a> Packed<'a> {
    pub const NULL: Packed<'static> = Packed("n,");

    pub fn text(self) -> Option<&'a str> {
        match self.0.as_bytes().first()? {
            b'n' => None,
            b't' | b'd' => Some(self.0.split_once(':')?.1),
            _ => self.0.get(1..self.0.len() - 1),
        }
    }

    pub fn value(self) -> Value<'a> {
        let Some(text) = self.text() else { return Value::Null };
        let parsed = match self.0.as_bytes()[0] {
            b'b' => Some(Value::Bool(text == "1")),
            b'i' => text.parse().ok().map(Value::Int),
            b'f' => text.parse().ok().map(Value::Float),
            b'x' => hex::decode(text).ok().map(|bytes| Value::Bytes(bytes.into())),
            b'd' => Some(Value::Decimal(text.into())),
            _ => None,
        };
        parsed.unwrap_or(Value::Text(text.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_comes_back_as_it_was() {
        let values = [
            Value::Text("t3:a,\0é".into()),
            Value::Null,
            Value::Text("".into()),
            Value::Bool(true),
            Value::Int(i64::MIN),
            Value::Float(5e-324),
            Value::Decimal("-0.10".into()),
            Value::Bytes(vec![0, 255].into()),
        ];
        let row = Row::pack(&values);
        assert_eq!(row.cells().map(Packed::value).collect::<Vec<_>>(), values);
        assert_eq!(row.start(2), Row::pack(&values[..2]).0);
        assert_ne!(Row::pack(&[Value::Float(0.0)]), Row::pack(&[Value::Float(-0.0)]));
    }
}
