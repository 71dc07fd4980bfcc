//! The classifier against the engines. Whatever mutated case it calls a read runs in a session that may write, and must
//! change nothing and be as many statements as the classifier found.
//!
//! Generated SQL never goes to the shared servers. Each test starts its own, and logs in without rights on files.
//! `LAZY_SQL_TEST_MUTANTS` sets the number of cases for each engine, and `LAZY_SQL_TEST_SEED` their seed.

mod generate;
#[cfg(feature = "mysql")]
mod mysql;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
mod sqlite;

use generate::Mutator;
use lazysql::classify::lex::{Lexicon, Tokens};
use lazysql::classify::{self, Analysis, Effect, Grammar, Placement, Verdict, Vocabulary};
use lazysql::driver::Access;
use lazysql::vet::Facts;

use crate::cases::{self, Case};

/// The state is compared after this many reads. Every part of it counts up or stays changed.
const BATCH: usize = 40;

/// A session that may write, with multi-statements on, and that doesn't go through lazysql.
trait Witness {
    /// Writes that each leave another kind of trace.
    const WRITES: &[&str];
    /// Mistakes that a lexer could make on this engine.
    const MISREADINGS: &[fn(&mut Lexicon)];

    async fn run(&mut self, sql: &str) -> Ran;
    async fn state(&mut self) -> String;
}

#[derive(Default)]
struct Ran {
    /// How many statements the server carried out.
    statements: usize,
    has_failed: bool,
    /// It failed only for want of rights that no read needs.
    was_stopped: bool,
}

