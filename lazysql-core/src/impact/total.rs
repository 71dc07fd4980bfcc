//! What many statements come to, for a reviewer who can't be shown each.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Cascade, Change, Stake, StatementImpact};
use crate::catalog::Name;

/// Statements, summed by table. Nothing that destroys rows, blocks or runs unseen is left out.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Total {
    /// How many there are.
    pub statements: usize,
    /// Each table, what is done to it, and to how many rows.
    pub changes: Vec<(Name, Change, u64)>,
    /// What foreign keys do about that.
    pub cascades: Vec<Cascade>,
    /// The objects that lose their rows.
    pub stakes: Vec<Stake>,
    /// The triggers that fire.
    pub triggers: BTreeSet<String>,
    /// The statements whose rows aren't known.
    pub unknown: usize,
}

impl Total {
    /// Sums `statements`.
    pub fn of<'a>(statements: impl IntoIterator<Item = &'a StatementImpact>) -> Self {
        let (mut total, mut changes, mut cascades) = (Self::default(), BTreeMap::new(), BTreeMap::new());
        for statement in statements {
            total.statements += 1;
            match (&statement.table, statement.rows) {
                (Some(table), Some(rows)) => *changes.entry((table, statement.change)).or_insert(0) += rows,
                _ => total.unknown += 1,
            }
            for it in &statement.cascades {
                let first = Cascade { rows: 0, level: 1, ..it.clone() };
                cascades.entry((&it.table, it.fate)).or_insert(first).rows += it.rows;
            }
            total.stakes.extend(statement.stakes.iter().filter(|stake| stake.loses_rows).cloned());
            total.triggers.extend(statement.triggers.iter().cloned());
        }
        let changes = changes.into_iter().map(|((table, change), rows)| (table.clone(), change, rows)).collect();
        Self { changes, cascades: cascades.into_values().collect(), ..total }
    }
}
