//! Reads a connection's `policy` table.

use toml_edit::{Item, Key, TableLike, Value};

use super::file::{File, FileKind, entries};
use crate::error::Result;
use crate::policy::{Act, Rule, Rules};
use crate::text;

const MAX_ROWS: &str = "max_affected_rows";

impl File<'_> {
    pub(super) fn rules(&self, connection: &dyn TableLike) -> Result<Rules> {
        let Some(table) = self.get(connection, "policy", "a [db.NAME.policy] table", Item::as_table_like)? else {
            return Ok(Rules::default());
        };
        self.only(table, &["deny", "allow", MAX_ROWS])?;
        let mut rules = Rules { max_affected_rows: self.most_rows(table)?, ..Rules::default() };
        for (key, item) in entries(table).filter(|(key, _)| key.get() != MAX_ROWS) {
            let listed: Option<Vec<&dyn TableLike>> = match item {
                Item::ArrayOfTables(tables) => Some(tables.iter().map(|table| table as _).collect()),
                Item::Value(Value::Array(values)) => values.iter().map(|it| Some(it.as_inline_table()? as _)).collect(),
                one => one.as_table_like().map(|table| vec![table]),
            };
            let listed = listed.ok_or_else(|| {
                self.error(key.span(), &format!("`{}` must be a list of rules", key.get()))
                    .help("write each as { statements = ['delete'], tables = ['orders'] }")
            })?;
            let parsed = listed.into_iter().map(|rule| self.rule(key, rule)).collect::<Result<_>>()?;
            *(if key.get() == "deny" { &mut rules.deny } else { &mut rules.allow }) = parsed;
        }
        // Whoever can commit to a project could otherwise switch its reviews off.
        if self.kind == FileKind::Catalog {
            rules.allow.clear();
        }
        Ok(rules)
    }

    fn rule(&self, list: &Key, table: &dyn TableLike) -> Result<Rule> {
        let allows = list.get() == "allow";
        self.only(table, &["statements", "tables", MAX_ROWS][..if allows { 3 } else { 2 }])?;
        let mut rule = Rule { max_affected_rows: self.most_rows(table)?, ..Rule::default() };
        let acts = || Act::ALL.into_iter().filter(|act| !allows || act.is_row_write());
        for word in self.words(table, "statements")? {
            let is_meant =
                |act: &Act| word.as_str().is_some_and(|it| text::name_of(act).eq_ignore_ascii_case(it.trim()));
            rule.statements.push(acts().find(is_meant).ok_or_else(|| {
                let known: Vec<_> = acts().map(|act| text::name_of(&act)).collect();
                self.error(word.span(), &format!("`{}` takes no such kind of statement", list.get()))
                    .help(format!("use {}; MERGE and REPLACE count as what they do", known.join(", ")))
            })?);
        }
        for word in self.words(table, "tables")? {
            rule.tables.push(word.as_str().unwrap_or_default().parse().map_err(|cause: crate::Error| {
                crate::Error { help: cause.help, ..self.error(word.span(), &cause.message) }
            })?);
        }
        match (rule.statements.is_empty(), rule.tables.is_empty()) {
            (true, true) => {
                Err(self.error(list.span(), "a rule names nothing").help("give it `statements` or `tables`"))
            }
            (true, _) | (_, true) if allows => Err(self
                .error(list.span(), "an allow rule must be narrow")
                .help("give it both `statements` and `tables`")),
            _ => Ok(rule),
        }
    }

    fn only(&self, table: &dyn TableLike, known: &[&str]) -> Result<()> {
        entries(table)
            .find(|(key, _)| !known.contains(&key.get()))
            .map_or(Ok(()), |(key, _)| Err(self.unknown(key, known)))
    }

    fn words<'t>(&self, table: &'t dyn TableLike, key: &str) -> Result<Vec<&'t Value>> {
        let read = |item: &'t Item| match item.as_value()? {
            Value::Array(values) => Some(values.iter().collect::<Vec<_>>()).filter(|all| !all.is_empty()),
            one => Some(vec![one]),
        };
        Ok(self.get(table, key, "a list of one or more names in quotes", read)?.unwrap_or_default())
    }

    fn most_rows(&self, table: &dyn TableLike) -> Result<Option<u64>> {
        let read = |item: &Item| u64::try_from(item.as_integer()?).ok().filter(|rows| *rows > 0);
        self.get(table, MAX_ROWS, "a whole number from 1", read)
    }
}
