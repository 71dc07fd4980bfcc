//! A connection as the LAZY SQL app stores it: in fields, each of which may be a whole `${VARIABLE}`.

use lazysql_core::config::{self, Template};
use lazysql_core::driver::Address;
use lazysql_core::{Result, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value as Json};

use super::import::invalid;

const PART: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
const PATH: &AsciiSet = &PART.remove(b'/').remove(b':').remove(b'~');
const FIELDS: [&str; 15] = [
    "id",
    "name",
    "engine",
    "host",
    "port",
    "database",
    "user",
    "password",
    "file",
    "ssl",
    "readOnly",
    "enabled",
    "queryTimeoutMs",
    "createdAt",
    "updatedAt",
];

/// The same connection, with the keys of `config.toml`.
pub(super) fn convert(entry: &Map<String, Json>, notes: &mut Vec<String>) -> Result<Map<String, Json>> {
    // A misspelt `readOnly` would silently be off.
    if let Some(key) = entry.keys().find(|key| !FIELDS.contains(&key.as_str()) && *key != "hasPassword") {
        let help = format!("the fields are {}", FIELDS.join(", "));
        return Err(invalid(format!("unknown field `{}`", text::excerpt(key, 40)), &help));
    }
    let field = |key: &str| match entry.get(key) {
        None => Ok(String::new()),
        Some(Json::String(text)) => Ok(text.clone()),
        Some(Json::Number(number)) => Ok(number.to_string()),
        Some(_) => Err(invalid(format!("`{key}` has a wrong value"), "use text in quotes")),
    };
    let literal = |text: String| if is_variable(&text) { text } else { Template::escape(&text) };
    let part =
        |key| field(key).map(|it| if is_variable(&it) { it } else { utf8_percent_encode(&it, PART).to_string() });
    let (title, file) = (field("name")?, field("file")?);
    let words: Vec<_> = title.split(|c: char| !config::is_name(&c.to_string())).filter(|it| !it.is_empty()).collect();
    let name = words.join("-");
    if name != title {
        notes.push(format!("\"{}\" is called `{name}` here.", text::excerpt(&title, 128)));
    }
    let engine = part("engine")?;
    let url = if file.is_empty() || !field("host")?.is_empty() && !field("user")?.is_empty() {
        let host = field("host")?;
        let mode = match entry.get("ssl") {
            None | Some(Json::Bool(false)) => "prefer",
            Some(Json::Bool(true)) if Address::is_local(&Address::Tcp { host, port: 0 }) => "require",
            Some(Json::Bool(true)) => {
                notes.push(format!(
                    "`{name}` now checks its server's certificate; try `lazysql connection test {name}`."
                ));
                "verify-full"
            }
            Some(_) => return Err(invalid("`ssl` has a wrong value", "use true or false")),
        };
        let (user, port) = (part("user")?, part("port")?);
        let (at, colon) = (if user.is_empty() { "" } else { "@" }, if port.is_empty() { "" } else { ":" });
        format!("{engine}://{user}{at}{}{colon}{port}/{}?sslmode={mode}", part("host")?, part("database")?)
    } else if is_variable(&file) {
        format!("{engine}:{file}")
    } else {
        format!("{engine}:{}", utf8_percent_encode(&file, PATH))
    };
    let password = Some(field("password")?).filter(|password| !password.is_empty()).map(literal).map(Json::from);
    let kept = [("readOnly", "read_only"), ("enabled", "enabled"), ("queryTimeoutMs", "query_timeout_ms")];
    let kept = kept.map(|(theirs, ours)| (ours, entry.get(theirs).cloned()));
    let own = [("name", Some(name.into())), ("url", Some(url.into())), ("password", password)];
    Ok(own.into_iter().chain(kept).filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
}

fn is_variable(text: &str) -> bool {
    Template::new(text).is_ok_and(|template| !template.has_text() && template.variables().count() == 1)
}
