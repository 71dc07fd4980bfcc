//! Cells and parameters, without loss.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::error::{Code, Error};

/// One cell or parameter. Nothing here is rounded or cut: that belongs to rendering.
///
/// Its serde form is the stored one, tagged with the variant. [`Value::plain`] is the form that users see.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value<'a> {
    /// SQL's NULL.
    Null,
    /// A value of a true boolean type.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A finite float, whose shortest decimal form reads back as the stored value.
    Float(f64),
    /// Any other number, in the server's own text: decimals, integers past `i64`, `NaN` and the infinities.
    Decimal(Cow<'a, str>),
    /// Text, and the server's own text for dates, intervals, arrays, JSON and every other type.
    Text(Cow<'a, str>),
    /// Binary data, and text that isn't valid UTF-8.
    Bytes(Cow<'a, [u8]>),
}

/// The largest integer that JavaScript tells from its neighbours.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

impl Value<'_> {
    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Int(value) => Value::Int(*value),
            Self::Float(value) => Value::Float(*value),
            Self::Decimal(text) => Value::Decimal(text.to_string().into()),
            Self::Text(text) => Value::Text(text.to_string().into()),
            Self::Bytes(bytes) => Value::Bytes(bytes.to_vec().into()),
        }
    }

    /// The text of a `Text` or `Decimal`.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Decimal(text) => Some(text),
            _ => None,
        }
    }

    /// Serialises as users see it: a JSON number only where JavaScript reads it exactly, bytes as `0x…`.
    pub fn plain(&self) -> impl Serialize {
        Plain(self)
    }

    /// For a reviewer: text in quotes and anything else bare, so that `"7"` can't pass for `7`.
    pub fn shown(&self) -> String {
        let json = serde_json::to_string(&self.plain()).unwrap_or_default();
        if matches!(self, Self::Text(_)) { json } else { json.trim_matches('"').to_owned() }
    }
}

/// Reads parameters from a JSON array, keeping every digit. An array or object inside it is bound as its JSON text.
pub fn params_from_json(json: &str) -> Result<Vec<Value<'static>>, Error> {
    serde_json::from_str::<Vec<&RawValue>>(json).and_then(|all| all.into_iter().map(value_from_json).collect()).map_err(
        |cause| {
            Error::new(
                Code::InvalidParams,
                format!("the parameters are not a JSON array (at character {})", cause.column()),
            )
            .help("give a value for each placeholder, such as [7, \"Ada\", null]")
        },
    )
}

pub(crate) fn value_from_json(raw: &RawValue) -> serde_json::Result<Value<'static>> {
    Ok(match raw.get() {
        "null" => Value::Null,
        flag @ ("true" | "false") => Value::Bool(flag == "true"),
        text if text.starts_with('"') => Value::Text(serde_json::from_str::<String>(text)?.into()),
        nested if nested.starts_with(['[', '{']) => nested.into(),
        number => number.parse().map_or_else(|_| Value::Decimal(number.to_owned().into()), Value::Int),
    })
}

struct Plain<'v, 'a>(&'v Value<'a>);

impl Serialize for Plain<'_, '_> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => out.serialize_none(),
            Value::Bool(value) => out.serialize_bool(*value),
            Value::Int(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => out.serialize_i64(*value),
            Value::Int(value) => out.collect_str(value),
            Value::Float(value) if value.is_finite() => out.serialize_f64(*value),
            Value::Float(value) => out.collect_str(value),
            Value::Decimal(text) | Value::Text(text) => out.serialize_str(text),
            Value::Bytes(bytes) => out.collect_str(&format_args!("0x{}", hex::encode(bytes))),
        }
    }
}

impl From<i64> for Value<'_> {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<bool> for Value<'_> {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<&str> for Value<'static> {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned().into())
    }
}

/// A column of a result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// Its name, exactly as the server gives it. Two columns may share one.
    pub name: String,
    /// The engine's short name for its type, or empty where the engine has none.
    #[serde(rename = "type")]
    pub type_name: String,
}
