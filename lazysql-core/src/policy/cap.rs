//! Holds a write to a number of rows: before it runs by its preview, and while it runs by the server's counts.

use super::Act;
use super::deed::{Footprint, Origin, Place, Rows};
use crate::classify::Analysis;
use crate::error::{Code, Error, Result};
use crate::impact::{Fate, Guard, Impact};

const HOLDS_ROWS: &[&str] = &["DROP TABLE", "DROP TABLES", "DROP SCHEMA", "DROP DATABASE"];

/// What is left of a cap while a write runs.
#[derive(Debug, Clone)]
pub(crate) struct Cap {
    most: u64,
    /// For each statement that writes rows, those of its cascades. The row guard holds it to them.
    cascaded: Vec<Option<u64>>,
    used: u64,
}

impl Cap {
    /// Fails with the reason if the write is over `most`, or couldn't be stopped there.
    pub fn new(most: u64, footprint: &Footprint, analysis: &Analysis, impact: &Impact) -> Result<Self, String> {
        let uncounted =
            footprint.deeds.iter().filter(|deed| deed.origin != Origin::Trigger).find(|deed| match deed.act {
                None | Some(Act::Truncate) => true,
                Some(act) => act.is_row_write() && (deed.origin == Origin::Hidden || deed.place == Place::Anywhere),
            });
        if let Some(deed) = uncounted {
            return Err(format!("the rows of {deed} can't be counted"));
        }
        let (mut cascaded, mut expected) = (Vec::new(), 0);
        for (index, (rows, statement)) in footprint.rows.iter().zip(&analysis.statements).enumerate() {
            let preview = impact.statements.get(index).filter(|preview| preview.guard != Guard::Unguarded);
            let stakes = impact.statements.get(index).into_iter().flat_map(|preview| &preview.stakes);
            if HOLDS_ROWS.contains(&&*statement.kind) || stakes.into_iter().any(|stake| stake.loses_rows) {
                return Err(format!("the rows that {} destroys can't be counted", statement.kind));
            }
            if *rows != Rows::None && statement.warnings.iter().any(|warning| warning.rule == "not_atomic") {
                return Err(format!("statement {} couldn't be rolled back", index + 1));
            }
            if *rows == Rows::WithCascades && preview.is_none() {
                return Err(format!("statement {} has no preview, so its cascades can't be counted", index + 1));
            }
            let cascades = preview.iter().flat_map(|preview| &preview.cascades).filter(|it| it.fate != Fate::Blocks);
            cascaded.push((*rows != Rows::None).then(|| cascades.map(|cascade| cascade.rows).sum()));
            expected += preview.filter(|_| *rows != Rows::None).and_then(|it| it.total_rows()).unwrap_or(0);
        }
        if expected > most {
            return Err(format!("this would affect {expected}"));
        }
        Ok(Self { most, cascaded, used: 0 })
    }

    /// Adds what the server reports of a statement that has just run. On an error, the write must be rolled back.
    pub fn count(&mut self, statement: usize, affected: Option<u64>) -> Result<()> {
        let Some(cascaded) = self.cascaded.get(statement).copied().flatten() else { return Ok(()) };
        self.used += affected.unwrap_or(0) + cascaded;
        if affected.is_some() && self.used <= self.most {
            return Ok(());
        }
        let found =
            affected.map_or("the server didn't count them".to_owned(), |_| format!("it affected {}", self.used));
        Err(Error::new(Code::PolicyDenied, format!("the policy allows this write {} rows, and {found}", self.most))
            .help("narrow it; only the user can change the policy"))
    }
}
