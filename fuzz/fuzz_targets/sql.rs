//! The lexers, the classifier and the linter. The first byte chooses the dialect.

#![no_main]

use lazysql_core::classify::lex::{Kind, Lexed, Tokens};
use lazysql_core::classify::{Effect, Placement, databases};
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::lint::{Linter, Settings};

/// The linter reads a file in windows of this size.
const WINDOW: usize = 128 << 10;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, text @ ..] = data else { return };
    let Ok(sql) = str::from_utf8(text) else { return };
    let dialect = dialect::built_in()[usize::from(*choice) % dialect::built_in().len()];
    let grammar = dialect.grammar().unwrap();
    let lexed = Lexed::new(grammar.lexicon(), sql);
    tokens_lie_in_order(sql, lexed.tokens());
    databases::each(grammar, sql, &mut |at, _| assert!(sql.is_char_boundary(at)));
    the_verdict_holds(dialect, sql, lexed.tokens());
    findings_depend_on_the_sql_alone(dialect, sql, usize::from(*choice));
    if !sql.contains('\0') {
        let quoted = dialect.quote(sql);
        let name = Lexed::new(grammar.lexicon(), &quoted);
        assert_eq!((name.tokens().len(), &*name.tokens().value(0)), (1, sql), "a quoted name is not itself");
    }
});

fn tokens_lie_in_order(sql: &str, tokens: Tokens<'_>) {
    let mut end = 0;
    for at in 0..tokens.len() {
        let span = tokens.span(at);
        assert!(end <= span.start && sql.get(span.clone()).is_some_and(|text| !text.is_empty()), "token {at}");
        assert!(tokens.partner(at).is_none_or(|other| tokens.partner(other) == Some(at)), "parenthesis {at}");
        assert!(tokens.name(at).len() <= 3 * span.len(), "the value of token {at}");
        end = span.end;
    }
}

fn the_verdict_holds(dialect: &dyn Dialect, sql: &str, tokens: Tokens<'_>) {
    let analysis = dialect.analyze(sql);
    let worst = analysis.statements.iter().map(|statement| statement.effect).max();
    assert_eq!(analysis.effect, worst.filter(|_| analysis.error.is_none()).unwrap_or(Effect::Forbidden));
    for statement in &analysis.statements {
        let reasons = statement.reasons.iter().map(|reason| &reason.span);
        let mut spans = reasons.chain(statement.warnings.iter().map(|warning| &warning.span));
        assert!(spans.all(|span| sql.get(span.clone()).is_some()), "a reason or a warning points outside the text");
    }

    let mut shouted = sql.to_owned();
    for at in (0..tokens.len()).filter(|&at| tokens.kind(at) == Kind::Word) {
        // `0X1` is a name in MySQL, and `\n` no NULL.
        let is_plain = tokens.text(at).starts_with(char::is_alphabetic)
            && tokens.span(at).start > tokens.span(at.wrapping_sub(1)).end;
        if is_plain && !sql.to_ascii_lowercase().contains("delimiter") {
            shouted[tokens.span(at)].make_ascii_uppercase();
        }
    }
    assert_eq!(dialect.analyze(&shouted).effect, analysis.effect, "letter case changed the verdict");

    if analysis.effect == Effect::Read {
        for statement in
            analysis.statements.iter().filter(|it| !matches!(it.placement, Placement::Begin | Placement::Commit))
        {
            let alone = dialect.analyze(&sql[statement.span.clone()]);
            assert_eq!(
                (alone.effect, alone.statements.len()),
                (Effect::Read, 1),
                "what is sent is not what was judged"
            );
        }
        let followed = dialect.analyze(&format!("{sql}\n/* */;DELETE FROM t"));
        assert_ne!(followed.effect, Effect::Read, "a read hides the write that follows it");
    }
}

fn findings_depend_on_the_sql_alone(dialect: &dyn Dialect, sql: &str, choice: usize) {
    let lint = |text: &str, lines_before: usize| -> Vec<_> {
        let findings = Linter::new(dialect, Settings::default()).unwrap().lint("up.sql", text);
        assert!(findings.iter().all(|it| it.excerpt.text.get(it.excerpt.marked.clone()).is_some()), "an excerpt");
        assert!(findings.iter().all(|it| (it.line, it.column) <= (it.end_line, it.end_column)), "a position");
        findings.into_iter().map(|it| (it.rule, it.line - lines_before, it.column)).collect()
    };
    let plain = lint(sql, 0);
    if sql.contains(['\r', '\0', '\u{feff}']) {
        return;
    }
    if choice & 4 == 0 {
        let saved = format!("\u{feff}{}", sql.replace('\n', "\r\n"));
        assert_eq!(lint(&saved, 0), plain, "a BOM and CRLF changed the findings");
    } else {
        let cut = sql.len() * (choice >> 3) / 32;
        let padded = format!("-- {}\n{sql}", "a".repeat(WINDOW.saturating_sub(cut + 4)));
        assert_eq!(lint(&padded, 1), plain, "the end of a window changed the findings");
    }
}
