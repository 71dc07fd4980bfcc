//! Steps through tokens, and reads names.

use std::borrow::Cow;
use std::fmt;

use super::{Malformed, Read};
use crate::classify::lex::{Kind, Tokens};
use crate::classify::{MAX_NAME_BYTES, Span};
use crate::rules::Profile;
use crate::text::excerpt;

/// The name of a table, a column or another object.
#[derive(Debug, Clone)]
pub(crate) struct Name<'a> {
    /// The same for every spelling, with or without quotes and the default schema.
    pub key: Cow<'a, str>,
    pub written: Cow<'a, str>,
    pub span: Span,
}

impl<'a> Name<'a> {
    pub fn at(profile: &'static Profile, tokens: Tokens<'a>, at: usize) -> Option<Self> {
        Cursor { profile, tokens, at }.try_name()
    }

    /// The key without its schema or table.
    pub fn last(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }

    /// The key of an object called `name` in this one's schema.
    pub fn sibling(&self, name: &Name<'_>) -> String {
        match self.key.rsplit_once('.') {
            Some((schema, _)) if !name.written.contains('.') => format!("{schema}.{}", name.key),
            _ => name.key.to_string(),
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&excerpt(&self.written, 80))
    }
}

/// A bare word in lower case, or nothing for any other token.
pub(crate) fn word(tokens: Tokens<'_>, at: usize) -> Cow<'_, str> {
    if tokens.kind(at) == Kind::Word { tokens.folded(at) } else { "".into() }
}

/// The items of a list. Commas in parentheses and in `ARRAY[…]` don't count.
pub(crate) fn commas(tokens: Tokens<'_>) -> impl Iterator<Item = Tokens<'_>> {
    let mut rest = Some(tokens).filter(|tokens| !tokens.is_empty());
    std::iter::from_fn(move || {
        let (run, mut depth) = (rest?, 0);
        let end = run.level(0).find(|&at| {
            if run.kind(at) == Kind::Symbol {
                depth += i32::from(run.is(at, "[")) - i32::from(run.is(at, "]"));
            }
            depth <= 0 && run.kind(at) == Kind::Comma
        });
        rest = end.map(|end| run.skip(end + 1));
        Some(run.slice(0..end.unwrap_or(run.len())))
    })
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub profile: &'static Profile,
    pub tokens: Tokens<'a>,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(profile: &'static Profile, tokens: Tokens<'a>) -> Self {
        Self { profile, tokens, at: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn rest(&self) -> Tokens<'a> {
        self.tokens.skip(self.at)
    }

    pub fn word(&self) -> Cow<'a, str> {
        word(self.tokens, self.at)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.eat_all(&[word])
    }

    pub fn eat_any(&mut self, words: &[&str]) -> bool {
        words.iter().any(|word| self.eat(word))
    }

    /// Passes these words if they all come next, in order.
    pub fn eat_all(&mut self, words: &[&str]) -> bool {
        let found = (self.at..).zip(words).all(|(at, word)| self.tokens.is(at, word));
        self.at += if found { words.len() } else { 0 };
        found
    }

    pub fn eat_guard(&mut self) -> bool {
        self.eat_all(&["if", "exists"]) || self.eat_all(&["if", "not", "exists"])
    }

    /// Passes what may stand between the verb of a write and its table.
    pub fn skip_write_modifiers(&mut self) {
        while self.eat_any(&["low_priority", "high_priority", "delayed", "quick", "ignore"]) {}
        if self.tokens.is(self.at, "or") || self.tokens.is(self.at, "top") && self.tokens.is(self.at + 1, "(") {
            self.at = self.tokens.after(self.at + 1);
            self.eat("percent");
        }
    }

    /// What is in the parentheses that come next.
    pub fn group(&mut self) -> Option<Tokens<'a>> {
        let inside = (self.tokens.kind(self.at) == Kind::Open).then(|| self.tokens.inside(self.at))?;
        self.at = self.tokens.after(self.at);
        Some(inside)
    }

    pub fn name(&mut self) -> Read<Name<'a>> {
        self.try_name().ok_or_else(|| self.expected("a name"))
    }

    pub fn try_name(&mut self) -> Option<Name<'a>> {
        let (tokens, start) = (self.tokens, self.at);
        let part = |at| match tokens.kind(at) {
            Kind::Word | Kind::Member | Kind::Quoted if tokens.lexicon().folds_names => Some(tokens.name(at)),
            Kind::Word | Kind::Member | Kind::Quoted | Kind::Variable => Some(tokens.folded(at)),
            Kind::String if !tokens.lexicon().folds_names => Some(tokens.folded(at)),
            _ => None,
        };
        let mut key = part(start)?;
        self.at += 1;
        while tokens.kind(self.at) == Kind::Dot && self.at - start < 10 {
            self.at += 1;
            if let Some(next) = part(self.at) {
                key = if key == self.profile.default_schema { next } else { format!("{key}.{next}").into() };
                self.at += 1;
            }
        }
        let name = tokens.slice(start..self.at);
        if key.len() > MAX_NAME_BYTES {
            key = excerpt(&key, MAX_NAME_BYTES).into_owned().into();
        }
        Some(Name { key, written: excerpt(name.source(), MAX_NAME_BYTES), span: name.whole() })
    }

    /// A list of names, each perhaps with `ONLY` or its arguments.
    pub fn names(&mut self) -> Read<Vec<Name<'a>>> {
        let mut names = Vec::new();
        loop {
            self.eat("only");
            names.push(self.name()?);
            self.group();
            if !self.eat(",") {
                return Ok(names);
            }
        }
    }

    pub fn expected(&self, what: &str) -> Malformed {
        let Some(last) = self.tokens.len().checked_sub(1) else {
            return Malformed { span: 0..0, cause: format!("expected {what} where a list has an empty item") };
        };
        let at = self.at.min(last);
        let found = excerpt(self.tokens.text(at), 32);
        let place = if self.is_done() { "after" } else { "in place of" };
        Malformed { span: self.tokens.span(at), cause: format!("expected {what} {place} `{found}`") }
    }
}
