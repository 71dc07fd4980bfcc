use crate::rules::{Report, Rule, Step, Trait};
use crate::syntax::{ConstraintKind, Op, Type};

pub(crate) static RULE: Rule = Rule {
    id: "copying_alter",
    summary: "An ALTER TABLE that copies the table: a new type or character set, a dropped primary key, a CHECK, a \
        checked foreign key, partitioning, or ALGORITHM = COPY.",
    reason: "Writes wait until the copy is done. MariaDB 11.2 and later copy without blocking them.",
    help: "Use an online schema change tool. If no copy is expected, add LOCK = NONE, and the server refuses rather \
        than blocks.",
    bad: "ALTER TABLE orders MODIFY id bigint NOT NULL;",
    good: "ALTER TABLE orders ADD INDEX (user_id), ALGORITHM = INPLACE, LOCK = NONE;",
    evidence: "Tested on MariaDB 10.11 and MySQL 9.6, which differ in a few changes of length and character set: \
        there the rule follows MySQL. MariaDB 11.2: from its documentation.",
    needs: &[Trait::CopyingAlter],
    check,
    ..Rule::WARNING
};

fn check(step: &Step<'_>, report: &mut Report) {
    let tokens = step.tokens;
    let copies_online = step.script.version.is_some_and(|version| ([11, 2]..[20, 0]).contains(&version));
    if step.on_existing().next().is_none()
        || tokens.is(1, "online")
        || tokens.has(0, "… lock [=] none")
        || tokens.has(0, "… algorithm [=] instant|inplace|nocopy")
        || copies_online
    {
        return;
    }
    let adds_key = step.new_constraints(&[ConstraintKind::Primary]).next().is_some();
    let checks_keys = !step.script.setting("foreign_key_checks").is_some_and(|setting| setting.is_off());
    for action in step.on_existing() {
        let (tokens, mut help) = (action.tokens, RULE.help);
        let cause = match &action.op {
            Op::Redefine { from, to } => match step.script.history.column(&action.table, from) {
                Some(old) if !keeps_rows(&old.data_type, &to.data_type) => {
                    format!("Changing {from} from {} to {}", old.data_type, to.data_type)
                }
                Some(old)
                    if to.collation().is_some_and(|new| old.collation.as_ref().is_some_and(|old| *old != new)) =>
                {
                    format!("Changing the collation of {from}")
                }
                Some(old) if to.is_numbered && !old.is_numbered => format!("Numbering {from}"),
                None if from.key == to.name.key => format!("If it changes the type of {from}, this"),
                _ => continue,
            },
            Op::AddConstraint(key) if key.kind == ConstraintKind::Foreign && key.on_column.is_none() && checks_keys => {
                help = "If the rows are known to be valid, add it with foreign_key_checks = 0, which needs no copy.";
                "Adding a checked foreign key".into()
            }
            Op::AddConstraint(check)
                if check.kind == ConstraintKind::Check && check.is_validated && check.on_column.is_none() =>
            {
                "Adding a CHECK".into()
            }
            Op::Other if tokens.has(0, "drop primary key") && !adds_key => "Dropping the primary key".into(),
            Op::Other if tokens.has(0, "convert to") => "Converting the character set".into(),
            Op::Other if tokens.has(0, "partition|remove|order by|partitioning") => "Laying out the rows anew".into(),
            Op::Other if tokens.has(0, "algorithm [=] copy") => "ALGORITHM = COPY".into(),
            Op::Other if tokens.is(0, "engine") && tokens.folded(1 + usize::from(tokens.is(1, "="))) != "innodb" => {
                "Changing the engine".into()
            }
            Op::Other if tokens.has(0, "lock [=] shared|exclusive") => {
                report.add(tokens.whole(), format!("This blocks writes to {} until the change is done.", action.table));
                continue;
            }
            _ => continue,
        };
        report
            .add(tokens.whole(), format!("{cause} copies {}, and writes wait until that is done.", action.table))
            .help(help);
    }
}

fn keeps_rows(old: &Type, new: &Type) -> bool {
    // A value's length takes a second byte from 256 bytes on, which is 64 characters of utf8mb4.
    let short = if new.is(&["varbinary"]) { 255 } else { 63 };
    let is_wider = |(old, new): (u64, u64)| new >= old && (old <= short) == (new <= short);
    old.is_same(new)
        || old.name == new.name
            && (new.is(&["varchar", "varbinary"]) && old.size().zip(new.size()).is_some_and(is_wider)
                || new.is(&["enum", "set"]) && new.arguments.starts_with(&old.arguments))
}
