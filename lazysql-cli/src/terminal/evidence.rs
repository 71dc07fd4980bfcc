//! A write's impact, laid out for a person. Names and values come from the database, so each line is made visible.

use std::fmt;

use lazysql_core::impact::{
    Cascade, Cell, Change, Fate, Guard, Impact, Sample, Shown, Size, Stake, StatementImpact, Total,
};
use lazysql_core::review::Terms;
use lazysql_core::text::{excerpt, visible_line};

/// Later statements are summed up.
const DETAILED_STATEMENTS: usize = 8;
const SAMPLE_CELLS: usize = 8;
const VALUE_CHARS: usize = 60;

pub(super) struct Evidence<'a> {
    pub impact: &'a Impact,
    pub terms: Terms,
}

fn number(value: u64) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

fn rows(count: u64) -> String {
    format!("{} row{}", number(count), if count == 1 { "" } else { "s" })
}

fn size(size: Size) -> String {
    match size {
        Size::Exactly(count) => rows(count),
        Size::About(count) => format!("about {}", rows(count)),
        Size::MoreThan(count) => format!("more than {}", rows(count)),
    }
}

fn verb(change: Change) -> &'static str {
    match change {
        Change::Insert => "Inserts",
        Change::Upsert => "Inserts or overwrites",
        Change::Update => "Updates",
        Change::Delete => "Deletes",
        _ => "Changes",
    }
}

fn headline(impact: &Impact, statement: &StatementImpact) -> String {
    let table = statement.table.as_ref().map(|table| impact.title(table)).unwrap_or_default();
    match (statement.change, statement.rows, statement.table_size, &statement.unknown) {
        (Change::Schema, _, _, None) => "Changes the schema.".to_owned(),
        (_, None, _, why) => format!("Rows unknown: {}.", why.as_deref().unwrap_or("it has no preview")),
        (change @ (Change::Update | Change::Delete), Some(count), Some(all), _) => {
            let every = if count > 1 && all == Size::Exactly(count) { ": every row" } else { "" };
            format!("{} {} of {} in {table}{every}.", verb(change), number(count), size(all))
        }
        (change, Some(count), all, _) => {
            let all = all.map(|all| format!(", which has {}", size(all))).unwrap_or_default();
            format!("{} {} in {table}{all}.", verb(change), rows(count))
        }
    }
}

fn value(shown: &Shown) -> String {
    match shown {
        Shown::Value(value) if value.is_null() => "NULL".to_owned(),
        Shown::Value(value) => excerpt(&value.to_string(), VALUE_CHARS).into_owned(),
        Shown::Expression(sql) => format!("‹{}›", excerpt(sql, VALUE_CHARS)),
    }
}

fn sample(Sample { key, cells }: &Sample) -> String {
    let cell = |Cell { column, before, after }: &Cell| {
        let values: Vec<_> = before.iter().chain(after).map(value).collect();
        format!("{column} {}", values.join(" → "))
    };
    let (mark, key, most) = match cells.first().map(|cell| (&cell.before, &cell.after)) {
        Some((None, _)) => ('+', String::new(), SAMPLE_CELLS),
        Some((_, None)) => ('-', String::new(), SAMPLE_CELLS),
        _ => ('~', if key.is_empty() { String::new() } else { format!("{key}: ") }, usize::MAX),
    };
    let mut shown: Vec<_> = cells.iter().take(most).map(cell).collect();
    shown.extend((cells.len() > most).then(|| format!("and {} more", cells.len() - most)));
    format!("{mark} {key}{}", if shown.is_empty() { "a row of defaults".to_owned() } else { shown.join(", ") })
}

fn cascade(impact: &Impact, Cascade { level, table, parent, fate, rows: count }: &Cascade) -> String {
    let (count, table, parent) = (rows(*count), impact.title(table), impact.title(parent));
    let what = match fate {
        Fate::Deleted => format!("Also deletes {count} in {table}"),
        Fate::Updated => format!("Also updates {count} in {table}"),
        Fate::SetNull => format!("Sets a reference to NULL in {count} of {table}"),
        Fate::SetDefault => format!("Sets a reference to its default in {count} of {table}"),
        Fate::Blocks => format!("Would fail: blocked by {count} in {table}"),
    };
    format!("{}{what}, through its key to {parent}.", "  ".repeat((level - 1).min(8)))
}

