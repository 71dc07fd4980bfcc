//! Rules about privileges, and about what lies outside the database.

mod grant_all;
mod grant_to_public;
mod hidden_effects;
mod plaintext_password;
mod remote_server;
mod row_security_off;
mod security_definer;
mod server_files;
mod server_program;
mod server_setting;
mod superuser;

use super::{Report, Rule, Step};
use crate::classify::grounds::Ground;

pub(super) static RULES: &[&Rule] = &[
    &server_files::RULE,
    &server_program::RULE,
    &remote_server::RULE,
    &server_setting::RULE,
    &hidden_effects::RULE,
    &grant_all::RULE,
    &grant_to_public::RULE,
    &superuser::RULE,
    &plaintext_password::RULE,
    &security_definer::RULE,
    &row_security_off::RULE,
];

/// Reports each place at which the classifier found this ground.
fn report_ground(step: &Step<'_>, ground: &Ground, report: &mut Report) {
    for reason in step.verdict.iter().flat_map(|verdict| &verdict.reasons).filter(|reason| reason.code == ground.code) {
        report.add(reason.span.clone(), format!("{}.", reason.message));
    }
}

/// The index of the word `GRANT`, if the statement grants something now or by default.
fn grant(step: &Step<'_>) -> Option<usize> {
    (step.verb == "grant" || step.alters(&["default"]).is_some())
        .then(|| step.tokens.find(&["grant", "revoke"]))?
        .filter(|&at| step.tokens.is(at, "grant"))
}
