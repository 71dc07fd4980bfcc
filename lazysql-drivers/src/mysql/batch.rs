//! Users' SQL and parameters, in the two forms that the server will prepare.

use std::fmt::Write;

use lazysql_core::Value;
use lazysql_core::driver::Step;
use mysql_async::Value as Wire;
use mysql_common::named_params::ParsedNamedParams;

/// One statement and its parameters.
pub(super) struct Request<'a> {
    pub sql: &'a str,
    pub params: Vec<&'a Value<'a>>,
}

/// A statement for the binary protocol, the only one that gives every digit of a FLOAT.
pub(super) struct Binary {
    pub sql: String,
    pub params: Vec<Wire>,
}

/// Text as a literal that no setting can make the server read differently.
pub(super) fn text(text: &str) -> String {
    format!("_utf8mb4 x'{}'", hex::encode(text))
}

fn literal(value: &Value<'_>) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Bool(value) => u8::from(*value).to_string(),
        Value::Int(value) => value.to_string(),
        Value::Float(value) if value.is_finite() => format!("{value:e}"),
        Value::Float(value) => text(&value.to_string()),
        Value::Decimal(number) if fits_decimal(number) => number.to_string(),
        Value::Decimal(value) | Value::Text(value) => text(value),
        Value::Bytes(bytes) => format!("_binary x'{}'", hex::encode(bytes)),
    }
}

/// Whether the server reads this as an exact number, and as nothing else.
pub(super) fn fits_decimal(number: &str) -> bool {
    let digits = number.strip_prefix('-').unwrap_or(number).replacen('.', "", 1);
    (1..=65).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Request<'a> {
    pub fn of(step: Step<'a>) -> Self {
        Self { sql: step.sql(), params: step.params().map(|value| value.unwrap_or(&Value::Null)).collect() }
    }

    /// Our own text of a question about the last statement. MySQL's refusal to prepare it would replace the answer.
    pub fn as_diagnostic(&self) -> Option<&'static str> {
        let words = || self.sql.split_ascii_whitespace().map(str::to_ascii_uppercase);
        let questions = ["SHOW WARNINGS", "SHOW ERRORS", "SHOW COUNT(*) WARNINGS", "SHOW COUNT(*) ERRORS"];
        questions.into_iter().find(|question| words().eq(question.split(' ')))
    }

    /// MariaDB's way to prepare, bind and run in one statement.
    pub fn immediate(&self) -> String {
        format!("EXECUTE IMMEDIATE {}{}", text(self.sql), self.using(|_, value| literal(value)))
    }

    /// The assignments, for a SET, that [`Self::PREPARE`] and [`Self::execute`] read.
    pub fn variables(&self) -> String {
        let mut assignments = format!("@lazysql = {}", text(self.sql));
        for (index, value) in self.params.iter().enumerate() {
            let _ = write!(assignments, ", @lazysql{index} = {}", literal(value));
        }
        assignments
    }

    pub const PREPARE: &'static str = "PREPARE lazysql FROM @lazysql";

    pub fn execute(&self) -> String {
        format!("EXECUTE lazysql{}", self.using(|index, _| format!("@lazysql{index}")))
    }

    /// A statement that keeps the parameters from the next caller.
    pub fn forget(&self) -> String {
        let variables: Vec<_> = (0..self.params.len()).map(|index| format!("@lazysql{index} = NULL")).collect();
        if variables.is_empty() { String::new() } else { format!("SET {};", variables.join(", ")) }
    }

    fn using(&self, argument: impl Fn(usize, &Value<'_>) -> String) -> String {
        let arguments: Vec<_> = self.params.iter().enumerate().map(|(index, value)| argument(index, value)).collect();
        if arguments.is_empty() { String::new() } else { format!(" USING {}", arguments.join(", ")) }
    }

    /// mysql_async rewrites whatever its own lexer takes for a `:name` before it prepares, even inside some strings.
    fn is_sent_intact(&self) -> bool {
        ParsedNamedParams::parse(self.sql.as_bytes()).is_ok_and(|parsed| parsed.params().is_empty())
    }

    /// Whether mysql_async can send it as it is. It would bind an exact number or bytes as text.
    pub fn suits_binary(&self) -> bool {
        !self.params.iter().any(|value| matches!(value, Value::Decimal(_) | Value::Bytes(_))) && self.is_sent_intact()
    }

    /// The best binary form that this server has for it.
    pub fn binary(&self, is_mariadb: bool) -> Option<Binary> {
        if is_mariadb && !self.suits_binary() {
            return Some(Binary { sql: format!("BEGIN NOT ATOMIC {}; END", self.immediate()), params: Vec::new() });
        }
        // MySQL gives each parameter the type that its place calls for, so there text loses nothing.
        let wire = |value: &&Value<'_>| match value {
            Value::Null => Wire::NULL,
            Value::Bool(value) => Wire::Int(i64::from(*value)),
            Value::Int(value) => Wire::Int(*value),
            Value::Float(value) => Wire::Double(*value),
            Value::Decimal(text) | Value::Text(text) => Wire::Bytes(text.as_bytes().to_vec()),
            Value::Bytes(bytes) => Wire::Bytes(bytes.to_vec()),
        };
        self.is_sent_intact()
            .then(|| Binary { sql: self.sql.to_owned(), params: self.params.iter().map(wire).collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_number_is_written_as_one() {
        assert_eq!(literal(&Value::Decimal("-12.50".into())), "-12.50");
        for text in ["1; DO 1", "--1", "1.2.3", "1e3", "", ".", "NaN"] {
            assert!(literal(&Value::Decimal(text.into())).starts_with("_utf8mb4 x'"), "{text}");
        }
    }
}
