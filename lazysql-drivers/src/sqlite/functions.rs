//! SQLite's optional math and percentile functions.
//!
//! The bundled build leaves them out, and a crate can't set its dependency's compiler flags for those who build it.

use std::f64::consts::PI;

use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const ROUNDING: [(&str, Unary); 4] =
    [("ceil", f64::ceil), ("ceiling", f64::ceil), ("floor", f64::floor), ("trunc", f64::trunc)];

const UNARY: [(&str, Unary); 20] = [
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", |x| x * (180.0 / PI)),
    ("exp", f64::exp),
    ("ln", |x| positive(x).ln()),
    ("log", |x| positive(x).log10()),
    ("log10", |x| positive(x).log10()),
    ("log2", |x| positive(x).log2()),
    ("radians", |x| x * (PI / 180.0)),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];

const BINARY: [(&str, Binary); 5] = [
    ("atan2", f64::atan2),
    ("log", |base, x| positive(x).ln() / positive(base.ln())),
    ("mod", |x, y| x % y),
    ("pow", f64::powf),
    ("power", f64::powf),
];

pub(super) fn register(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    connection.create_scalar_function("pi", 0, flags, |_| Ok(PI))?;
    for (name, round) in ROUNDING {
        connection.create_scalar_function(name, 1, flags, move |call| {
            Ok(match number(call.get_raw(0)) {
                Value::Real(x) => Value::Real(round(x)),
                whole_or_null => whole_or_null,
            })
        })?;
    }
    // SQLite turns a NaN result into NULL.
    for (name, f) in UNARY {
        connection.create_scalar_function(name, 1, flags, move |call| Ok(real(call, 0).map(f)))?;
    }
    for (name, f) in BINARY {
        connection.create_scalar_function(name, 2, flags, move |call| {
            Ok(real(call, 0).zip(real(call, 1)).map(|(x, y)| f(x, y)))
        })?;
    }
    for (name, arguments, whole, is_discrete) in [
        ("median", 1, 1.0, false),
        ("percentile", 2, 100.0, false),
        ("percentile_cont", 2, 1.0, false),
        ("percentile_disc", 2, 1.0, true),
    ] {
        connection.create_window_function(name, arguments, flags, Percentile { whole, is_discrete })?;
    }
    Ok(())
}

fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { f64::NAN }
}

/// An argument as SQLite's math sees it: a number, text that spells one, or else NULL.
fn number(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Integer(n) => Value::Integer(n),
        ValueRef::Real(x) => Value::Real(x),
        ValueRef::Text(text) if text.iter().any(u8::is_ascii_digit) => {
            let text = str::from_utf8(text.trim_ascii()).unwrap_or_default();
            text.parse().map(Value::Integer).or_else(|_| text.parse().map(Value::Real)).unwrap_or(Value::Null)
        }
        _ => Value::Null,
    }
}

fn real(call: &Context<'_>, index: usize) -> Option<f64> {
    match number(call.get_raw(index)) {
        Value::Integer(n) => Some(n as f64),
        Value::Real(x) => Some(x),
        _ => None,
    }
}

struct Percentile {
    /// The argument that asks for the largest value.
    whole: f64,
    is_discrete: bool,
}

#[derive(Default)]
struct Sample {
    fraction: Option<f64>,
    values: Vec<f64>,
}

impl Aggregate<Sample, Option<f64>> for Percentile {
    fn init(&self, _: &mut Context<'_>) -> Result<Sample> {
        Ok(Sample::default())
    }

    fn step(&self, call: &mut Context<'_>, sample: &mut Sample) -> Result<()> {
        let fraction = if call.len() == 1 { 0.5 } else { real(call, 1).unwrap_or(f64::NAN) / self.whole };
        if !(0.0..=1.0).contains(&fraction) || *sample.fraction.get_or_insert(fraction) != fraction {
            let cause = format!("a percentile must be between 0 and {}, and the same for all rows", self.whole);
            return Err(Error::UserFunctionError(cause.into()));
        }
        match call.get::<Option<f64>>(0) {
            Ok(value) if value.is_none_or(f64::is_finite) => sample.values.extend(value),
            _ => return Err(Error::UserFunctionError("a median or percentile takes only finite numbers".into())),
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, mut sample: Option<Sample>) -> Result<Option<f64>> {
        self.value(sample.as_mut())
    }
}

impl WindowAggregate<Sample, Option<f64>> for Percentile {
    fn value(&self, sample: Option<&mut Sample>) -> Result<Option<f64>> {
        let Some(Sample { fraction: Some(fraction), values }) = sample.filter(|s| !s.values.is_empty()) else {
            return Ok(None);
        };
        values.sort_by(f64::total_cmp);
        let rank = *fraction * (values.len() - 1) as f64;
        let (low, high) = (values[rank as usize], values[rank.ceil() as usize]);
        Ok(Some(if self.is_discrete { low } else { low + (high - low) * rank.fract() }))
    }

    fn inverse(&self, call: &mut Context<'_>, sample: &mut Sample) -> Result<()> {
        let leaving = call.get::<Option<f64>>(0)?;
        if let Some(index) = sample.values.iter().position(|value| Some(*value) == leaving) {
            sample.values.remove(index);
        }
        Ok(())
    }
}
