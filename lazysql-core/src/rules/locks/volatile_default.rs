use crate::classify::calls;
use crate::classify::lex::Tokens;
use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::{Name, Op};
use crate::text::excerpt;

pub(crate) static RULE: Rule = Rule {
    id: "volatile_default",
    summary: "A new column whose default differs for each row, such as `gen_random_uuid()` or `NEWID()`.",
    reason: "Every row is written anew while the table is locked. A constant, or the time of the statement, is \
        stored once.",
    help: "Add the column without a default, set the default in a second statement, and fill the old rows in batches.",
    bad: "ALTER TABLE orders ADD COLUMN token uuid DEFAULT gen_random_uuid();",
    good: "ALTER TABLE orders ADD COLUMN seen timestamptz DEFAULT CURRENT_TIMESTAMP;",
    evidence: "Tested on PostgreSQL, MariaDB and MySQL. SQL Server: from its documentation.",
    needs: &[Trait::RewritesTables, Trait::OnlineOption, Trait::CopyingAlter],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for action in step.on_existing() {
        let Op::AddColumn(column) = &action.op else { continue };
        let Some(default) = column.default else { continue };
        let table = &action.table;
        let (is_rewriting, is_filled) = (
            step.has(Trait::RewritesTables),
            column.is_required == Some(true) || column.attributes.has(0, "… with values"),
        );
        // There, the old rows of a nullable column stay NULL.
        if step.has(Trait::OnlineOption) && !is_filled {
            continue;
        }
        let calls = (0..default.len()).filter(|&at| calls::is_call(step.grammar, default, at));
        let message =
            match calls.filter_map(|at| Some((at, volatility(step, default, at)?))).max_by_key(|(_, is_sure)| *is_sure)
            {
                Some((at, true)) => format!(
                    "{}() differs for each row, so {table} is rewritten under a lock.",
                    excerpt(default.text(at), 64)
                ),
                Some((at, false)) if is_rewriting => {
                    format!(
                        "Unless {}() is STABLE or IMMUTABLE, {table} is rewritten under a lock.",
                        excerpt(default.text(at), 64)
                    )
                }
                _ if is_rewriting && step.script.is_before([11, 0]) => {
                    format!("Before version 11, any default rewrites {table} under a lock.")
                }
                _ => continue,
            };
        report.add(default.whole(), message);
    }
}

/// True for a function that is volatile, false for one that may be, and nothing for one that isn't.
fn volatility(step: &Step<'_>, tokens: Tokens<'_>, at: usize) -> Option<bool> {
    let (vocabulary, name) = (step.grammar.vocabulary(), tokens.folded(at));
    let entry = vocabulary.entry(tokens, at);
    if entry.is_volatile || entry.is_extension || step.profile.volatile.contains(&&*name) {
        return Some(true);
    }
    let is_stable =
        Name::at(step.profile, tokens, tokens.path_start(at)).is_some_and(|name| step.script.history.is_stable(&name));
    (!calls::is_built_in(vocabulary, tokens, at) && !is_stable).then_some(false)
}
