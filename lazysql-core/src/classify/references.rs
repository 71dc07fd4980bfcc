//! The names in a statement that the catalog could have something to say about.

use super::calls::{ends_operand, is_built_in, is_call};
use super::lex::{Kind, Tokens};
use super::{Grammar, Vocabulary};

/// How a name is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    /// It may be a table or a view.
    Relation,
    /// A string that names a table or a view, for a function that reads it.
    RelationInString,
    /// It is called, and no built-in function has the name.
    Call,
    /// It is called, and means a built-in function unless a user's own hides that.
    BuiltInCall,
    /// `row.name`, which may call `name(row)`.
    RowAttribute,
    /// `(value).name`, which may call `name(value)`.
    ValueAttribute,
    /// An operator.
    Operator,
}

/// Calls `visit` with the index of each such name, and its use. It errs towards too many.
pub fn each(grammar: &dyn Grammar, tokens: Tokens<'_>, mut visit: impl FnMut(usize, Usage)) {
    let vocabulary = grammar.vocabulary();
    let lexicon = tokens.lexicon();
    // Whether a table can stand here, and the same for each enclosing parenthesis.
    let mut in_from = true;
    let mut enclosing = Vec::new();
    let mut attributes = Vec::new();
    let mut has_function_as_table = false;
    for at in 0..tokens.len() {
        let before = at.wrapping_sub(1);
        match tokens.kind(at) {
            Kind::Open => {
                enclosing.push(in_from);
                // After a name come columns or arguments.
                in_from &=
                    !tokens.is_name(before) || vocabulary.entry(tokens, before).is_keyword && !tokens.is(before, "in");
            }
            Kind::Close => in_from = enclosing.pop().unwrap_or(true),
            Kind::Semicolon => in_from = true,
            Kind::Symbol if lexicon.custom_operators && !tokens.is_any(at, &["::", "[", "]", ":"]) => {
                let is_star = tokens.is(at, "*") && tokens.is_any(before, &["select", "(", ",", "."]);
                if !is_star || tokens.is(at.wrapping_sub(4), "operator") {
                    visit(at, Usage::Operator);
                }
            }
            Kind::String if tokens.is_string_name(at) && (in_from || tokens.is(before, "in")) => {
                visit(at, Usage::Relation);
            }
            Kind::Word if tokens.is_any(at, &["from", "join", "table", "into"]) => {
                in_from = true;
                // Not every engine reserves JOIN.
                if is_call(grammar, tokens, at) {
                    visit(at, Usage::Call);
                }
            }
            Kind::Word if ends_from(tokens, at) => in_from = false,
            _ if is_call(grammar, tokens, at) => {
                has_function_as_table |= in_from;
                if tokens.is_any(tokens.path_start(at).wrapping_sub(1), &["insert", "replace", "ignore", "copy"]) {
                    visit(at, Usage::Relation);
                }
                visit(at, if is_built_in(vocabulary, tokens, at) { Usage::BuiltInCall } else { Usage::Call });
                if vocabulary.entry(tokens, at).reads_relation {
                    visit(at + 2, Usage::RelationInString);
                }
            }
            Kind::Word | Kind::Member | Kind::Quoted => {
                if tokens.kind(at + 1) == Kind::Open && is_loose_keyword(vocabulary, tokens, at) {
                    // It was taken for syntax by its neighbours. Should a function have the name, that counts too.
                    visit(at, Usage::BuiltInCall);
                }
                if vocabulary.tables.attribute_calls && tokens.kind(before) == Kind::Dot {
                    attributes.push(at);
                }
                let before = tokens.path_start(at).wrapping_sub(1);
                let is_alias_or_operand = tokens.is_any(before, &["as", "=", "::"])
                    || tokens.is(at + 1, "=")
                    || ends_operand(vocabulary, tokens, before);
                if (in_from && !is_alias_or_operand || tokens.is(before, "in"))
                    && tokens.kind(at + 1) != Kind::Dot
                    && !(tokens.kind(at) == Kind::Word && is_clause_word(tokens, at))
                {
                    visit(at, Usage::Relation);
                }
            }
            _ => {}
        }
    }
    for at in attributes {
        // The alias of a function in FROM stands for its value, which needn't be a row.
        let is_row = tokens.is_name(at.wrapping_sub(2)) && !has_function_as_table;
        visit(at, if is_row { Usage::RowAttribute } else { Usage::ValueAttribute });
    }
}

fn is_loose_keyword(vocabulary: &Vocabulary, tokens: Tokens<'_>, at: usize) -> bool {
    let entry = vocabulary.entry(tokens, at);
    entry.is_keyword && !entry.is_reserved
}

fn ends_from(tokens: Tokens<'_>, at: usize) -> bool {
    tokens.is_any(at, &["select", "where", "having"])
        || tokens.is(at, "values") && tokens.kind(at + 1) == Kind::Open
        || tokens.is_any(at, &["group", "order"]) && tokens.is(at + 1, "by") && !tokens.is(at.wrapping_sub(1), "for")
}

/// Common words that no engine takes for a bare table name, and so needn't be asked about.
fn is_clause_word(tokens: Tokens<'_>, at: usize) -> bool {
    tokens.is_any(at, &["as", "on", "and", "or", "not", "null", "in", "limit", "union", "using", "default"])
}
