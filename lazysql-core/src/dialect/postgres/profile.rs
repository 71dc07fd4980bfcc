//! PostgreSQL, as rules see it.

use crate::classify::lex::{Kind, Tokens};
use crate::rules::Trait::*;
use crate::rules::{Body, Profile};

pub(super) static PROFILE: Profile = Profile {
    traits: &[Server, EnforcedTypes, Concurrently, NotValid, RewritesTables, UserTypes, SearchPath, ExplicitLocks],
    default_schema: "public",
    longest_name: 63,
    lock_timeouts: &[("lock_timeout", "0"), ("statement_timeout", "0"), ("transaction_timeout", "0")],
    set_lock_timeout: "SET lock_timeout = '5s'",
    body,
    ..Profile::STANDARD
};

fn body(statement: Tokens<'_>) -> Body<'_> {
    if statement.is(0, "execute") && statement.len() == 2 && statement.kind(1) == Kind::String {
        Body::QuotedSql(1)
    } else if statement.is(0, "do")
        && statement.find(&["language"]).is_none_or(|at| statement.folded(at + 1) == "plpgsql")
    {
        let is_code = |&at: &usize| statement.kind(at) == Kind::String && !statement.is(at - 1, "language");
        (1..statement.len()).find(is_code).map_or(Body::None, Body::QuotedCode)
    } else {
        Body::None
    }
}
