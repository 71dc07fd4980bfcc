//! The rules that `lazysql lint` applies to files, and that warn the reviewer of a write.
//!
//! A rule is one file, whose name is its id, in the folder of its group. That folder's `mod.rs` lists it.

mod access;
mod checker;
mod data_loss;
mod deploys;
mod history;
pub(crate) mod linting;
mod locks;
mod profile;
mod results;
mod script;
mod step;
mod style;

pub(crate) use checker::{Checker, Found, Report};
pub(crate) use history::History;
pub use profile::{Body, Profile, Trait};
pub(crate) use script::{Later, Script};
use serde::Serialize;
pub(crate) use step::Step;

use crate::error::{Code, Error, Result};
use crate::text::{excerpt, nearest};

/// Every rule, under its group's title.
pub static GROUPS: &[(&str, &[&Rule])] = &[
    ("Data loss", data_loss::RULES),
    ("Locks and rewrites", locks::RULES),
    ("Broken deploys", deploys::RULES),
    ("Wrong results", results::RULES),
    ("Privileges and server access", access::RULES),
    ("Style", style::RULES),
    ("Linting itself", linting::RULES),
];

/// Every rule.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|(_, rules)| rules.iter().copied())
}

/// The rule with this id, in any case and with `-` for `_`. The error names the nearest one.
pub fn find(id: &str) -> Result<&'static Rule> {
    let wanted = id.to_ascii_lowercase().replace('-', "_");
    all().find(|rule| rule.id == wanted).ok_or_else(|| {
        let error = Error::new(Code::InvalidArgument, format!("there is no rule `{}`", excerpt(id, 64)));
        error.help(match nearest(&wanted, all().map(|rule| rule.id), 1).first() {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`lazysql lint --explain` lists them".into(),
        })
    })
}

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The rule isn't applied.
    Off,
    /// It does harm, unless the author knows better.
    Warning,
    /// It fails, or is almost never meant.
    Error,
}

impl Severity {
    /// Its name in settings and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl std::str::FromStr for Severity {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut all = [Self::Off, Self::Warning, Self::Error].into_iter();
        all.find(|severity| severity.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::new(Code::InvalidArgument, format!("`{}` is not a severity", excerpt(name, 32)))
                .help("use off, warning or error")
        })
    }
}

/// Where a rule is applied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// To files and in reviews.
    Everywhere,
    /// Only to files, because the gate refuses such a statement or does the safe thing itself.
    Files,
    /// Only in reviews.
    Reviews,
}

/// One kind of harm, and how to find it.
#[derive(Debug)]
pub struct Rule {
    /// Its stable name.
    pub id: &'static str,
    /// Its severity unless settings give another.
    pub severity: Severity,
    /// Where it is applied.
    pub scope: Scope,
    /// What it finds.
    pub summary: &'static str,
    /// Why that does harm.
    pub reason: &'static str,
    /// The safe way.
    pub help: &'static str,
    /// SQL that it reports.
    pub bad: &'static str,
    /// SQL that it doesn't.
    pub good: &'static str,
    /// What its claims about an engine rest on, if it makes any.
    pub evidence: &'static str,
    /// Whether a down migration may do it.
    pub allowed_in_down: bool,
    /// Whether only its first finding in a file is reported, because one fix answers them all.
    pub(crate) is_said_once: bool,
    /// It applies to an engine with any of these, or to all if there are none.
    needs: &'static [Trait],
    check: fn(&Step<'_>, &mut Report),
}

impl Rule {
    const WARNING: Self = Self {
        id: "",
        severity: Severity::Warning,
        scope: Scope::Everywhere,
        summary: "",
        reason: "",
        help: "",
        bad: "",
        good: "",
        evidence: "",
        allowed_in_down: false,
        is_said_once: false,
        needs: &[],
        check: |_, _| {},
    };
    const ERROR: Self = Self { severity: Severity::Error, ..Self::WARNING };
    const OFF: Self = Self { severity: Severity::Off, ..Self::WARNING };

    /// Whether it applies to an engine.
    pub fn applies_to(&self, profile: &Profile) -> bool {
        self.needs.is_empty() || self.needs.iter().any(|needed| profile.has(*needed))
    }
}
