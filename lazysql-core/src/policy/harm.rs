//! Which writes lose data.

use super::{Act, statement};
use crate::classify::{Analysis, Grammar, grounds};

/// What a text can do to the data that is there, from least to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Harm {
    /// It only adds.
    None,
    /// It changes chosen rows.
    Overwrites,
    /// It removes rows or objects, or changes a whole table or column.
    Destroys,
    /// It can't be analysed, or calls a function that may write.
    Unknown,
}

pub(crate) fn harm(grammar: Option<&dyn Grammar>, sql: &str, analysis: &Analysis) -> Harm {
    let calls = [grounds::UNKNOWN_FUNCTION.code, grounds::USER_FUNCTION.code];
    let mut reasons = analysis.statements.iter().flat_map(|statement| &statement.reasons);
    let Some(grammar) = grammar.filter(|_| !reasons.any(|reason| calls.contains(&reason.code))) else {
        return Harm::Unknown;
    };
    let mut warnings = analysis.statements.iter().flat_map(|statement| &statement.warnings);
    let takes_all = warnings.any(|warning| matches!(&*warning.rule, "no_where" | "always_true_where"));
    let mut worst = if takes_all { Harm::Destroys } else { Harm::None };
    statement::each(grammar, sql, analysis, |tokens, mentions| {
        let converts = tokens.has(0, "alter … modify|change")
            || tokens.has(0, "alter … alter") && tokens.has(0, "alter … type|using")
            || tokens.has(0, "alter … alter column") && !tokens.has(0, "alter … set|drop|add");
        let of = |act| match act {
            Act::Delete | Act::Truncate | Act::Drop => Harm::Destroys,
            Act::Alter if converts => Harm::Destroys,
            Act::Update => Harm::Overwrites,
            _ => Harm::None,
        };
        let harm = mentions.map(|all| all.iter().map(|mention| of(mention.act)).max().unwrap_or(Harm::None));
        worst = worst.max(harm.unwrap_or(Harm::Unknown));
    });
    worst
}
