//! A tool's arguments: their schema, and errors that an agent can act on.

use std::collections::BTreeMap;

use lazysql_core::{Code, Error, Result, Value, params_from_json, text};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

/// Gemini CLI adds this to every tool's schema.
const CLIENTS_OWN: &str = "wait_for_previous";

/// One argument in a tool's schema.
pub(crate) struct Argument {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    /// Empty where the name says it all: every word costs tokens in every conversation.
    pub(crate) help: &'static str,
    pub(crate) is_required: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Text,
    Number,
    Flag,
    Values,
    Row,
    Rows,
}

impl Argument {
    pub(crate) const fn new(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, kind, help, is_required: false }
    }

    pub(crate) const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub(crate) fn schema(&self) -> Json {
        let mut schema = match self.kind {
            Kind::Text => json!({"type": "string"}),
            Kind::Number => json!({"type": "integer"}),
            Kind::Flag => json!({"type": "boolean"}),
            Kind::Values => json!({"type": "array", "items": {}}),
            Kind::Row => json!({"type": "object"}),
            Kind::Rows => json!({"type": "array", "items": {"type": "object"}}),
        };
        if !self.help.is_empty() {
            schema["description"] = self.help.into();
        }
        schema
    }
}

/// The arguments of one call. Models often quote a number or an array, or send null for none; all are understood.
pub(crate) struct Arguments<'a>(BTreeMap<String, &'a RawValue>);

fn invalid(cause: String, help: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, cause).help(help)
}

fn missing(name: &str) -> Error {
    invalid(format!("{name} is required"), format!("call again with {name}"))
}

impl<'a> Arguments<'a> {
    pub(crate) fn parse(raw: Option<&'a RawValue>, known: &[Argument]) -> Result<Self> {
        let names = || known.iter().map(|argument| argument.name);
        let usage = || match known {
            [] => "this tool takes none".to_owned(),
            _ => format!("this tool takes {}", names().collect::<Vec<_>>().join(", ")),
        };
        let mut given: BTreeMap<String, &RawValue> = serde_json::from_str(raw.map_or("{}", RawValue::get))
            .map_err(|_| invalid("the arguments must be an object".into(), usage()))?;
        given.retain(|name, value| value.get() != "null" && name != CLIENTS_OWN);
        if let Some(unknown) = given.keys().find(|name| !names().any(|known| known == *name)) {
            let help =
                text::nearest(unknown, names(), 1).first().map_or_else(usage, |name| format!("did you mean {name}?"));
            return Err(invalid(format!("`{}` is not an argument", text::excerpt(unknown, 40)), help));
        }
        Ok(Self(given))
    }

    /// Empty text is none.
    pub(crate) fn text(&self, name: &str) -> Result<Option<String>> {
        let Some(raw) = self.0.get(name) else { return Ok(None) };
        let text: String = serde_json::from_str(raw.get())
            .map_err(|_| invalid(format!("{name} must be a string of valid Unicode"), "correct it, and call again"))?;
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    pub(crate) fn required_text(&self, name: &str) -> Result<String> {
        self.text(name)?.ok_or_else(|| missing(name))
    }

    pub(crate) fn required_json(&self, name: &str) -> Result<String> {
        self.json(name)?.ok_or_else(|| missing(name))
    }

    pub(crate) fn number(&self, name: &str, most: u64) -> Result<Option<u64>> {
        let Some(raw) = self.0.get(name) else { return Ok(None) };
        let number = raw.get().trim_matches('"').trim_end_matches(".0").parse().ok().filter(|number| *number <= most);
        number.map(Some).ok_or_else(|| {
            let range = if most == u64::MAX { "0 or more".to_owned() } else { format!("from 0 to {most}") };
            invalid(format!("{name} must be a whole number, {range}"), "correct it, and call again")
        })
    }

    pub(crate) fn flag(&self, name: &str) -> Result<bool> {
        let Some(raw) = self.0.get(name) else { return Ok(false) };
        let flag = raw.get().trim_matches('"').parse();
        flag.map_err(|_| invalid(format!("{name} must be true or false"), "correct it, and call again"))
    }

    pub(crate) fn values(&self, name: &str) -> Result<Vec<Value<'static>>> {
        self.json(name)?.map_or(Ok(Vec::new()), |json| params_from_json(&json))
    }

    fn json(&self, name: &str) -> Result<Option<String>> {
        match self.0.get(name) {
            Some(raw) if !raw.get().starts_with('"') => Ok(Some(raw.get().to_owned())),
            _ => self.text(name),
        }
    }
}
