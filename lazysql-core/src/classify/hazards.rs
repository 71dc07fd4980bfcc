//! Finds what is dangerous wherever it stands, in a statement of any kind.

use super::body::{self, Context};
use super::calls::names_a_cte;
use super::lex::{Kind, Tokens};
use super::{Verdict, grounds, secrets};

pub(super) fn scan(tokens: Tokens<'_>, verdict: &mut Verdict<'_>) {
    let vocabulary = verdict.grammar.vocabulary();
    let mut runs_strings = false;
    let mut secret_tables = 0;
    for at in 0..tokens.len() {
        let before = at.wrapping_sub(1);
        if !(tokens.is_name(at) || tokens.is_string_name(at)) {
            continue;
        }
        let entry = vocabulary.entry(tokens, at);
        let is_attribute = vocabulary.tables.attribute_calls && tokens.kind(before) == Kind::Dot;
        if tokens.kind(at + 1) == Kind::Open || is_attribute {
            let volatile = (entry.is_volatile && !entry.is_harmless).then_some(&grounds::SIDE_EFFECT);
            let name = if tokens.kind(at) == Kind::Quoted { tokens.name(at) } else { tokens.text(at).into() };
            if let Some(ground) = vocabulary.hazard(&name).or(volatile).filter(|_| !names_a_table(tokens, at)) {
                verdict.add(ground, tokens.slice(at..at + 1));
                runs_strings |= *ground == grounds::RUNS_CODE;
            }
        }
        for &(phrase, is_start, ground) in &entry.phrases {
            if (at == 0 || !is_start) && tokens.has(at, phrase) {
                let length = phrase.split(' ').take_while(|part| *part != "…").count();
                verdict.add(ground, tokens.slice(at..at + length));
            }
        }
        if entry.is_watched {
            verdict.grammar.judge_word(tokens, at, verdict);
        }
        if entry.is_secret && !verdict.has(&grounds::PASSWORDS) {
            let schema = (tokens.kind(before) == Kind::Dot).then(|| tokens.folded(at.wrapping_sub(2)));
            if let Some(secret) = secrets::find(vocabulary, schema.as_deref(), &tokens.folded(at)) {
                // Each check reads the whole statement, so past a few the answer is the safe one.
                secret_tables += usize::from(tokens.kind(at + 1) != Kind::Dot);
                if secret_tables > 16 || secrets::is_exposed(vocabulary, tokens, at, secret) {
                    verdict.add(&grounds::PASSWORDS, tokens.slice(tokens.path_start(at)..at + 1));
                }
            }
        }
    }
    if runs_strings {
        body::strings(tokens, Context::Dynamic, verdict);
    }
}

/// `CREATE TABLE edit (…)`, `INSERT INTO edit (…)` and `WITH edit (…) AS (…)` call nothing.
fn names_a_table(tokens: Tokens<'_>, at: usize) -> bool {
    let before = tokens.path_start(at).wrapping_sub(1);
    tokens.is_any(before, &["table", "into", "references"])
        || tokens.has(before.wrapping_sub(2), "if not exists")
        || tokens.is_any(at.wrapping_sub(1), &["with", "recursive", ","]) && names_a_cte(tokens, at)
}
