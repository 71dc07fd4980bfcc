//! Lints one file as its text arrives. It holds only the statement that is still incomplete, and the findings.

use memchr::{memchr, memmem, memrchr};

use super::finding::{CONTEXT_BYTES, Position};
use super::ignore::{self, Ignores};
use super::{Finding, Linter, runner};
use crate::classify::lex::file::{Conventions, Stop, Stretch};
use crate::classify::lex::{Kind, Tokens};
use crate::classify::{self, Verdict};
use crate::rules::linting::not_understood;
use crate::rules::{Checker, Found, Later, Script, Severity};

/// How much text is gathered before it is read.
pub(super) const WINDOW_BYTES: usize = 128 << 10;

/// Finding that a quote is never closed reads the rest of the file, so it is done only this often.
const MAX_FAULTS: usize = 20;

/// A file that is being linted.
pub struct File<'l, 'a> {
    linter: &'l mut Linter<'a>,
    checker: Checker<'a>,
    buffer: String,
    /// Where the text that is still to be read starts in `buffer`.
    at: usize,
    /// How long `buffer` must be for another attempt. It doubles while a statement is incomplete.
    enough: usize,
    position: Position,
    delimiter: Option<String>,
    /// Lines of data are being passed over, and this is what to say if they never end.
    unended_data: Option<Finding>,
    faults: usize,
    is_unwrapped: bool,
    ignores: Ignores,
    /// Each with what would withdraw it, from which statement on.
    open: Vec<(Finding, Option<(Later, usize)>)>,
    /// The rules that speak once, and have in this section.
    said: Vec<&'static str>,
    findings: Vec<Finding>,
}

impl<'l, 'a> File<'l, 'a> {
    pub(super) fn new(linter: &'l mut Linter<'a>, path: &str) -> Self {
        let mut file = Self {
            checker: Checker::new(linter.grammar, linter.rules.clone(), Script::default()),
            linter,
            buffer: String::new(),
            at: 0,
            enough: WINDOW_BYTES,
            position: Position::START,
            delimiter: None,
            unended_data: None,
            faults: 0,
            is_unwrapped: false,
            ignores: Ignores::default(),
            open: Vec::new(),
            said: Vec::new(),
            findings: Vec::new(),
        };
        file.start_section(runner::is_down_file(path), false);
        file
    }

    /// Takes the next piece of the text, which may end anywhere.
    pub fn feed(&mut self, mut text: &str) {
        if self.buffer.is_empty() {
            text = text.trim_start_matches('\u{feff}');
        }
        while !text.is_empty() && self.faults < MAX_FAULTS {
            let (piece, rest) = text.split_at(text.floor_char_boundary(WINDOW_BYTES));
            let unsettled = self.buffer.len().saturating_sub(1);
            self.buffer.push_str(piece);
            end_lines_alike(&mut self.buffer, unsettled);
            text = rest;
            if self.buffer.len() >= self.enough {
                self.read(false);
            }
        }
    }

    /// Ends the file, and gives its findings in order.
    pub fn finish(mut self) -> Vec<Finding> {
        self.read(true);
        self.open.extend(self.unended_data.take().map(|finding| (finding, None)));
        self.end_section();
        self.findings.retain(|found| found.severity != Severity::Off && !self.ignores.in_file.contains(found.rule));
        self.findings
    }

    /// A down migration doesn't change the schema that the next file starts from.
    fn start_section(&mut self, is_down: bool, is_wrapped: bool) {
        let mut script = Script::default();
        script.history = std::mem::take(&mut self.linter.history);
        if is_down {
            script.history.save();
        }
        script.is_wrapped = !self.is_unwrapped && self.linter.settings.transaction.unwrap_or(is_wrapped);
        (script.is_down, script.version) = (is_down, self.linter.settings.version);
        self.checker.script = script;
    }

