use crate::rules::{Rule, Scope};

pub(crate) static RULE: Rule = Rule {
    id: "unused_ignore",
    summary: "A `lazysql-ignore` comment for a rule that finds nothing in its statement.",
    reason: "It would hide a finding that a later edit brings.",
    help: "Remove it.",
    bad: "-- lazysql-ignore no_where\nDELETE FROM orders WHERE id = 7;",
    good: "-- lazysql-ignore no_where\nDELETE FROM orders;",
    scope: Scope::Files,
    ..Rule::OFF
};
