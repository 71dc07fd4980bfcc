//! Edits JSON by splicing text at the places that the parser reports, so that a removal exactly undoes an insertion.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
use serde::Serialize;
use serde_json::Value;

use super::layout::{line_end, malformed, split_mark};
use super::syntax::{Scaffold, Syntax, nested};
use crate::error::Result;

/// JSON, with the extensions that one tool accepts.
#[derive(Clone, Copy)]
pub(super) struct Json {
    pub(super) byte_order_mark: bool,
    pub(super) comments: bool,
    pub(super) trailing_commas: bool,
}

impl Syntax for Json {
    fn read(&self, file: &Path, text: &str) -> Result<Value> {
        Ok(self
            .parse(file, text)?
            .root
            .map_or_else(|| Value::Object(Default::default()), |root| Node::Object(root).into()))
    }

    fn set(&self, file: &Path, text: &str, keys: &[&str], value: &Value, scaffold: &mut Scaffold) -> Result<String> {
        let parsed = self.parse(file, text)?;
        let Some(root) = &parsed.root else {
            let (end, body) = (line_end(text), split_mark(text).1);
            scaffold.root = format!("{}{{}}{end}", if body.is_empty() || body.ends_with('\n') { "" } else { end });
            return self.set(file, &format!("{text}{}", scaffold.root), keys, value, scaffold);
        };
        let (object, depth) = parsed.descend(root, keys)?;
        Ok(match object.get(keys[depth]) {
            Some(member) => splice(text, vec![(span(&member.value), one_line(value))]),
            None => parsed.append(object, keys[depth], &nested(&keys[depth + 1..], value.clone()), scaffold),
        })
    }

    fn remove(&self, file: &Path, text: &str, keys: &[&str], scaffold: &Scaffold) -> Result<String> {
        let parsed = self.parse(file, text)?;
        let Some(root) = &parsed.root else { return Ok(text.to_owned()) };
        let (object, depth) = parsed.descend(root, keys)?;
        Ok(match object.get(keys[depth]) {
            Some(member) => parsed.cut(object, span(member), scaffold),
            None => text.to_owned(),
        })
    }

    fn show(&self, keys: &[&str], value: &Value) -> String {
        format!("{:#}\n", nested(keys, value.clone()))
    }
}

impl Json {
    fn parse<'a>(self, file: &'a Path, text: &'a str) -> Result<Parsed<'a>> {
        if !self.byte_order_mark && !split_mark(text).0.is_empty() {
            return Err(malformed(file, text, 0, "This tool can't read a file that starts with a byte-order mark")
                .help("the file was left alone; save it as UTF-8 without BOM and try again"));
        }
        let options = ParseOptions {
            allow_comments: self.comments,
            allow_trailing_commas: self.trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let tree = jsonc_parser::parse_to_ast(text, &collect, &options)
            .map_err(|cause| malformed(file, text, cause.range().start, &cause.kind().to_string()))?;
        let root = match tree.value {
            Some(Node::Object(root)) => Some(root),
            Some(other) => return Err(malformed(file, text, other.start(), "Expected an object")),
            None => None,
        };
        let parsed = Parsed { file, text, root, tokens: tree.tokens.unwrap_or_default() };
        match parsed.stray_character() {
            Some(at) => Err(malformed(file, text, at, "Unexpected invisible character")),
            None => Ok(parsed),
        }
    }
}

struct Parsed<'a> {
    file: &'a Path,
    text: &'a str,
    root: Option<Object<'a>>,
    tokens: Vec<TokenAndRange<'a>>,
}

impl<'a> Parsed<'a> {
    /// The parser takes a no-break space between tokens, and a raw tab in a string. The tools don't.
    fn stray_character(&self) -> Option<usize> {
        let find = |range: Range<usize>, is_stray: fn(char) -> bool| {
            self.text[range.clone()].find(is_stray).map(|at| range.start + at)
        };
        let is_not_space = |c| !matches!(c, ' ' | '\t' | '\r' | '\n');
        let mut end = split_mark(self.text).0.len();
        let among_tokens = self.tokens.iter().find_map(|token| {
            let before = std::mem::replace(&mut end, token.end())..token.start();
            let inside = matches!(token.token, Token::String(_)).then(|| span(token));
            find(before, is_not_space).or_else(|| find(inside?, |c| c < ' '))
        });
        among_tokens.or_else(|| find(end..self.text.len(), is_not_space))
    }

