//! Writes that wait for a human.
//!
//! ```text
//! pending → rejected | expired | withdrawn
//! pending → running → applied | failed | partial | unknown
//! ```
//!
//! Approval, rejection, expiry and withdrawal all race for a review's one [`Claim`]. Whoever wins it with an approval
//! runs the write, so no approved state ever lies in the store.

mod approver;
mod confirmation;
mod evidence;
mod folder;
mod record;
mod store;

pub use approver::{Answer, Approver, Decision, Review};
pub use evidence::Terms;
pub use folder::ReviewFolder;
pub use record::{Claim, Outcome, Proposal, Record, ShownStatement, State, Verb};
pub use store::{Hold, ReviewStore, Stage};
