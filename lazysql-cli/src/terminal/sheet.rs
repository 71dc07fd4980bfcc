//! A review, laid out for a person.
//!
//! The requester wrote most of it, so each of its lines stands behind a label or a margin, where it can't pass for
//! ours. Warnings come last, next to the question, so that long SQL can't push them off the screen.

use std::borrow::Cow;
use std::fmt;

use lazysql_core::gate::Gate;
use lazysql_core::impact::Impact;
use lazysql_core::review::{Claim, Proposal, Record, Review, ShownStatement, State, Terms, Verb};
use lazysql_core::text::{self, visible_line};

use super::evidence::Evidence;

/// The SQL of an undo is lazysql's own, and as long as its rows are many.
const UNDO_LINES: usize = 12;
const UNDO_LINE_CHARS: usize = 200;
const MAX_PURPOSE_CHARS: usize = 600;
const MAX_WARNINGS: usize = 12;

pub(crate) struct Sheet<'a> {
    proposal: &'a Proposal,
    state: State,
    sql: Cow<'a, str>,
    is_edited: bool,
    pub(crate) statements: Vec<ShownStatement>,
    pub(crate) cautions: Vec<String>,
    pub(crate) impact: Option<Impact>,
    pub(crate) terms: Terms,
}

impl<'a> Sheet<'a> {
    pub(super) fn of_review(review: &'a Review) -> Self {
        Self {
            proposal: review.proposal(),
            state: State::Pending,
            sql: review.sql().into(),
            is_edited: review.sql() != review.proposal().sql,
            statements: review.statements(),
            cautions: review.cautions().to_vec(),
            impact: None,
            terms: review.terms(),
        }
    }

    /// Anyone may ask for this one, so a password in its SQL is masked.
    pub(crate) fn of_record(gate: &Gate, record: &'a Record) -> Self {
        let proposal = &record.proposal;
        let (statements, cautions, impact, terms) = match &record.claim {
            Some(Claim { verb: Verb::Approve { statements, cautions, impact, terms, .. }, .. }) => {
                (statements, cautions, impact.as_deref(), *terms)
            }
            _ => (&proposal.statements, &proposal.cautions, None, Terms::default()),
        };
        Self {
            proposal,
            state: record.state(),
            sql: gate.without_secrets(Some(&proposal.target), record.sql()),
            is_edited: record.sql() != proposal.sql,
            statements: statements.clone(),
            cautions: cautions.clone(),
            impact: impact.cloned(),
            terms,
        }
    }

    fn header(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let proposal = self.proposal;
        writeln!(f, "Review {} ({})", visible_line(&proposal.id), text::name_of(&self.state))?;
        let mut field = |label: &str, value: &str| writeln!(f, "  {label:<11}{}", visible_line(value));
        if proposal.connection != proposal.target.to_string() {
            field("Connection", &proposal.connection)?;
        }
        field("Target", &proposal.target.to_string())?;
        if let Some(environment) = &proposal.environment {
            field("Label", &environment.to_uppercase())?;
        }
        let client = proposal.client.as_ref().map(|client| format!("{client} through ")).unwrap_or_default();
        let folder = proposal.folder.as_ref().map(|folder| format!(", in {folder}")).unwrap_or_default();
        field("Asked by", &format!("{client}{}{folder}", proposal.source))?;
        if let Some(purpose) = &proposal.purpose {
            let words: Vec<_> = purpose.split_ascii_whitespace().collect();
            field("Purpose", &text::excerpt(&words.join(" "), MAX_PURPOSE_CHARS))?;
        }
        if self.state == State::Pending {
            field("Expires", &proposal.expires.strftime("%F %T UTC").to_string())?;
        }
        if self.is_edited {
            field("Edited", "by the reviewer; this is the text that runs")?;
        }
        Ok(())
    }

