//! Decides what a statement needs before it runs.
//!
//! A [`Policy`] judges every call. A connection's own [`Rules`] restrict writes under any policy.

mod cap;
mod deed;
mod harm;
mod mentions;
mod reach;
mod rules;
mod statement;
#[cfg(test)]
mod tests;

pub(crate) use cap::Cap;
pub use deed::Act;
pub(crate) use deed::Footprint;
pub(crate) use harm::{Harm, harm};
pub(crate) use mentions::{ROW_IDS, code_writes};
pub(crate) use reach::footprint;
pub use rules::{Pattern, Rule, Rules};

use crate::classify::{Analysis, Effect};
use crate::config::Connection;
use crate::error::{Code, Error};

/// What a policy wants done.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Run it. A write is still recorded as a review, approved by the policy.
    Allow,
    /// Ask a human.
    Review,
    /// Refuse it, for this reason.
    Deny(Error),
}

/// A pure decision about analysed SQL.
///
/// It never sees forbidden SQL, or a write to a read-only connection: the gate refuses those first.
pub trait Policy: Send + Sync {
    /// Judges one call.
    fn judge(&self, connection: &Connection, analysis: &Analysis) -> Verdict;

    /// Whether a connection's allow rules may approve a write that this policy would have reviewed.
    fn heeds_allow_rules(&self) -> bool {
        false
    }
}

/// Reads run, and every write is reviewed unless an allow rule of its connection covers it.
#[derive(Debug, Clone, Copy, Default)]
pub struct ReviewWrites;

impl Policy for ReviewWrites {
    fn judge(&self, _: &Connection, analysis: &Analysis) -> Verdict {
        if analysis.effect == Effect::Read { Verdict::Allow } else { Verdict::Review }
    }

    fn heeds_allow_rules(&self) -> bool {
        true
    }
}

/// The refusal of SQL that no mode runs.
pub(crate) fn forbidden(sql: &str, analysis: &Analysis) -> Error {
    let reason = analysis.worst_reason();
    let error = Error::new(Code::Forbidden, reason.map_or("this is never run", |reason| &reason.message));
    Error { help: reason.and_then(|reason| reason.help.clone()), ..error }.at(sql, reason.map_or(0, |r| r.span.start))
}

/// The refusal of anything but a read on a read-only connection.
pub(crate) fn read_only(connection: &Connection, why: &str) -> Error {
    Error::new(Code::ReadOnly, format!("`{}` is read-only, and this is not a plain read: {why}", connection.name))
        .help("nothing ran; only the user can allow writes here")
}
