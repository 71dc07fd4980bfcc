//! Makes sure that a `where` is one expression, and binds its values.

use super::{Draft, Filter};
use crate::classify::MAX_SQL_BYTES;
use crate::classify::lex::{Kind, Lexed, Lexicon};
use crate::error::{Code, Error, Result};

fn refuse(what: &str) -> Error {
    Error::new(Code::InvalidArgument, format!("`where` must be exactly one expression, but it {what}"))
        .help("write a condition such as id = ?, with its values in whereParams")
}

impl Draft<'_> {
    /// The condition in parentheses that it can't leave, with its placeholders renumbered for the whole statement.
    pub(super) fn filter(&mut self, Filter { expression, params }: &Filter) -> Result<String> {
        if expression.len() > MAX_SQL_BYTES || expression.trim().is_empty() {
            return Err(refuse("is empty, or over 8 MiB"));
        }
        let lexed =
            Lexed::new(self.dialect.grammar().map_or(&Lexicon::STANDARD, |grammar| grammar.lexicon()), expression);
        if let Some(error) = &lexed.error {
            return Err(refuse(&format!("can't be read: {}", error.message)));
        }
        let tokens = lexed.tokens();
        // PostgreSQL has operators made of `?`, so there it is a placeholder only where values would be left over.
        let takes_marks = !params.is_empty() && (0..tokens.len()).all(|at| tokens.kind(at) != Kind::Parameter);
        let (mut sql, mut end, mut next, mut is_used) = (String::from("("), 0, 0, vec![false; params.len()]);
        for at in 0..=tokens.len() {
            let span = if at < tokens.len() { tokens.span(at) } else { expression.len()..expression.len() };
            let (gap, text) = (&expression[end..span.start], tokens.text(at));
            if !gap.trim_ascii().is_empty() {
                return Err(refuse("has a comment"));
            }
            sql.push_str(gap);
            end = span.end;
            let operator = match tokens.kind(at) {
                Kind::Semicolon | Kind::Separator => return Err(refuse("ends the statement")),
                Kind::Hint | Kind::CommentStart | Kind::CommentEnd | Kind::AmbiguousComment => {
                    return Err(refuse("has a comment"));
                }
                Kind::Open | Kind::Close if tokens.partner(at).is_none() => {
                    return Err(refuse("has a lone parenthesis"));
                }
                Kind::Parameter => "",
                Kind::Symbol if takes_marks && let Some(operator) = text.strip_suffix('?') => operator,
                _ => {
                    sql.push_str(text);
                    continue;
                }
            };
            let number = match text.trim_start_matches(['?', '$', '@', 'P', 'p']).parse::<usize>() {
                _ if text.ends_with('?') => next + 1,
                Ok(number) => number,
                Err(_) => return Err(refuse("has a named placeholder")),
            };
            let value = params.get(number.wrapping_sub(1)).ok_or_else(|| mismatch("fewer"))?;
            (next, is_used[number - 1]) = (next.max(number), true);
            let is_glued = expression[end..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
            sql.extend([operator, if sql.ends_with([' ', '(']) && operator.is_empty() { "" } else { " " }]);
            sql.extend([self.bind(value).as_str(), if is_glued { " " } else { "" }]);
        }
        if is_used.contains(&false) { Err(mismatch("more")) } else { Ok(sql + ")") }
    }
}

fn mismatch(which: &str) -> Error {
    Error::new(Code::InvalidParams, format!("whereParams has {which} values than `where` has placeholders"))
        .help("give one value for each ?")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Object;
    use crate::classify::Effect;
    use crate::crud::Operation;
    use crate::dialect::{Dialect, MsSql, MySql, Postgres, Sqlite, built_in};

    fn delete(dialect: &dyn Dialect, expression: &str, values: i64) -> Result<String> {
        let filter = Filter { expression: expression.into(), params: (0..values).map(Into::into).collect() };
        Ok(Operation::Delete(filter).to_sql(dialect, &Object { name: "t".into(), ..Object::default() })?.0)
    }

    #[test]
    fn placeholders_are_rewritten_for_the_engine() {
        assert_eq!(delete(&Postgres, "a=?OR b = ?", 2).unwrap(), r#"DELETE FROM "t" WHERE (a= $1 OR b = $2)"#);
        assert_eq!(
            delete(&Postgres, "j ? 'k' AND a = $1", 1).unwrap(),
            r#"DELETE FROM "t" WHERE (j ? 'k' AND a = $1)"#
        );
        assert_eq!(delete(&Sqlite, "a = ?2 OR b = ?1", 2).unwrap(), r#"DELETE FROM "t" WHERE (a = ? OR b = ?)"#);
        assert_eq!(delete(&MsSql, "a = ?", 1).unwrap(), "DELETE FROM [t] WHERE (a = @P1)");
        assert_eq!(delete(&MySql, "a = '?; --'", 0).unwrap(), "DELETE FROM `t` WHERE (a = '?; --')");
        assert_eq!(delete(&MySql, "a = ?", 2).unwrap_err().code, Code::InvalidParams);
    }

    #[test]
    fn nothing_escapes_its_parentheses() {
        for expression in ["", "1) OR (1", "1; DROP TABLE t", "1 -- x", "1 /* x */", "a = 'x", "(1", "1 /*! OR 1 */"] {
            assert!(built_in().iter().all(|dialect| delete(*dialect, expression, 0).is_err()), "{expression}");
        }
        let pieces =
            ["a", " ", "'", "\"", "\\", "(", ")", ";", "-", "/", "*", "#", "$$", "?", "\n", "[", "]", "`", "1"];
        let mut dice = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let expression: String = (0..dice.usize(1..7)).map(|_| pieces[dice.usize(..pieces.len())]).collect();
            let dialect = built_in()[dice.usize(..4)];
            let Ok(sql) = delete(dialect, &expression, dice.i64(0..2)) else { continue };
            let (analysis, lexed) = (dialect.analyze(&sql), Lexed::new(dialect.grammar().unwrap().lexicon(), &sql));
            let is_enclosed = lexed.tokens().partner(4) == Some(lexed.tokens().len() - 1);
            assert!(is_enclosed && analysis.statements.len() == 1 && analysis.effect != Effect::Read, "{sql}");
        }
    }
}
