//! SQLite, as rules see it.

use crate::rules::{Profile, Trait};

pub(super) static PROFILE: Profile = Profile {
    traits: &[Trait::LimitedAlter, Trait::Pragmas, Trait::WriteLimit],
    default_schema: "main",
    client_prefix: b'.',
    ..Profile::STANDARD
};
