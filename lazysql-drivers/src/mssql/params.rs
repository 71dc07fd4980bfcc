//! A batch with its parameters.

use std::borrow::Cow;

use lazysql_core::Value;
use lazysql_core::classify::lex::{Kind, Tokens};
use lazysql_core::driver::Step;
use tiberius::numeric::Numeric;
use tiberius::{Client, ColumnData, QueryStream, ToSql};

use super::wire::Wire;

pub(super) struct Request<'a> {
    /// The SQL whose lines an error refers to.
    pub source: &'a str,
    sql: Cow<'a, str>,
    params: Vec<Param<'a>>,
}

struct Param<'a>(ColumnData<'a>);

impl ToSql for Param<'_> {
    fn to_sql(&self) -> ColumnData<'_> {
        self.0.clone()
    }
}

impl<'a> Request<'a> {
    /// The driver's own SQL.
    pub fn own(sql: &'a str, params: &[&'a str]) -> Self {
        let params = params.iter().map(|text| Param(ColumnData::String(Some((*text).into())))).collect();
        Self { source: "", sql: sql.into(), params }
    }

    /// The author's statement, whose tokens these are, after `before` on the same line and ahead of `after`.
    pub fn new(before: &str, step: Step<'a>, tokens: Tokens<'_>, after: &str) -> Self {
        // A parameter has a type even when it is NULL, and no type converts to every other. The word does.
        let sql = [before, &write_in(step, tokens, |value| *value == Value::Null), after].concat();
        Self { source: step.sql(), sql: sql.into(), params: step.params().map(|value| Param(bind(value))).collect() }
    }

    /// The statement with its values written in, since the server gives no plan for a call with parameters.
    pub fn with_literals(step: Step<'a>, tokens: Tokens<'_>) -> Self {
        Self { source: step.sql(), sql: write_in(step, tokens, |_| true).into(), params: Vec::new() }
    }

    /// Without parameters it goes as a plain batch, so that its settings and temporary tables outlast it.
    pub async fn send<'c>(&self, client: &'c mut Client<Wire>) -> tiberius::Result<QueryStream<'c>> {
        if self.params.is_empty() {
            return client.simple_query(&*self.sql).await;
        }
        let params: Vec<_> = self.params.iter().map(|param| param as &dyn ToSql).collect();
        client.query(&*self.sql, &params).await
    }
}

/// The statement, with a literal in the place of each chosen parameter.
fn write_in(step: Step<'_>, tokens: Tokens<'_>, is_chosen: fn(&Value<'_>) -> bool) -> String {
    let (source, values): (_, Vec<_>) = (step.sql(), step.params().collect());
    let (mut sql, mut copied) = (String::new(), 0);
    for at in (0..tokens.len()).filter(|&at| tokens.kind(at) == Kind::Parameter) {
        let value =
            tokens.text(at)[2..].parse::<usize>().ok().and_then(|number| *values.get(number.checked_sub(1)?)?);
        if let Some(value) = value.filter(|value| is_chosen(value)) {
            sql.extend([&source[copied..tokens.span(at).start], " ", &literal(value), " "]);
            copied = tokens.span(at).end;
        }
    }
    sql + &source[copied..]
}

fn literal(value: &Value<'_>) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Bool(flag) => u8::from(*flag).to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:e}"),
        Value::Decimal(text) if numeric(text).is_some() => text.to_string(),
        Value::Decimal(text) | Value::Text(text) => string(text),
        Value::Bytes(bytes) => format!("0x{}", hex::encode(bytes)),
    }
}

/// A text as a literal.
pub(super) fn string(text: &str) -> String {
    format!("N'{}'", text.replace('\'', "''"))
}

fn bind<'a>(value: Option<&'a Value<'_>>) -> ColumnData<'a> {
    match value {
        // The text doesn't mention these.
        None | Some(Value::Null) => ColumnData::I32(Some(0)),
        Some(Value::Bool(flag)) => ColumnData::Bit(Some(*flag)),
        Some(Value::Int(n)) => i32::try_from(*n).map_or(ColumnData::I64(Some(*n)), |n| ColumnData::I32(Some(n))),
        Some(Value::Float(number)) => ColumnData::F64(Some(*number)),
        Some(Value::Decimal(text)) if let Some(number) = numeric(text) => ColumnData::Numeric(Some(number)),
        Some(Value::Decimal(text) | Value::Text(text)) => ColumnData::String(Some(Cow::Borrowed(text))),
        Some(Value::Bytes(bytes)) => ColumnData::Binary(Some(Cow::Borrowed(bytes))),
    }
}

/// The number, if `decimal` holds it exactly. Any other goes as text, for the server to convert or refuse.
fn numeric(text: &str) -> Option<Numeric> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let scale = i32::try_from(fraction.len()).ok()?.checked_sub(exponent.parse().ok()?)?;
    let value: i128 = format!("{whole}{fraction}").parse().ok()?;
    let value = value.checked_mul(10_i128.checked_pow(scale.min(0).unsigned_abs())?)?;
    let scale = u8::try_from(scale.max(0)).ok().filter(|scale| *scale <= Numeric::MAX_NUMERIC_SCALE)?;
    Some(Numeric::new_with_scale(value, scale)).filter(|number| number.precision() <= 38)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decimal_parameter_keeps_every_digit_or_goes_as_text() {
        let parts = |text| numeric(text).map(|number| (number.value(), number.scale()));
        assert_eq!(parts("-0.050"), Some((-50, 3)));
        assert_eq!(parts("1.5e3"), Some((1500, 0)));
        assert_eq!(parts("12345678901234567890.5E-2"), Some((123456789012345678905, 3)));
        for text in ["1e38", "1e-39", "1e9999999999", "NaN"] {
            assert_eq!(parts(text), None, "{text}");
        }
    }
}
