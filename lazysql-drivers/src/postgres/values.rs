//! Turns the server's text into columns and values, and hands them to a sink.

use lazysql_core::driver::{Flow, RowSink};
use lazysql_core::{Column, Result, Value};
use postgres_protocol::Oid;
use tokio_postgres::types::Type;

use super::catalog::TypeNames;
use super::wire::{self, Event};

/// What a column's text stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    Bool,
    Int,
    Float,
    Decimal,
    Hex,
    Binary,
    Text,
}

impl Form {
    fn of(oid: Oid) -> Self {
        match Type::from_oid(oid) {
            Some(Type::BOOL) => Self::Bool,
            Some(Type::INT2 | Type::INT4 | Type::INT8 | Type::OID) => Self::Int,
            Some(Type::FLOAT4 | Type::FLOAT8) => Self::Float,
            Some(Type::NUMERIC) => Self::Decimal,
            Some(Type::BYTEA) => Self::Hex,
            _ => Self::Text,
        }
    }

    fn value(self, cell: &[u8]) -> Value<'_> {
        let (Ok(text), false) = (str::from_utf8(cell), self == Self::Binary) else { return Value::Bytes(cell.into()) };
        let decimal = Value::Decimal(text.into());
        match self {
            Self::Bool => Value::Bool(text == "t"),
            Self::Int => text.parse().map_or(decimal, Value::Int),
            Self::Float => text.parse().ok().filter(|float: &f64| float.is_finite()).map_or(decimal, Value::Float),
            Self::Decimal => decimal,
            Self::Hex if let Some(Ok(bytes)) = text.strip_prefix("\\x").map(hex::decode) => Value::Bytes(bytes.into()),
            Self::Hex | Self::Binary | Self::Text => Value::Text(text.into()),
        }
    }
}

/// Passes one statement's answer to a sink, until the sink has had enough rows.
pub(super) struct Delivery<'a> {
    sink: &'a mut dyn RowSink,
    forms: Vec<Form>,
    pub flow: Flow,
}

impl<'a> Delivery<'a> {
    pub fn to(sink: &'a mut dyn RowSink) -> Self {
        Self { sink, forms: Vec::new(), flow: Flow::Continue }
    }

    pub fn pass(&mut self, event: Event, types: &TypeNames) -> Result<()> {
        match event {
            Event::Notice(notice) => self.sink.notice(&notice),
            Event::Columns(columns) => {
                self.forms = columns.iter().map(|(_, oid)| Form::of(*oid)).collect();
                let columns = columns.into_iter().map(|(name, oid)| Column { name, type_name: types.name(oid) });
                self.sink.columns(columns.collect());
            }
            Event::CopyOut { binary } => {
                let (form, type_name) = if binary { (Form::Binary, "bytea") } else { (Form::Text, "text") };
                self.forms = vec![form];
                self.sink.columns(vec![Column { name: "line".to_owned(), type_name: type_name.to_owned() }]);
            }
            Event::Row(_) | Event::CopyLine(_) if self.flow == Flow::Stop => {}
            Event::Row(row) => {
                let mut values = Vec::with_capacity(self.forms.len());
                for (cell, form) in wire::cells(&row).zip(&self.forms) {
                    values.push(cell?.map_or(Value::Null, |cell| form.value(cell)));
                }
                self.flow = self.sink.row(&values);
            }
            Event::CopyLine(line) => {
                let value = match self.forms[..] {
                    [Form::Text] => Form::Text.value(line.strip_suffix(b"\n").unwrap_or(&line)),
                    _ => Form::Binary.value(&line),
                };
                self.flow = self.sink.row(&[value]);
            }
        }
        Ok(())
    }
}
