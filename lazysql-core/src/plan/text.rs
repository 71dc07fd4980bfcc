//! A plan as indented lines.

use std::fmt::Write;

use super::{Plan, Step};
use crate::schema::spelling::{Speller, about, one_line};
use crate::text;

const DETAIL_CHARS: usize = 200;

impl Plan {
    /// A line for each step, indented under the step that it feeds.
    pub(crate) fn lines(&self, speller: Speller<'_>) -> Vec<String> {
        let mut lines = Vec::new();
        write_steps(&self.steps, 0, speller, &mut lines);
        lines
    }
}

fn write_steps(steps: &[Step], depth: usize, speller: Speller<'_>, lines: &mut Vec<String>) {
    for step in steps {
        let mut line = " ".repeat(depth) + &step.operation;
        let table = step.table.as_ref().map(|table| &table.name);
        for name in table.into_iter().chain(step.alias.as_ref().filter(|alias| Some(*alias) != table)) {
            let _ = write!(line, " {}", speller.word(name));
        }
        if let Some(index) = &step.index {
            let _ = write!(line, " using {index}");
        }
        let cost = step.cost.filter(|_| depth == 0).map(|cost| format!("cost {cost:.0}"));
        let details = step.details.iter().map(|detail| text::excerpt(detail, DETAIL_CHARS).into_owned());
        for fact in details.chain(step.rows.map(|rows| about(rows) + " rows")).chain(cost) {
            let _ = write!(line, "; {fact}");
        }
        lines.push(one_line(&line));
        write_steps(&step.children, depth + 1, speller, lines);
    }
}
