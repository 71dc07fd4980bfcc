//! Looks inside routine bodies, anonymous blocks and dynamic SQL for what is forbidden.

use super::lex::{Kind, Lexed, Tokens};
use super::{Effect, Grammar, Reason, Role, Span, Verdict, grounds, hazards};

/// How deep strings within strings are followed. Each level reads the text once more.
const MAX_NESTING: usize = 3;

/// Words of procedural code after which a statement can start.
const LEADERS: &[&str] = &["begin", "atomic", "then", "else", "loop", "do", "repeat"];

/// When code runs, which decides what it may not hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// It is only stored now. It may not reach outside the database.
    Stored,
    /// It is a string that may be run. Nor may it change the server, or how text is read.
    Dynamic,
    /// It runs now, in the script's transaction. Nothing forbidden is allowed.
    Immediate,
}

impl Context {
    fn refuses(self, reason: &Reason) -> bool {
        let reconfigures = [&grounds::LEXING_SETTING, &grounds::SERVER_SETTING, &grounds::READ_ONLY_OFF];
        match self {
            Self::Stored => grounds::is_external(reason),
            Self::Dynamic => {
                grounds::is_external(reason) || reconfigures.iter().any(|ground| ground.code == reason.code)
            }
            Self::Immediate => reason.effect == Effect::Forbidden,
        }
    }
}

/// Judges procedural code that is written in line.
pub fn code(tokens: Tokens<'_>, context: Context, verdict: &mut Verdict<'_>) {
    adopt(findings(tokens, verdict), context, None, verdict);
}

/// Takes over what matters of the findings in a body. Places inside a string are reported as the string's own.
fn adopt(found: Verdict<'_>, context: Context, string: Option<&Span>, verdict: &mut Verdict<'_>) {
    for reason in found.reasons.into_iter().filter(|reason| context.refuses(reason)) {
        verdict.push(Reason { span: string.cloned().unwrap_or(reason.span), ..reason });
    }
}

/// Judges the strings among `tokens` as code: each alone, and all of them joined as a concatenation would.
pub fn strings(tokens: Tokens<'_>, context: Context, verdict: &mut Verdict<'_>) {
    let mut joined = String::new();
    let mut count = 0;
    for at in (0..tokens.len()).filter(|&at| tokens.kind(at) == Kind::String) {
        let value = tokens.value(at);
        text(&value, tokens.span(at), context, verdict);
        joined.push_str(&value);
        count += 1;
    }
    if count > 1 {
        text(&joined, tokens.whole(), context, verdict);
    }
}

fn text(source: &str, span: Span, context: Context, verdict: &mut Verdict<'_>) {
    // A fragment may stop inside a quote, so what could be lexed is judged, and a quote is assumed after it.
    let mut lexed = Lexed::new(verdict.grammar.lexicon(), source);
    let closed;
    if lexed.error.is_some() {
        closed = format!("{source}'");
        lexed = Lexed::new(verdict.grammar.lexicon(), &closed);
    }
    adopt(findings(lexed.tokens(), verdict), context, Some(&span), verdict);
}

/// Every ground that the statements in some procedural code give.
pub(crate) fn findings<'g>(tokens: Tokens<'_>, outer: &Verdict<'g>) -> Verdict<'g> {
    let grammar = outer.grammar;
    let mut verdict = Verdict::new(grammar, outer.depth + 1);
    if outer.depth >= MAX_NESTING {
        return verdict;
    }
    for (lead, statement) in fragments(grammar, tokens) {
        hazards::scan(lead, &mut verdict);
        if !statement.is_empty() {
            verdict.role = Role::Plain;
            verdict.judge(statement);
            if matches!(verdict.role, Role::Begin | Role::Commit) {
                verdict.add_statement(&grounds::TRANSACTION, statement);
            }
        }
    }
    if let Some(at) = dynamic_word(tokens, &verdict) {
        verdict.add(&grounds::RUNS_CODE, tokens.slice(at..at + 1));
        strings(tokens, Context::Dynamic, &mut verdict);
    }
    verdict
}

/// Each part of procedural code up to a semicolon: what leads to its SQL statement, and that statement if it has one.
pub(crate) fn fragments<'a>(
    grammar: &'a dyn Grammar,
    mut rest: Tokens<'a>,
) -> impl Iterator<Item = (Tokens<'a>, Tokens<'a>)> {
    let vocabulary = grammar.vocabulary();
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let fragment = rest.slice(0..rest.until(Kind::Semicolon));
        rest = rest.skip(fragment.len() + 1);
        let start = fragment.level(0).find(|&at| {
            (at == 0 || fragment.is_any(at - 1, LEADERS))
                && (vocabulary.tables.verbs.is_empty() || vocabulary.entry(fragment, at).is_verb)
                && !fragment.is_any(at, LEADERS)
                && !fragment.is_any(at, &["end", "declare", "if", "case", "while", "for"])
                && !fragment.is_any(at + 1, &[":=", "=", "else", "end", "when"])
                && !(fragment.is_any(at, &["replace", "insert", "truncate"]) && fragment.is(at + 1, "("))
        });
        let start = start.unwrap_or(fragment.len());
        Some((fragment.slice(0..start), fragment.skip(start)))
    })
}

/// The first word that runs SQL held in a string.
pub(crate) fn dynamic_word(tokens: Tokens<'_>, verdict: &Verdict<'_>) -> Option<usize> {
    let words = verdict.grammar.vocabulary().tables.dynamic;
    (0..tokens.len()).find(|&at| tokens.is_any(at, words) && !tokens.is_any(at + 1, &["function", "procedure", "on"]))
}
