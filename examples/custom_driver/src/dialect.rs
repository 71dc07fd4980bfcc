//! DuckDB's SQL, which is PostgreSQL's with a few more kinds of query.

use lazysql::classify::lex::{Lexicon, Tokens};
use lazysql::classify::{self, Analysis, Grammar, Verdict, Vocabulary, query};
use lazysql::dialect::{Dialect, Postgres};

pub struct DuckSql;

impl Dialect for DuckSql {
    fn name(&self) -> &'static str {
        "duckdb"
    }

    fn analyze(&self, sql: &str) -> Analysis {
        classify::analyze(self, sql)
    }

    fn quote(&self, identifier: &str) -> String {
        Postgres.quote(identifier)
    }

    fn placeholder(&self, number: usize) -> String {
        Postgres.placeholder(number)
    }

    fn grammar(&self) -> Option<&dyn Grammar> {
        Some(self)
    }
}

impl Grammar for DuckSql {
    fn lexicon(&self) -> &Lexicon {
        Postgres.lexicon()
    }

    fn vocabulary(&self) -> &Vocabulary {
        Postgres.vocabulary()
    }

    fn judge(&self, statement: Tokens<'_>, verdict: &mut Verdict<'_>) {
        if statement.is_any(0, &["from", "describe", "summarize"]) {
            verdict.is_wrappable = statement.is(0, "from");
            query::clauses(statement, verdict);
        } else {
            Postgres.judge(statement, verdict);
        }
    }

    fn is_syntax(&self, tokens: Tokens<'_>, at: usize) -> bool {
        Postgres.is_syntax(tokens, at)
    }
}