    /// The deepest object on the way to the last of `keys`, and how many keys lead to it.
    fn descend<'o>(&self, mut object: &'o Object<'a>, keys: &[&str]) -> Result<(&'o Object<'a>, usize)> {
        for (depth, key) in keys.iter().enumerate() {
            let fault = |at, what| Err(malformed(self.file, self.text, at, &format!("`{key}` {what}")));
            let mut members = object.properties.iter().filter(|member| member.name.as_str() == *key);
            match (members.next().map(|member| &member.value), members.next()) {
                (_, Some(twin)) => return fault(twin.start(), "appears twice"),
                (Some(Node::Object(inner)), _) if depth + 1 < keys.len() => object = inner,
                (Some(other), _) if depth + 1 < keys.len() => return fault(other.start(), "must be an object"),
                _ => return Ok((object, depth)),
            }
        }
        Ok((object, 0))
    }

    /// Adds a last member, laid out as its neighbours are.
    fn append(&self, object: &Object, key: &str, value: &Value, scaffold: &mut Scaffold) -> String {
        let (text, end, brace) = (self.text, line_end(self.text), object.end() - 1);
        let after = self.before(brace).next().map_or(brace, Ranged::end);
        let last = object.properties.last();
        let has_trailing_comma = comma(self.before(brace)).is_some();
        let mut edits = Vec::new();
        edits.extend(last.filter(|_| !has_trailing_comma).map(|last| (last.end()..last.end(), ",".to_owned())));
        let (key, comma) = (Value::from(key), if has_trailing_comma { "," } else { "" });
        if last.is_some() && !text[span(object)].contains('\n') {
            edits.push((after..after, format!(" {key}: {}{comma}", one_line(value))));
            return splice(text, edits);
        }
        let (outer, unit) = (self.indent(object.start()), self.indent_unit());
        let indent = last.map(|last| self.indent(last.start())).filter(|indent| indent.len() > outer.len());
        let line = format!("{end}{}", indent.map_or_else(|| format!("{outer}{unit}"), str::to_owned));
        let line_break = text[after..brace].find(['\r', '\n']);
        if last.is_none() && line_break.is_none() {
            scaffold.closing = format!("{end}{outer}");
        }
        let closing = if last.is_none() && line_break.is_none() { scaffold.closing.as_str() } else { "" };
        let at = after + line_break.unwrap_or(0);
        edits.push((at..at, format!("{line}{key}: {}{comma}{closing}", indented(value, unit).replace('\n', &line))));
        splice(text, edits)
    }

    /// Takes out a member, one comma, and the space before it. Comments around it stay.
    fn cut(&self, object: &Object, member: Range<usize>, scaffold: &Scaffold) -> String {
        let text = self.text;
        let comma = comma(self.after(member.end)).or_else(|| comma(self.before(member.start)));
        let mut end = comma.as_ref().filter(|comma| comma.start == member.end).map_or(member.end, |comma| comma.end);
        let follows_line_comment =
            self.before(member.start).next().is_some_and(|t| matches!(t.token, Token::CommentLine(_)));
        if object.properties.len() == 1 && !follows_line_comment && text[end..].starts_with(&scaffold.closing) {
            end += scaffold.closing.len();
        }
        let next = self.after(end).next().filter(|next| !text[end..next.start()].contains('\n'));
        // What shares the member's last line must not slide up into a comment, or to another member.
        let keeps_line = next.is_some_and(|next| follows_line_comment || is_comment(next));
        let before = text[..member.start].trim_end_matches([' ', '\t']);
        let start = match before.strip_suffix('\n') {
            Some(_) if keeps_line => member.start,
            Some(before) => before.strip_suffix('\r').unwrap_or(before).len(),
            None => before.len(),
        };
        let cuts = [Some(start..end), comma.filter(|comma| comma.start != member.end)];
        splice(text, cuts.into_iter().flatten().map(|range| (range, String::new())).collect())
    }

    fn before(&self, at: usize) -> impl Iterator<Item = &TokenAndRange<'a>> {
        self.tokens[..self.tokens.partition_point(|token| token.start() < at)].iter().rev()
    }

    fn after(&self, at: usize) -> impl Iterator<Item = &TokenAndRange<'a>> {
        self.tokens[self.tokens.partition_point(|token| token.start() < at)..].iter()
    }

    /// The indentation of the line that holds `at`.
    fn indent(&self, at: usize) -> &'a str {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)..at];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn indent_unit(&self) -> &'a str {
        let first = self.root.as_ref().and_then(|root| root.properties.first());
        first.map(|member| self.indent(member.start())).filter(|unit| !unit.is_empty()).unwrap_or("  ")
    }
}

/// The first of `tokens` that is no comment, if it is a comma.
fn comma<'t, 'a: 't>(mut tokens: impl Iterator<Item = &'t TokenAndRange<'a>>) -> Option<Range<usize>> {
    tokens.find(|token| !is_comment(token)).filter(|token| token.token == Token::Comma).map(span)
}

fn is_comment(token: &TokenAndRange) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn splice(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    let mut text = text.to_owned();
    edits.sort_by_key(|(range, _)| range.start);
    for (range, with) in edits.into_iter().rev() {
        text.replace_range(range, &with);
    }
    text
}

fn indented(value: &Value, unit: &str) -> String {
    let formatter = serde_json::ser::PrettyFormatter::with_indent(unit.as_bytes());
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    // Writing a `Value` to memory can't fail.
    let _ = value.serialize(&mut serializer);
    String::from_utf8_lossy(&serializer.into_inner()).into_owned()
}

fn one_line(value: &Value) -> String {
    indented(value, "").replace(",\n", ", ").replace('\n', "")
}