    fn end_section(&mut self) {
        let script = &mut self.checker.script;
        let stands = |unless: &Option<_>| !unless.as_ref().is_some_and(|(later, since)| script.has_done(later, *since));
        let standing = self.open.drain(..).filter(|(_, unless)| stands(unless)).map(|(finding, _)| finding);
        self.findings.extend(standing);
        self.said.clear();
        script.history.restore();
        self.linter.history = std::mem::take(&mut script.history);
    }

    fn read(&mut self, is_last: bool) {
        let mut buffer = std::mem::take(&mut self.buffer);
        // Only whole lines are read, so that no word or comment is cut.
        let end = if is_last { buffer.len() } else { memrchr(b'\n', buffer.as_bytes()).map_or(0, |last| last + 1) };
        while self.at < end && self.faults < MAX_FAULTS && self.read_stretch(&buffer[..end], is_last) {}
        if is_last {
            return;
        }
        self.position.advance(&buffer, self.at);
        let done = buffer.floor_char_boundary(self.at.saturating_sub(CONTEXT_BYTES));
        buffer.drain(..done);
        (self.at, self.position.offset) = (self.at - done, self.position.offset - done);
        self.enough = WINDOW_BYTES.max(2 * buffer.len());
        self.buffer = buffer;
    }

    /// Reads up to the next separator. False if more text is needed first.
    fn read_stretch(&mut self, text: &str, is_last: bool) -> bool {
        if self.unended_data.is_some() {
            return self.skip_data(text);
        }
        let (grammar, delimiter) = (self.linter.grammar, self.delimiter.clone());
        let conventions = Conventions {
            client_prefix: grammar.profile().client_prefix,
            delimiter: delimiter.as_deref(),
            is_marker: runner::is_marker,
            keyword: ignore::KEYWORD,
            is_last,
        };
        let stretch = Stretch::new(grammar.lexicon(), text, self.at, &conventions);
        let tokens = stretch.lexed.tokens();
        let mut statements: Vec<_> = classify::statements(grammar, tokens).collect();
        let needs_more = !is_last && matches!(stretch.stop, Stop::End | Stop::Fault(..));
        self.at = match stretch.stop {
            _ if needs_more => {
                // The last statement may go on. The rest of the line before it belongs to the one before.
                let held = statements.pop().map_or(self.at, |statement| statement.whole().start);
                let done = statements.last().map_or(self.at, |statement| end_of_line(text, statement.whole().end));
                done.min(held)
            }
            Stop::End => text.len(),
            Stop::Batch(next) | Stop::Unbalanced(next) | Stop::Data(next) => next,
            Stop::Marker(ref comment) => comment.end,
            Stop::Fault(at, cause, help) => {
                let broken = statements.pop_if(|last| last.whole().end == tokens.whole().end);
                self.recover(text, broken, at, cause, help)
            }
        };
        statements.iter().for_each(|statement| self.check(*statement));
        let comments = &stretch.comments[..stretch.comments.partition_point(|comment| comment.start < self.at)];
        self.ignores.apply(text, comments, &self.checker.statements, &mut self.checker.found);
        self.locate(text);
        self.delimiter = stretch.delimiter;
        match stretch.stop {
            Stop::Batch(_) => self.checker.script.end_batch(),
            Stop::Marker(comment) => self.obey(&text[comment]),
            Stop::Data(at) => {
                let message = "This data has no closing `\\.` line, so nothing after it was checked.";
                let found = Found::new(&not_understood::RULE, at..at, message);
                self.unended_data =
                    Some(self.position.locate(text, found, self.linter.settings.severity(&not_understood::RULE)));
            }
            _ => {}
        }
        !needs_more
    }

