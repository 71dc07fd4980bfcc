//! The comments that silence rules.

use std::collections::{HashMap, HashSet};

use crate::classify::Span;
use crate::rules::linting::{bad_ignore, unused_ignore};
use crate::rules::{self, Found, Rule};

pub(super) const KEYWORD: &str = "lazysql-ignore";

#[derive(Default)]
pub(super) struct Ignores {
    /// The rules that are silenced in the whole file.
    pub in_file: HashSet<&'static str>,
    /// Those of a comment whose statement is in a stretch that is still to come.
    waiting: Vec<&'static Rule>,
}

impl Ignores {
    /// Removes from `found` what the `comments` among these `statements` silence, and adds what is wrong with them.
    pub fn apply(&mut self, text: &str, comments: &[Span], statements: &[Span], found: &mut Vec<Found>) {
        if comments.is_empty() && (self.waiting.is_empty() || statements.is_empty()) {
            return;
        }
        found.sort_by_key(|found| found.span.start);
        let (mut is_silenced, mut faults) = (vec![false; found.len()], Vec::new());
        let mut done = HashMap::new();
        let mut silence = |rule: &'static Rule, statement: &Span| {
            *done.entry((rule.id, statement.clone())).or_insert_with(|| {
                let first = found.partition_point(|found| found.span.start < statement.start);
                let within = (first..found.len()).take_while(|&at| found[at].span.start < statement.end);
                within.filter(|&at| found[at].rule.id == rule.id).map(|at| is_silenced[at] = true).count() > 0
            })
        };
        if let Some(first) = statements.first() {
            for rule in self.waiting.drain(..) {
                silence(rule, first);
            }
        }
        for comment in comments {
            let Some((is_for_file, names)) = read(&text[comment.clone()]) else { continue };
            if names.is_empty() {
                faults.push(Found::new(&bad_ignore::RULE, comment.clone(), "This comment names no rule."));
            }
            for name in names {
                match (rules::find(name), subject(text, comment, statements)) {
                    (Err(error), _) => {
                        let message = format!("This comment silences nothing: {}.", error.message);
                        faults.push_mut(Found::new(&bad_ignore::RULE, comment.clone(), message)).help =
                            error.help.map(Into::into);
                    }
                    (Ok(rule), _) if is_for_file => drop(self.in_file.insert(rule.id)),
                    (Ok(rule), None) => self.waiting.push(rule),
                    (Ok(rule), Some(statement)) if silence(rule, statement) => {}
                    (Ok(rule), Some(_)) => {
                        let message = format!("`{}` finds nothing in this statement.", rule.id);
                        faults.push(Found::new(&unused_ignore::RULE, comment.clone(), message));
                    }
                }
            }
        }
        let mut is_silenced = is_silenced.into_iter();
        found.retain(|_| is_silenced.next() != Some(true));
        found.append(&mut faults);
    }
}

/// Whether a comment is for the whole file, and the rules that it names. A reason may follow them.
fn read(comment: &str) -> Option<(bool, Vec<&str>)> {
    let content = comment.trim_start_matches(['-', '#', '/', '*', ' ', '\t', '\r', '\n']).strip_prefix(KEYWORD)?;
    let rest = content.strip_prefix("-file");
    let list = rest.unwrap_or(content).trim_start_matches([':', ' ', '\t']);
    let list = list.split([':', '(', '*', '\n']).next()?.split(" -").next()?;
    Some((rest.is_some(), list.split([',', ' ', '\t', '\r']).filter(|name| !name.is_empty()).collect()))
}

/// The statement that a comment stands in, or ends the line of; otherwise the next one.
fn subject<'s>(text: &str, comment: &Span, statements: &'s [Span]) -> Option<&'s Span> {
    let next = statements.partition_point(|statement| statement.start < comment.start);
    // The bound keeps a line of many comments linear.
    let is_near = |gap: &str| gap.len() < 4096 && !gap.contains('\n');
    let is_about = |before: &&Span| text.get(before.end..comment.start).is_none_or(is_near);
    statements[..next].last().filter(is_about).or(statements.get(next))
}
