//! SQL Server, as rules see it.

use super::split;
use crate::classify::lex::{Kind, Tokens};
use crate::rules::Trait::*;
use crate::rules::{Body, Profile};

pub(super) static PROFILE: Profile = Profile {
    traits: &[
        Server,
        EnforcedTypes,
        OnlineOption,
        TrustedConstraints,
        Batches,
        ListedActions,
        OptionalInto,
        WriteLimit,
    ],
    default_schema: "dbo",
    client_prefix: b':',
    verbs: "select insert update delete merge create alter drop truncate grant revoke deny exec execute declare set use
        begin end commit rollback save if else while break continue return goto print raiserror throw waitfor backup
        restore dbcc kill shutdown checkpoint reconfigure bulk open close fetch deallocate revert setuser readtext
        writetext updatetext add with enable disable send receive get move copy rename",
    index_words: &["index"],
    volatile: &["newid", "newsequentialid", "crypt_gen_random"],
    longest_name: 128,
    lock_timeouts: &[("lock_timeout", "-1")],
    set_lock_timeout: "SET LOCK_TIMEOUT 5000",
    body,
};

fn body(unit: Tokens<'_>) -> Body<'_> {
    let is_bracket = |part: Tokens<'_>| {
        part.is_any(0, &["begin", "end", "else"]) && (part.len() == 1 || part.is_any(1, &["try", "catch"]))
    };
    let last = unit.len().wrapping_sub(1);
    if split::defines_module(unit) {
        Body::None
    } else if is_bracket(unit) || split::length(unit) < unit.len() {
        Body::Statements(split::parts(unit).filter(|part| !is_bracket(*part)).collect())
    } else if unit.has(0, "exec|execute ( ' )") {
        Body::QuotedSql(2)
    } else if unit.kind(last) == Kind::String && unit.folded(last.wrapping_sub(1)) == "sp_executesql" {
        Body::QuotedSql(last)
    } else {
        Body::None
    }
}