    fn check(&mut self, statement: Tokens<'_>) {
        let is_runaway = statement.is(0, "create") && statement.kind(statement.len() - 1) == Kind::Semicolon;
        if !is_runaway {
            let mut verdict = Verdict::new(self.linter.grammar, 0);
            verdict.judge(statement);
            return self.checker.check(statement, &verdict);
        }
        let mut parts = statement.split(&[";"]).filter(|part| !part.is_empty());
        let message = "This can't be checked: the body that it opens has no END.";
        self.checker.found.extend(parts.next().map(|first| Found::new(&not_understood::RULE, first.whole(), message)));
        parts.for_each(|part| self.check(part));
    }

    /// Reports text that can't be lexed, and gives the place from which to read on.
    fn recover(&mut self, text: &str, broken: Option<Tokens<'_>>, at: usize, cause: &str, help: &'static str) -> usize {
        let is_binary = text.as_bytes()[at] == 0;
        self.faults = if is_binary { MAX_FAULTS } else { self.faults + 1 };
        let ends_line = |&end: &usize| matches!(text.as_bytes().get(end), None | Some(b'\r' | b'\n'));
        let line_end =
            |from: usize, to: usize| text[from..to].match_indices(';').map(|(n, _)| from + n + 1).find(ends_line);
        // A quote that is never closed pairs with the next one, so the first string that holds a statement's end is it.
        let culprit = broken.and_then(|tokens| {
            let mut quoted = (0..tokens.len()).filter(|&at| matches!(tokens.kind(at), Kind::String | Kind::Quoted));
            quoted.find_map(|at| Some((tokens.span(at).start, line_end(tokens.span(at).start, tokens.span(at).end)?)))
        });
        let (at, next) = culprit.filter(|_| !is_binary).unwrap_or((at, line_end(at, text.len()).unwrap_or(text.len())));
        let rest = if self.faults == MAX_FAULTS { "The rest of the file" } else { "This" };
        let found = Found::new(
            &not_understood::RULE,
            at..text.ceil_char_boundary(at + 1),
            format!("{rest} can't be checked: {cause}."),
        );
        self.checker.found.push_mut(found).help(help);
        next
    }

    fn skip_data(&mut self, text: &str) -> bool {
        let rest = &text.as_bytes()[self.at..];
        let end = memmem::find_iter(rest, b"\n\\.").find(|&at| matches!(rest.get(at + 3), None | Some(b'\r' | b'\n')));
        self.unended_data.take_if(|_| end.is_some());
        // The last line end is kept, because the closing line may follow it.
        self.at = end.map_or(text.floor_char_boundary(text.len() - 1), |end| self.at + end + 3);
        end.is_some()
    }

    fn obey(&mut self, comment: &str) {
        let marker = runner::marker(comment);
        self.is_unwrapped |= marker.unwraps_file;
        if let Some(is_down) = marker.is_down {
            self.end_section();
            self.start_section(is_down, true);
            self.checker.script.opt_out = marker.opt_out;
        }
        self.checker.script.is_wrapped &= !marker.unwraps_section && !marker.unwraps_file;
        self.checker.script.end_batch();
    }

    fn locate(&mut self, text: &str) {
        self.checker.statements.clear();
        self.checker.found.sort_by_key(|found| found.span.start);
        for mut found in self.checker.found.drain(..) {
            if self.said.contains(&found.rule.id) {
                continue;
            }
            self.said.extend(found.rule.is_said_once.then_some(found.rule.id));
            let unless = found.unless.take().map(|later| (later, found.step));
            let severity = self.linter.settings.severity(found.rule);
            self.open.push((self.position.locate(text, found, severity), unless));
        }
    }
}

fn end_of_line(text: &str, at: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

/// A bare carriage return ends a line for whoever wrote the file. One in the last byte may yet get its line feed.
fn end_lines_alike(text: &mut String, mut at: usize) {
    while let Some(found) = memchr(b'\r', &text.as_bytes()[at..]) {
        at += found + 1;
        if text.as_bytes().get(at).is_some_and(|next| *next != b'\n') {
            text.replace_range(at - 1..at, "\n");
        }
    }
}
