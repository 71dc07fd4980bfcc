use crate::rules::{Report, Rule, Step, Trait};

pub(crate) static RULE: Rule = Rule {
    id: "merge_deletes_all",
    summary: "A MERGE that deletes WHEN NOT MATCHED BY SOURCE with no further condition.",
    reason: "It deletes every row of the target that the source doesn't have, even those that the ON clause seems to \
        exclude.",
    help: "Add AND with a condition that limits the rows.",
    bad: "MERGE INTO tags t USING fresh f ON t.id = f.id\nWHEN NOT MATCHED BY SOURCE THEN DELETE;",
    good: "MERGE INTO tags t USING fresh f ON t.id = f.id\nWHEN NOT MATCHED BY SOURCE AND t.shop = 7 THEN DELETE;",
    needs: &[Trait::Batches, Trait::UserTypes],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.tokens;
    if step.verb == "merge" {
        for at in tokens.level(0).filter(|&at| tokens.has(at, "when not matched by source then delete")) {
            report.add(
                tokens.slice(at..at + 7).whole(),
                "This deletes every row of the target that the source doesn't have.",
            );
        }
    }
}