    /// Shows every character of the SQL: each statement, with the comments before it.
    fn body(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A review whose SQL isn't exactly the undo that it claims to be can't be approved.
        if let Some(id) = &self.proposal.undoes {
            writeln!(f, "\n  The undo of review {}, written by lazysql:", visible_line(id))?;
            let shown = |line| writeln!(f, "     │ {}", visible_line(&text::excerpt(line, UNDO_LINE_CHARS)));
            self.sql.lines().take(UNDO_LINES).try_for_each(shown)?;
            let more = self.sql.lines().count().saturating_sub(UNDO_LINES);
            return if more > 0 {
                writeln!(f, "     and {more} more line(s), which `proposal show --json` has")
            } else {
                Ok(())
            };
        }
        let mut rest: &str = &self.sql;
        for (index, statement) in self.statements.iter().enumerate() {
            let end = statement.span.end.saturating_sub(self.sql.len() - rest.len());
            let split = rest.split_at_checked(end).filter(|_| index + 1 < self.statements.len());
            let (shown, after) = split.unwrap_or((rest, ""));
            rest = after;
            let reasons: Vec<_> = statement.reasons.iter().take(3).map(String::as_str).collect();
            let why = if reasons.is_empty() { String::new() } else { format!(": {}", reasons.join("; ")) };
            writeln!(f, "\n  {}. {}", index + 1, visible_line(&format!("{}{why}", statement.kind)))?;
            margin(f, shown.trim_ascii_start().trim_start_matches(';'))?;
        }
        margin(f, rest)?;
        for (index, value) in self.proposal.params.iter().enumerate() {
            let shown = &value.shown();
            writeln!(f, "{}  Parameter {}: {}", if index == 0 { "\n" } else { "" }, index + 1, visible_line(shown))?;
        }
        Ok(())
    }

    fn warnings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A rule's first warning is always shown, so that many of one kind can't crowd out another.
        let (mut rules, mut left_out) = (Vec::new(), 0);
        let mut lines = Vec::new();
        for (number, statement) in (1..).zip(&self.statements) {
            for warning in &statement.warnings {
                let is_new = !rules.contains(&&warning.rule);
                rules.extend(is_new.then_some(&warning.rule));
                if is_new || lines.len() < MAX_WARNINGS {
                    let place = if self.statements.len() > 1 { format!("statement {number}: ") } else { String::new() };
                    lines.push(format!("{place}{}", warning.message));
                } else {
                    left_out += 1;
                }
            }
        }
        lines.extend((left_out > 0).then(|| format!("{left_out} more of the same kinds")));
        if text::visible(&self.sql) != self.sql {
            lines.push("The SQL holds invisible or control characters, shown as <U+…>.".to_owned());
        }
        for (index, line) in lines.iter().chain(&self.cautions).enumerate() {
            writeln!(f, "{}  Warning: {}", if index == 0 { "\n" } else { "" }, visible_line(line))?;
        }
        let mut kinds: Vec<_> = self.statements.iter().map(|statement| statement.kind.as_str()).collect();
        kinds.sort_unstable();
        let counts: Vec<_> = kinds.chunk_by(|a, b| a == b).map(|same| format!("{} {}", same.len(), same[0])).collect();
        if self.statements.len() > 1 || self.sql.len() > 500 || self.sql.lines().count() > 10 {
            writeln!(f, "\n  In all: {}, in {} line(s).", visible_line(&counts.join(", ")), self.sql.lines().count())?;
        }
        Ok(())
    }
}

fn margin(f: &mut fmt::Formatter<'_>, sql: &str) -> fmt::Result {
    text::visible(sql.trim_ascii()).lines().try_for_each(|line| writeln!(f, "     │ {line}"))
}

impl Sheet<'_> {
    /// What can be shown before the evidence is in.
    pub(super) fn request(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.header(f).and_then(|()| self.body(f)))
    }

    /// The rest.
    pub(super) fn findings(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            self.impact.iter().try_for_each(|impact| write!(f, "{}", Evidence { impact, terms: self.terms }))?;
            self.warnings(f)
        })
    }
}

impl fmt::Display for Sheet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.request(), self.findings())
    }
}