fn stake(impact: &Impact, Stake { object, size: all, loses_rows, dependents }: &Stake) -> Vec<String> {
    let name = impact.title(object);
    let own = match (all, loses_rows) {
        (Some(all), true) => Some(format!("Destroys {} in {name}.", size(*all))),
        (Some(all), false) => Some(format!("{name} has {}.", size(*all))),
        (None, true) => Some(format!("Destroys an unknown number of rows in {name}.")),
        (None, false) => None,
    };
    let others =
        (!dependents.is_empty()).then(|| format!("Depending on {name}: {}.", excerpt(&dependents.join(", "), 400)));
    own.into_iter().chain(others).collect()
}

fn details(impact: &Impact, statement: &StatementImpact) -> Vec<String> {
    let mut lines: Vec<_> = statement.samples.iter().map(sample).collect();
    let left_out = statement.rows.unwrap_or(0).saturating_sub(lines.len() as u64);
    lines.extend((left_out > 0 && !lines.is_empty()).then(|| format!("  and {} more", number(left_out))));
    lines.extend(statement.cascades.iter().map(|it| cascade(impact, it)));
    lines.extend(statement.stakes.iter().flat_map(|it| stake(impact, it)));
    lines.extend(statement.lock.iter().map(|lock| format!("Lock: {lock}.")));
    lines.extend(triggers(&statement.triggers));
    lines.extend(statement.notes.iter().cloned());
    lines
}

fn triggers(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("Triggers, not previewed: {}.", names.join(", ")))
}

fn summary(impact: &Impact, total: Total) -> Vec<String> {
    let mut lines: Vec<_> = total.stakes.iter().flat_map(|it| stake(impact, it)).collect();
    for (table, change, count) in &total.changes {
        lines.push(format!("{} {} in {}.", verb(*change), rows(*count), impact.title(table)));
    }
    lines.extend(total.cascades.iter().map(|it| cascade(impact, it)));
    lines.extend(triggers(&Vec::from_iter(total.triggers)));
    lines.extend((total.unknown > 0).then(|| format!("Rows unknown for {} of them.", total.unknown)));
    lines
}

impl Evidence<'_> {
    fn guard(&self) -> String {
        let all = &self.impact.statements;
        let unguarded: Vec<_> =
            (1..).zip(all).filter(|(_, it)| it.guard == Guard::Unguarded).map(|(at, _)| number(at)).collect();
        if unguarded.is_empty() {
            let by_count = all.iter().any(|it| it.guard == Guard::Count);
            return format!("rolled back if it touches {} rows than these", if by_count { "more" } else { "other" });
        }
        let which =
            if all.len() > 1 { format!(" in statement {}", excerpt(&unguarded.join(", "), 60)) } else { String::new() };
        match self.terms.ceiling {
            Some(most) => format!("UNGUARDED{which}, with a ceiling of {}, not counting cascades", rows(most)),
            None => format!("UNGUARDED{which}"),
        }
    }

    fn undo(&self) -> String {
        match (self.impact.undoable, &self.impact.undo_note) {
            (true, _) if self.terms.without_undo => "no, by the reviewer's choice".to_owned(),
            (true, None) => "yes".to_owned(),
            (true, Some(note)) => format!("yes, but {note}"),
            (false, why) => format!("NO: {}", why.as_deref().unwrap_or("it has no preview")),
        }
    }
}

impl fmt::Display for Evidence<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = &self.impact.statements;
        let writes: Vec<_> = (1..).zip(all).filter(|(_, statement)| statement.change != Change::Nothing).collect();
        let (detailed, rest) = writes.split_at(writes.len().min(DETAILED_STATEMENTS));
        writeln!(f, "\n  Impact")?;
        let mut block = |head: String, lines: Vec<String>| {
            writeln!(f, "    {}", visible_line(&head))?;
            lines.iter().try_for_each(|line| writeln!(f, "      {}", visible_line(line)))
        };
        for (at, statement) in detailed {
            let place = if all.len() > 1 { format!("{at}. ") } else { String::new() };
            block(format!("{place}{}", headline(self.impact, statement)), details(self.impact, statement))?;
        }
        if !rest.is_empty() {
            let total = Total::of(rest.iter().map(|(_, statement)| *statement));
            block(format!("The other {} statement(s):", number(rest.len() as u64)), summary(self.impact, total))?;
        }
        let own = writes.first().and_then(|(_, statement)| statement.rows);
        let total = self.impact.rows.filter(|_| self.impact.rows != own).map(|count| ("Total", rows(count)));
        let atomic = if self.impact.atomic { "yes" } else { "NO: a failure can leave part of it applied" };
        let facts = [("Atomic", atomic.to_owned()), ("Guard", self.guard()), ("Undo", self.undo())];
        writeln!(f)?;
        total.into_iter().chain(facts).try_for_each(|(label, fact)| writeln!(f, "  {label:<11}{}", visible_line(&fact)))
    }
}
