//! MySQL and MariaDB, as rules see them.

use super::compound;
use crate::classify::lex::{Kind, Tokens};
use crate::rules::Trait::*;
use crate::rules::{Body, Profile};

pub(super) static PROFILE: Profile = Profile {
    traits: &[
        Server,
        EnforcedTypes,
        CopyingAlter,
        StorageEngines,
        ImplicitCommits,
        ExplicitLocks,
        OptionalInto,
        WriteLimit,
    ],
    verbs: "source",
    index_words: &["index", "key", "fulltext", "spatial"],
    volatile: &["uuid", "uuid_short", "uuid_v4", "uuid_v7", "sys_guid", "rand", "random_bytes"],
    longest_name: 64,
    lock_timeouts: &[("lock_wait_timeout", "default")],
    set_lock_timeout: "SET SESSION lock_wait_timeout = 5",
    body,
    ..Profile::STANDARD
};

fn body(statement: Tokens<'_>) -> Body<'_> {
    if compound::is_block(statement) {
        Body::Code(statement)
    } else if statement.kind(statement.len().wrapping_sub(1)) != Kind::String {
        Body::None
    } else if statement.has(0, "execute immediate '") || statement.is(0, "prepare") && statement.len() == 4 {
        Body::QuotedSql(statement.len() - 1)
    } else {
        Body::None
    }
}
