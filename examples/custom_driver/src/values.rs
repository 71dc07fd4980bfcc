//! Values to and from SQL literals, which are all that the shell speaks.

use lazysql::classify::Grammar;
use lazysql::classify::lex::{Kind, Lexed};
use lazysql::driver::Step;
use lazysql::text::{excerpt, visible_line};
use lazysql::{Code, Error, Result, Value};

use crate::dialect::DuckSql;

/// The lines that run `prefix` and a statement, with its parameters bound.
pub fn script(prefix: &str, step: Step<'_>) -> Result<String> {
    let sql = plain(step.sql())?;
    let params: Vec<_> = step.params().map(|param| literal(param.unwrap_or(&Value::Null))).collect();
    Ok(match params.is_empty() {
        true => format!("{prefix}{sql}\n;"),
        false => format!("PREPARE bound AS {prefix}{sql}\n;\nEXECUTE bound({});", params.join(", ")),
    })
}

/// The statement without its comments. The shell splits its input by simpler rules than DuckDB's parser, so whatever
/// else it would misread is refused.
fn plain(sql: &str) -> Result<String> {
    let lexed = Lexed::new(DuckSql.lexicon(), sql);
    let (tokens, mut plain) = (lexed.tokens(), String::new());
    for at in 0..tokens.len() {
        let text = tokens.text(at);
        let is_misread = match tokens.kind(at) {
            // A command of the shell's own, or a plan, which it draws.
            kind if at == 0 => {
                !matches!(kind, Kind::Word | Kind::Open) || tokens.is(at, "explain") || text.contains('$')
            }
            // It drops the CR of a CRLF, takes Ctrl-C for a new start, and knows no escapes.
            Kind::String | Kind::Quoted => {
                text.contains(['\r', '\x03']) || text.starts_with(['e', 'E']) && text.contains("\\'")
            }
            Kind::Parameter => false,
            _ => text.contains(['$', '`']),
        };
        if is_misread {
            let cause = format!("`duckdb` would misread `{}`", visible_line(&excerpt(text, 40)));
            return Err(Error::new(Code::InvalidArgument, cause).help("pass such text as a parameter, or leave it out"));
        }
        plain.extend((at > 0 && tokens.span(at - 1).end < tokens.span(at).start).then_some(' '));
        plain.push_str(text);
    }
    Ok(plain)
}

pub fn literal(value: &Value<'_>) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("'{number:e}'::DOUBLE"),
        Value::Bytes(bytes) => format!("from_hex('{}')", hex::encode(bytes)),
        Value::Text(text) | Value::Decimal(text) if text.contains(char::is_control) => {
            format!("decode(from_hex('{}'))", hex::encode(text.as_bytes()))
        }
        Value::Text(text) | Value::Decimal(text) => format!("'{}'", text.replace('\'', "''")),
    }
}

/// The literals of one record.
pub fn cells(record: &str) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    record.split(move |c| {
        in_quotes ^= c == '\'';
        c == '|' && !in_quotes
    })
}

pub fn unquote(cell: &str) -> String {
    cell.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(cell).replace("''", "'")
}

/// Where the type isn't known, a float or a blob stays in DuckDB's own text.
pub fn value<'a>(cell: &'a str, type_name: &str) -> Value<'a> {
    let number = match type_name {
        "DOUBLE" | "FLOAT" => cell.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float),
        _ if type_name.starts_with("DECIMAL") => None,
        _ => cell.parse().ok().map(Value::Int),
    };
    match cell {
        "NULL" => Value::Null,
        "true" | "false" => Value::Bool(cell == "true"),
        _ if type_name == "BLOB" => Value::Bytes(unescape(&unquote(cell)).into()),
        _ if cell.starts_with('\'') => Value::Text(unquote(cell).into()),
        _ => number.unwrap_or(Value::Decimal(cell.into())),
    }
}

/// A blob is printed as ASCII, with `\xHH` for every other byte and for the backslash.
fn unescape(text: &str) -> Vec<u8> {
    let mut parts = text.split("\\x");
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(digits, 16).ok().into_iter().chain(rest.bytes()));
    }
    bytes
}
