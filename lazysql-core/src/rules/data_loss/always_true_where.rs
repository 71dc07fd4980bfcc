use crate::classify::lex::{Kind, Tokens};
use crate::rules::{Report, Rule, Step};

pub(crate) static RULE: Rule = Rule {
    id: "always_true_where",
    summary: "A WHERE that excludes no row, such as `1 = 1`, `id = id`, `… OR true` or `LIKE '%'`.",
    reason: "The UPDATE or DELETE changes every row, though it looks limited.",
    help: "Write the condition that was meant.",
    bad: "DELETE FROM orders WHERE id = id;",
    good: "DELETE FROM orders WHERE id = 7;",
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    for change in step.changes.iter().filter(|change| !step.loses_nothing(change)) {
        if let Some(condition) = change.condition.filter(|condition| truth(*condition, 0) == Some(true)) {
            report.add(
                condition.whole(),
                format!("The WHERE of this {} is always true: it excludes no row.", change.verb()),
            );
        }
    }
}

/// The value of a condition, if it is the same for every row.
fn truth(condition: Tokens<'_>, depth: usize) -> Option<bool> {
    if depth > 32 || condition.find(&["case"]).is_some() {
        return None;
    }
    for (word, decisive) in [(&["or"], true), (&["and"], false)] {
        // The AND of a BETWEEN joins no conditions.
        if condition.find(word).is_some() && (decisive || condition.find(&["between"]).is_none()) {
            let mut value = Some(!decisive);
            for part in condition.split(word).map(|part| truth(part, depth + 1)) {
                if part == Some(decisive) {
                    return part;
                }
                value = value.and(part);
            }
            return value;
        }
    }
    if condition.is(0, "not") {
        return truth(condition.skip(1), depth + 1).map(|value| !value);
    }
    if condition.kind(0) == Kind::Open && condition.after(0) == condition.len() {
        return truth(condition.inside(0), depth + 1);
    }
    match condition.find(&["=", "==", "<=>", "<>", "!=", "<", "<=", ">", ">=", "like", "ilike", "is"]) {
        Some(at) => compare(condition.slice(0..at), &condition.folded(at), condition.skip(at + 1)),
        None => number(condition).map(|value| value != 0.0),
    }
}

fn compare(left: Tokens<'_>, operator: &str, right: Tokens<'_>) -> Option<bool> {
    let is_string = |side: Tokens<'_>| side.len() == 1 && side.kind(0) == Kind::String;
    if matches!(operator, "like" | "ilike") {
        let matches_all =
            is_string(right) && right.value(0).starts_with('%') && right.value(0).trim_matches('%').is_empty();
        return matches_all.then(|| !left.is(left.len().wrapping_sub(1), "not"));
    }
    if operator == "is" && right.has(0, "not null") {
        return (is_string(left) || number(left).is_some()).then_some(true);
    }
    let is_same = |at| {
        left.text(at) != "?"
            && !left.is(at, "null")
            && left.kind(at) != Kind::Open
            && (left.name(at) == right.name(at)
                || matches!(left.kind(at), Kind::Word | Kind::Member) && left.folded(at) == right.folded(at))
            && left.kind(at) == right.kind(at)
    };
    let order = match (number(left), number(right)) {
        (Some(left), Some(right)) => left.partial_cmp(&right)?,
        _ if left.len() == right.len() && (0..left.len()).all(is_same) => std::cmp::Ordering::Equal,
        _ if is_string(left) && is_string(right) => left.value(0).cmp(&right.value(0)),
        _ => return None,
    };
    Some(match operator {
        "<>" | "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        _ => order.is_eq(),
    })
}

fn number(tokens: Tokens<'_>) -> Option<f64> {
    match tokens.kind(0) {
        _ if tokens.len() != 1 => None,
        Kind::Number => tokens.text(0).parse().ok(),
        _ if tokens.is(0, "true") => Some(1.0),
        _ => tokens.is(0, "false").then_some(0.0),
    }
}
