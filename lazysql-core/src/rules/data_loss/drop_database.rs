use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "drop_database",
    summary: "A DROP DATABASE.",
    reason: "Everything in it is gone for good.",
    help: "Do it by hand, outside migrations, after a backup.",
    bad: "DROP DATABASE shop;",
    allowed_in_down: true,
    needs: &[Trait::Server],
    check,
    ..Rule::ERROR
};

fn check(step: &Step<'_>, report: &mut Report) {
    if step.drops(&["database"]).is_some() {
        report.add(step.whole(), "DROP DATABASE removes the database and all that it holds.");
    }
}
