//! Every rule against its own examples, and the reference against the rules.

use super::{found, settings};
use crate::dialect::{Dialect, built_in};
use crate::rules::{self, GROUPS, Rule, Scope, Severity};

fn applies(rule: &Rule, dialect: &dyn Dialect) -> bool {
    rule.applies_to(dialect.grammar().unwrap().profile())
}

#[test]
fn each_rule_reports_its_bad_example_and_no_rule_its_good_one() {
    for rule in rules::all() {
        let mut settings = settings();
        settings.set_severity(rule.id, Severity::Warning).unwrap();
        let holds = |dialect: &&dyn Dialect| {
            if rule.scope == Scope::Reviews {
                return dialect.analyze(rule.bad).statements[0].warnings.iter().any(|warning| warning.rule == rule.id);
            }
            found(*dialect, settings.clone(), rule.bad).contains(&rule.id)
                && found(*dialect, settings.clone(), rule.good).is_empty()
        };
        assert!(built_in().iter().filter(|dialect| applies(rule, **dialect)).any(holds), "{}", rule.id);
    }
}

#[test]
fn ids_are_unique_and_every_engine_has_many_rules() {
    let ids: std::collections::HashSet<_> = rules::all().map(|rule| rule.id).collect();
    assert_eq!(ids.len(), rules::all().count());
    for dialect in built_in() {
        let count = rules::all().filter(|rule| rule.severity != Severity::Off && applies(rule, *dialect)).count();
        assert!(count >= 25, "{} has {count}", dialect.name());
    }
    let (_, style) = GROUPS.iter().find(|(title, _)| *title == "Style").unwrap();
    assert!(style.iter().all(|rule| rule.severity == Severity::Off));
}

#[test]
fn the_reference_is_current() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/lint-rules.md")).unwrap();
    assert!(page.replace('\r', "") == crate::lint::reference(), "run `lazysql lint --reference > docs/lint-rules.md`");
}
