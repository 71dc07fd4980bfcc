//! Applies rules to the statements of a script, in order.

use std::borrow::Cow;

use super::{Body, Later, Rule, Scope, Script, Severity, Step, Trait};
use crate::classify::lex::{Lexed, Tokens};
use crate::classify::{self, Grammar, Span, Verdict, Warning, body};
use crate::syntax::{self, Malformed, Syntax};

/// How deep blocks and strings within one another are followed.
const MAX_NESTING: usize = 6;

/// Past this many of a kind on one statement, a reviewer has got the point.
const MAX_WARNINGS_OF_A_KIND: usize = 32;

/// The most findings of one rule on one statement.
const MAX_FINDINGS_OF_A_KIND: usize = 1_000;

/// What a rule has found.
pub(crate) struct Found {
    pub rule: &'static Rule,
    pub message: String,
    pub span: Span,
    /// Advice that fits better than the rule's own.
    pub help: Option<Cow<'static, str>>,
    /// What withdraws it, if this statement or a later one does it. In a review nothing does.
    pub unless: Option<Later>,
    /// The number of its statement.
    pub step: usize,
}

impl Found {
    pub fn new(rule: &'static Rule, span: Span, message: impl Into<String>) -> Self {
        Self { rule, message: message.into(), span, help: None, unless: None, step: 0 }
    }

    pub fn help(&mut self, help: impl Into<Cow<'static, str>>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn unless(&mut self, later: Later) {
        self.unless = Some(later);
    }
}

/// Where a rule puts its findings.
pub(crate) struct Report {
    rule: &'static Rule,
    found: Vec<Found>,
}

impl Report {
    pub fn add(&mut self, span: Span, message: impl Into<String>) -> &mut Found {
        self.found.truncate(MAX_FINDINGS_OF_A_KIND - 1);
        self.found.push_mut(Found::new(self.rule, span, message))
    }
}

/// Where some tokens stand.
#[derive(Clone, Default)]
struct Place {
    /// What to add to their offsets.
    shift: usize,
    /// The string that stands for all of them, if escapes keep their offsets from being mapped.
    string: Option<Span>,
    depth: usize,
    is_dynamic: bool,
}

impl Place {
    fn locate(&self, span: Span) -> Span {
        self.string.clone().unwrap_or(span.start + self.shift..span.end + self.shift)
    }

    fn inner(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }
}

pub(crate) struct Checker<'g> {
    grammar: &'g dyn Grammar,
    rules: Vec<&'static Rule>,
    pub script: Script,
    pub found: Vec<Found>,
    /// The statements that a comment can be about, in the order in which they start.
    pub statements: Vec<Span>,
}

impl<'g> Checker<'g> {
    pub fn new(grammar: &'g dyn Grammar, rules: Vec<&'static Rule>, script: Script) -> Self {
        Self { grammar, rules, script, found: Vec::new(), statements: Vec::new() }
    }

    /// The checker of a write that goes to a review. It takes no settings and reads no comments.
    pub fn for_review(grammar: &'g dyn Grammar) -> Self {
        let applies = |rule: &&Rule| {
            rule.severity != Severity::Off && rule.scope != Scope::Files && rule.applies_to(grammar.profile())
        };
        Self::new(grammar, super::all().filter(applies).collect(), Script::for_review())
    }

    /// Checks the next statement of a review.
    pub fn warnings(&mut self, statement: Tokens<'_>, verdict: &Verdict<'_>) -> Vec<Warning> {
        self.check(statement, verdict);
        self.statements.clear();
        let mut warnings: Vec<Warning> = Vec::new();
        for Found { rule, message, span, .. } in self.found.drain(..) {
            let same_rule = || warnings.iter().filter(|known| known.rule == rule.id);
            if same_rule().count() < MAX_WARNINGS_OF_A_KIND
                && same_rule().all(|known| (&known.span, &known.message) != (&span, &message))
            {
                warnings.push(Warning { rule: rule.id.into(), message, span });
            }
        }
        warnings
    }

    /// Checks the next statement, and those within it.
    pub fn check(&mut self, statement: Tokens<'_>, verdict: &Verdict<'_>) {
        self.walk(statement, Some(verdict), &Place::default());
    }

