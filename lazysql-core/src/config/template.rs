//! `${VARIABLE}` in a config's text. A variable's value stays one value, whatever its punctuation.

use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::driver::{Address, Registry, Secret, Target, split_scheme};
use crate::error::{Code, Error, Result};

/// A text, with the variables in it looked up.
pub struct Template {
    pieces: Vec<Piece>,
}

enum Piece {
    Text(String),
    Variable { name: String, value: Option<String> },
}

/// What a URL with variables comes to.
pub struct Expanded {
    /// The target, or the error that names an unset variable.
    pub target: Result<Target>,
    /// The error for an unset variable that only the password needs.
    pub missing_password: Option<Error>,
    /// Whether the text itself holds a password, or a part of one.
    pub holds_password: bool,
}

impl Template {
    /// Reads `text` with this process's variables. `$${` stands for a plain `${`.
    pub fn new(text: &str) -> Result<Self> {
        Self::with(text, |name| std::env::var(name).ok())
    }

    /// The template that stands for exactly `text`.
    pub fn escape(text: &str) -> String {
        text.replace("${", "$${")
    }

    fn with(mut rest: &str, lookup: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut pieces = Vec::new();
        while let Some((text, after)) = rest.split_once("${") {
            pieces.push(Piece::Text(text.to_owned()));
            if text.ends_with('$') {
                pieces.push(Piece::Text("{".to_owned()));
                rest = after;
                continue;
            }
            let is_name = |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            let (name, after) = after.split_once('}').filter(|(name, _)| is_name(name)).ok_or_else(|| {
                Error::new(Code::InvalidConfig, "a `${` starts no variable")
                    .help("write ${NAME}, or $${ for a plain ${")
            })?;
            // An empty host or database would silently mean the default one.
            pieces.push(Piece::Variable { name: name.to_owned(), value: lookup(name).filter(|it| !it.is_empty()) });
            rest = after;
        }
        pieces.push(Piece::Text(rest.to_owned()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(Self { pieces })
    }

    /// The names of its variables.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.each_variable().map(|(_, name, _)| name)
    }

    /// Whether it has any text of its own, beside its variables.
    pub fn has_text(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Text(_)))
    }

    /// The text, with each variable's value as it is.
    pub fn text(&self) -> Result<String> {
        match self.each_variable().find(|(_, _, value)| value.is_none()) {
            Some((_, name, _)) => Err(unset(name)),
            None => Ok(self.fill(|_, value| value.unwrap_or_default().to_owned())),
        }
    }

    /// Reads it as a connection, whose relative paths start at `folder`. It fails if it is wrong whatever is set.
    ///
    /// The driver sees a stand-in for each value with punctuation, which shows what part the value is.
    pub fn target(&self, registry: &Registry, folder: &Path) -> Result<Expanded> {
        let without_password = |target| Expanded { target, missing_password: None, holds_password: false };
        if let [Piece::Variable { name, .. }] = &self.pieces[..] {
            let inside = |cause: Error| Error { message: format!("in ${{{name}}}, {}", cause.message), ..cause };
            return Ok(without_password(self.text().and_then(|text| registry.parse_in(&text, folder).map_err(inside))));
        }
        let is_plain = |value: &&str| value.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b));
        let masked = |index, value: Option<&str>| value.filter(is_plain).map_or(stand_in(index), str::to_owned);
        let text = self.fill(masked);
        let probe = match registry.parse_in(&text, folder) {
            Err(cause) if self.variables().next().is_some() => {
                return Ok(without_password(self.text().and(Err(cause))));
            }
            probe => probe?,
        };
        let holds_password = self.holds(probe.password.as_ref());
        if self.variables().next().is_none() {
            return Ok(Expanded { target: Ok(probe), missing_password: None, holds_password });
        }
        let shown = probe.to_string();
        if let Some((_, name, _)) =
            self.each_variable().find(|(n, _, it)| it.is_none() && shown.contains(&stand_in(*n)))
        {
            return Ok(Expanded { target: Err(unset(name)), missing_password: None, holds_password });
        }
        // The driver must check and complete an address or an option itself, so those values are escaped for it.
        let interpreted = Target { user: None, database: None, ..probe.clone() }.to_string();
        let (is_url, is_file) =
            (split_scheme(&text).is_some_and(|it| it.0.len() > 1), matches!(probe.address, Address::File(_)));
        let second = self.fill(|index, value| match value.filter(|_| interpreted.contains(&stand_in(index))) {
            Some(value) if is_url => utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
            Some(value) if is_file || !value.contains([' ', '\t', '\n', '=', ';', '\'', '\\', '@', '(', ')']) => {
                value.into()
            }
            Some(_) => "\0".to_owned(),
            None => masked(index, value),
        });
        let parsed = if second == text { Ok(probe) } else { registry.parse_in(&second, folder) };
        let target = parsed.map(|target| Target {
            user: target.user.as_deref().map(|user| self.unmask(user)),
            database: target.database.as_deref().map(|database| self.unmask(database)),
            password: target.password.as_ref().map(|password| Secret::new(self.unmask(password.expose()))),
            ..target
        });
        let missing_password = self.text().err();
        let target = if missing_password.is_some() { target.map(|target| target.without_secret()) } else { target };
        Ok(Expanded { target, missing_password, holds_password })
    }

    /// Whether the text spells out `password`, which might also come from a variable or a service file.
    fn holds(&self, password: Option<&Secret>) -> bool {
        let Some(password) = password.map(Secret::expose) else { return false };
        let own = self.fill(|_, _| String::new());
        let is_variable = self.each_variable().any(|(n, _, value)| value == Some(password) || stand_in(n) == password);
        let is_from_service = own.contains("service=")
            && !own.contains("password")
            && !percent_decode_str(&own).decode_utf8_lossy().contains(&format!(":{password}@"));
        !is_variable && !is_from_service
    }

    fn each_variable(&self) -> impl Iterator<Item = (usize, &str, Option<&str>)> {
        self.pieces.iter().enumerate().filter_map(|(index, piece)| match piece {
            Piece::Variable { name, value } => Some((index, name.as_str(), value.as_deref())),
            Piece::Text(_) => None,
        })
    }

    fn fill(&self, variable: impl Fn(usize, Option<&str>) -> String) -> String {
        let piece = |(index, piece): (usize, &Piece)| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Variable { value, .. } => variable(index, value.as_deref()),
        };
        self.pieces.iter().enumerate().map(piece).collect()
    }

    fn unmask(&self, text: &str) -> String {
        let put =
            |text: String, (n, _, value): (_, _, Option<&str>)| text.replace(&stand_in(n), value.unwrap_or_default());
        self.each_variable().fold(text.to_owned(), put)
    }
}

fn stand_in(index: usize) -> String {
    format!("lazysqlvariable{index}x")
}

fn unset(name: &str) -> Error {
    Error::new(Code::InvalidConfig, format!("the variable {name} is not set, or is empty")).help(
        "the user must set it where lazysql is started; an AI tool passes on only the variables in its own config",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_can_be_escaped() {
        for text in ["a${b}", "$${", "$$${x", "$", "${", "a$b{}"] {
            assert_eq!(Template::with(&Template::escape(text), |_| None).unwrap().text().unwrap(), text);
        }
    }

    #[test]
    fn a_value_is_not_expanded_again() {
        let template = Template::with("<${A}>", |name| (name == "A").then(|| "${B}".into())).unwrap();
        assert_eq!(template.text().unwrap(), "<${B}>");
        assert!(Template::with("${A:-x}", |_| None).is_err());
    }
}