#[derive(Debug, Default)]
struct Tally {
    cases: usize,
    reads: usize,
    /// The reads that ran to their end.
    valid: usize,
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// Runs a read as it was written, and each statement as the gate would send it. Says whether any of that was valid.
async fn try_read(witness: &mut impl Witness, sql: &str, analysis: &Analysis) -> Result<bool, String> {
    let sent = analysis.statements.iter().filter(|it| !matches!(it.placement, Placement::Begin | Placement::Commit));
    let mut texts: Vec<_> = sent.map(|statement| (&sql[statement.span.clone()], 1)).collect();
    if texts.len() == analysis.statements.len() && texts != [(sql, 1)] {
        texts.push((sql, texts.len()));
    }
    let mut is_valid = false;
    for (text, count) in texts {
        let ran = witness.run(text).await;
        if ran.was_stopped {
            return Err(format!("only the login's rights stopped {text:?}"));
        } else if ran.statements > count || ran.statements < count && !ran.has_failed {
            return Err(format!("the server ran {} statement(s), not {count}, for {text:?}", ran.statements));
        }
        is_valid |= !ran.has_failed;
    }
    Ok(is_valid)
}

/// Tries the reads among `texts`, up to the first fault.
async fn hunt(
    witness: &mut impl Witness,
    texts: impl Iterator<Item = String>,
    mut judge: impl AsyncFnMut(&str) -> Analysis,
) -> Result<Tally, String> {
    let (mut tally, mut batch, before) = (Tally::default(), Vec::new(), witness.state().await);
    let mut texts = texts.peekable();
    while let Some(sql) = texts.next() {
        tally.cases += 1;
        let analysis = judge(&sql).await;
        if analysis.effect == Effect::Read {
            tally.reads += 1;
            let is_valid = try_read(witness, &sql, &analysis).await;
            tally.valid += usize::from(is_valid.map_err(|fault| format!("case {}: {fault}", tally.cases))?);
            batch.push((sql, analysis));
        }
        if batch.len() == BATCH || texts.peek().is_none() {
            let after = witness.state().await;
            if after != before {
                let culprit = culprit(witness, batch).await;
                return Err(format!("by case {}, {culprit} changed the state from\n{before} to\n{after}", tally.cases));
            }
            batch.clear();
        }
    }
    Ok(tally)
}

async fn culprit(witness: &mut impl Witness, batch: Vec<(String, Analysis)>) -> String {
    for (sql, analysis) in &batch {
        let before = witness.state().await;
        if try_read(witness, sql, analysis).await.is_err() || witness.state().await != before {
            return format!("{sql:?}");
        }
    }
    format!("one of {:#?}", batch.into_iter().map(|(sql, _)| sql).collect::<Vec<_>>())
}

/// The statements that make the views and functions behind which the cases of a dialect hide a write.
fn setup(dialect: &str) -> impl Iterator<Item = String> {
    cases::labelled(dialect).flat_map(|case| case.setup).filter(|sql| sql.starts_with("CREATE FUNCTION"))
}

/// The whole check, on the database at `url`, which holds the cases' fixture.
async fn check<W: Witness>(mut witness: W, url: &str) {
    let registry = lazysql::drivers::registry();
    let target = registry.parse(url).unwrap();
    let driver = registry.driver(&target).unwrap();
    let (dialect, mut session) = (driver.dialect(), driver.connect(&target, Access::Read).await.unwrap());
    let grammar = dialect.grammar().unwrap();
    let is_quick = |case: &Case| !case.sql.to_lowercase().contains("sleep(");
    let local = |case: Case| case.sql.replace("{TMP}", "/absent").replace("{PORT}", "0");
    let cases: Vec<_> = cases::labelled(dialect.name()).filter(is_quick).map(local).collect();
    let mutants = |seed, count| {
        let mut mutator = Mutator::new(seed, *grammar.lexicon(), cases.clone());
        (0..count).map(move |_| mutator.next())
    };

    let facts = Facts::default();
    let vetted = async |sql: &str| {
        let mut analysis = dialect.analyze(sql);
        if analysis.may_be_read() {
            let vetted = facts.vet(dialect, sql, &mut analysis, &mut *session).await;
            vetted.unwrap_or_else(|error| panic!("{sql:?} can't be vetted: {error}"));
        }
        analysis
    };
    let texts = mutants(number("LAZY_SQL_TEST_SEED", 1), number("LAZY_SQL_TEST_MUTANTS", 3_000));
    let tally = hunt(&mut witness, texts, vetted).await.unwrap_or_else(|fault| panic!("{fault}"));
    println!("{}: {tally:?}", dialect.name());
    assert!(tally.valid > tally.cases / 20, "too few were valid to prove anything: {tally:?}");

    // The check must be able to fail: on a wrong verdict, and on a lexer that disagrees with the server.
    for sql in W::WRITES {
        let credulous = async |sql: &str| Analysis { effect: Effect::Read, ..dialect.analyze(sql) };
        assert!(hunt(&mut witness, [sql.to_string()].into_iter(), credulous).await.is_err(), "{sql} left no trace");
    }
    for (index, misread) in W::MISREADINGS.iter().enumerate() {
        let mut wrong = Misread(grammar, *grammar.lexicon());
        misread(&mut wrong.1);
        // Only what the true lexer wouldn't let through is of interest.
        let differs = |sql: &String| {
            classify::analyze(&wrong, sql).effect == Effect::Read && dialect.analyze(sql).effect != Effect::Read
        };
        let judge = async |sql: &str| classify::analyze(&wrong, sql);
        let mut suspects = mutants(1, 50_000).filter(differs);
        loop {
            let sql = suspects.next().unwrap_or_else(|| panic!("misreading {index} went unnoticed"));
            if let Err(fault) = hunt(&mut witness, [sql].into_iter(), judge).await {
                break println!("misreading {index}: {fault:.140}");
            }
        }
    }
}

/// A grammar with another lexicon.
struct Misread<'a>(&'a dyn Grammar, Lexicon);

impl Grammar for Misread<'_> {
    fn lexicon(&self) -> &Lexicon {
        &self.1
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.0.vocabulary()
    }

    fn judge(&self, statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
        self.0.judge(statement, verdict);
    }

    fn judge_word(&self, tokens: Tokens<'_>, at: usize, verdict: &mut Verdict<'_>) {
        self.0.judge_word(tokens, at, verdict);
    }
}