    fn walk(&mut self, tokens: Tokens<'_>, verdict: Option<&Verdict<'_>>, place: &Place) {
        let entered = tokens.without_comments();
        let tokens = entered.as_ref().map_or(tokens, Lexed::tokens);
        let body = if place.depth < MAX_NESTING { (self.grammar.profile().body)(tokens) } else { Body::None };
        if matches!(body, Body::None) {
            return self.simple(tokens, verdict, place);
        }
        if !matches!(body, Body::Statements(_)) {
            self.statements.push(place.locate(tokens.whole()));
        }
        match body {
            Body::None => {}
            Body::Statements(parts) => parts.into_iter().for_each(|part| self.walk(part, None, &place.inner())),
            Body::Code(code) => self.code(code, &place.inner()),
            Body::QuotedCode(at) | Body::QuotedSql(at) => {
                self.quoted(tokens, at, matches!(body, Body::QuotedSql(_)), place)
            }
        }
        self.apply(&Syntax::block(tokens), verdict, place);
    }

    fn code(&mut self, code: Tokens<'_>, place: &Place) {
        for (_, statement) in body::fragments(self.grammar, code).filter(|(_, statement)| !statement.is_empty()) {
            self.walk(statement, None, place);
        }
    }

    fn quoted(&mut self, tokens: Tokens<'_>, at: usize, is_dynamic: bool, outer: &Place) {
        let (value, span) = (tokens.value(at), tokens.span(at));
        let mut place = Place { is_dynamic, ..outer.inner() };
        match &value {
            Cow::Borrowed(inside) => place.shift += span.start + (span.len() - inside.len()) / 2,
            Cow::Owned(_) => place.string = Some(outer.locate(span)),
        }
        let lexed = Lexed::new(self.grammar.lexicon(), &value);
        if is_dynamic {
            classify::statements(self.grammar, lexed.tokens()).for_each(|statement| self.walk(statement, None, &place));
        } else {
            self.code(lexed.tokens(), &place);
        }
        if let Some(error) = &lexed.error {
            let cause = format!("in the code that this string holds, {}", error.message);
            let malformed = Some(Malformed { span: tokens.span(at), cause });
            self.apply(&Syntax { malformed, ..Syntax::block(tokens) }, None, outer);
        }
    }

    fn simple(&mut self, mut rest: Tokens<'_>, mut verdict: Option<&Verdict<'_>>, place: &Place) {
        // In a review the server gets the text whole, so it is read whole.
        let may_split = !self.script.is_review && !self.grammar.profile().has(Trait::Batches);
        while !rest.is_empty() {
            let next = may_split.then(|| syntax::next_statement(rest)).flatten();
            let tokens = rest.slice(0..next.unwrap_or(rest.len()));
            rest = rest.skip(tokens.len());
            let mut syntax = Syntax::read(self.grammar, tokens);
            if next.is_some() && syntax.malformed.is_none() {
                let cause = format!("a semicolon is missing before this {}", rest.text(0).to_uppercase());
                syntax.malformed = Some(Malformed { span: rest.span(0), cause });
            }
            if !matches!(&*syntax.verb, "if" | "while") {
                self.statements.push(place.locate(tokens.whole()));
            }
            self.apply(&syntax, verdict.take(), place);
            self.script.observe(self.grammar, &syntax, place.depth > 0);
        }
    }

    fn apply(&mut self, syntax: &Syntax<'_>, verdict: Option<&Verdict<'_>>, place: &Place) {
        let (grammar, script) = (self.grammar, &self.script);
        let (is_nested, is_dynamic) = (place.depth > 0, place.is_dynamic);
        let step = Step { syntax, grammar, profile: grammar.profile(), script, verdict, is_nested, is_dynamic };
        let mut report = Report { rule: &Rule::WARNING, found: Vec::new() };
        let located = |found: Found| Found { span: place.locate(found.span), step: script.steps, ..found };
        for rule in self.rules.iter().filter(|rule| !(script.is_down && rule.allowed_in_down)) {
            report.rule = rule;
            (rule.check)(&step, &mut report);
            if !report.found.is_empty() {
                self.found.extend(report.found.drain(..).map(located));
            }
        }
    }
}
