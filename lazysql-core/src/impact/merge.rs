//! MERGE, counted clause by clause.

use super::count::count;
use super::db::Db;
use super::plan::{Chosen, resolve};
use super::shape::{Reach, Reference, Selection, items, not_understood};
use super::sql::Author;
use super::{Change, Fate, Guard, StatementImpact, doubt, sample};
use crate::catalog::Event;
use crate::classify::lex::Tokens;
use crate::error::Result;

/// `WHEN [NOT] MATCHED [BY SOURCE|TARGET] [AND condition] THEN action`
struct When<'a> {
    side: Side,
    condition: Tokens<'a>,
    action: Tokens<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Both,
    SourceOnly,
    TargetOnly,
}

impl<'a> When<'a> {
    fn of(clause: Tokens<'a>) -> Result<Self> {
        let then =
            clause.level(0).find(|&at| clause.has(at, "then update|insert|delete|do")).ok_or_else(not_understood)?;
        let head = clause.slice(0..then);
        let side = match () {
            () if head.is(1, "matched") => Side::Both,
            () if head.has(3, "by source") => Side::TargetOnly,
            () => Side::SourceOnly,
        };
        let condition = head.skip(head.find(&["and"]).map_or(then, |and| and + 1));
        Ok(Self { side, condition, action: clause.skip(then + 1) })
    }
}

pub(super) async fn preview(db: &mut Db<'_>, author: &Author<'_>) -> Result<(StatementImpact, Reach)> {
    let tokens = author.tokens.skip(author.verb());
    let tokens = tokens.slice(0..tokens.find(db.dialect.habits().clauses).unwrap_or(tokens.len()));
    let starts: Vec<_> = tokens.level(0).filter(|&at| tokens.has(at, "when [not] matched")).collect();
    let (using, first) = tokens.find(&["using"]).zip(starts.first().copied()).ok_or_else(not_understood)?;
    let on = tokens.level(using).filter(|&at| at < first && tokens.is(at, "on")).last().ok_or_else(not_understood)?;
    let head = tokens.slice(1 + usize::from(tokens.is(1, "into"))..using);
    let mut target = Reference::at(head, 0).filter(|_| !head.has(0, "top (")).ok_or_else(not_understood)?;
    let mut from = author.text(head);
    if head.has(target.end, "with (") {
        // A query wants the hint after the alias, and needs none.
        from = format!(
            "{} {}",
            author.text(head.slice(0..target.end)),
            author.text(head.skip(head.after(target.end + 1)))
        );
        if head.after(target.end + 1) < head.len() {
            head.text(head.len() - 1).clone_into(&mut target.alias);
        }
    }
    let ends = starts.iter().copied().skip(1).chain([tokens.len()]);
    let whens =
        starts.iter().zip(ends).map(|(&start, end)| When::of(tokens.slice(start..end))).collect::<Result<Vec<_>>>()?;
    author
        .must_be_steady(&whens.iter().map(|when| when.condition).chain([tokens.slice(0..first)]).collect::<Vec<_>>())?;
    let (source, joined) = (author.text(tokens.slice(using + 1..on)), author.text(tokens.slice(on + 1..first)));
    let (with, table) = (author.with(&target.name)?, db.table(&target.name).await?);
    let mut impact = StatementImpact {
        change: Change::Merge,
        table: Some(table.name.clone()),
        guard: Guard::Count,
        ..Default::default()
    };
    let mut total = 0;
    for (index, when) in whens.iter().enumerate().filter(|(_, when)| !when.action.is(0, "do")) {
        let mut predicate = match when.side {
            Side::Both => format!("({joined})"),
            Side::SourceOnly => format!("NOT EXISTS (SELECT 1 FROM {from} WHERE {joined})"),
            Side::TargetOnly => format!("NOT EXISTS (SELECT 1 FROM {source} WHERE {joined})"),
        };
        // The first clause that fits a row takes it.
        for (at, other) in whens[..=index].iter().enumerate().filter(|(_, other)| other.side == when.side) {
            let condition = if other.condition.is_empty() { "1 = 1".to_owned() } else { author.text(other.condition) };
            predicate += &format!(" AND CASE WHEN {condition} THEN 1 ELSE 0 END = {}", u8::from(at == index));
        }
        let (rows, event, done) = if when.side == Side::SourceOnly {
            let rest = format!("FROM {source} WHERE {predicate}");
            let query = format!("{} {rest}", inserted(db, author, when.action).unwrap_or_else(|| "*".to_owned()));
            impact.samples.extend(sample::of_query(db, &with, &query).await.unwrap_or_default());
            (db.number(&format!("{with}SELECT COUNT(*) {rest}")).await?, Event::Insert, "inserted")
        } else {
            let assignments =
                when.action.is(0, "update").then(|| resolve(&table, &author.assignments(when.action.skip(2))?));
            let selection = Selection {
                with: with.clone(),
                alias: target.alias.clone(),
                from: (from.clone(), String::new()),
                others: (when.side == Side::Both).then(|| source.clone()),
                predicate: Some(predicate),
                ..Selection::default()
            };
            let chosen =
                Chosen { table: table.clone(), selection, assignments: assignments.transpose()?, is_ambiguous: false };
            let counts = count(db, &chosen).await?;
            if counts.links.iter().any(|key| super::survey::fate(key.on_delete, true, key) != Ok(Fate::Blocks)) {
                return Err(doubt("it deletes rows that foreign keys lead on from; send that part as a DELETE"));
            }
            impact.cascades.extend(counts.cascades);
            impact.samples.extend(sample::edit(db, &chosen, None, counts.rows).await.unwrap_or_default());
            if chosen.assignments.is_some() {
                (counts.rows, Event::Update, "updated")
            } else {
                (counts.rows, Event::Delete, "deleted")
            }
        };
        impact.notes.push(format!("{rows} row(s) are {done}."));
        impact.triggers.extend(table.triggers(event));
        total += rows;
    }
    impact.rows = Some(total);
    Ok((impact, author.reach(&target, true)))
}

/// The values of `INSERT (columns) VALUES (…)` as a list for a query, under their columns' names.
fn inserted(db: &Db<'_>, author: &Author<'_>, action: Tokens<'_>) -> Option<String> {
    let values = items(action.inside(action.find(&["values"]).filter(|_| action.is(1, "("))? + 1));
    let pairs = items(action.inside(1)).into_iter().zip(values).map(|(name, value)| (name, author.expression(value)));
    let named = pairs
        .filter(|(_, value)| value.is_known)
        .map(|(name, it)| format!("{} AS {}", it.sql, db.dialect.quote(&name.name(0))));
    Some(named.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty())
}
