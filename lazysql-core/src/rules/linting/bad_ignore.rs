use crate::rules::{Rule, Scope};

pub(crate) static RULE: Rule = Rule {
    id: "bad_ignore",
    summary: "A `lazysql-ignore` comment that names no rule, or one that doesn't exist.",
    reason: "It silences nothing.",
    help: "Write `-- lazysql-ignore RULE`.",
    bad: "-- lazysql-ignore no_wehre\nSELECT 1;",
    good: "-- lazysql-ignore no_where\nDELETE FROM orders;",
    scope: Scope::Files,
    ..Rule::WARNING
};
