//! Tables, views, routines, sequences and types, each question in one statement.
//!
//! A statement is one of three `WITH` clauses that pick the objects, and then the union of the parts that are wanted.

use std::time::Duration;

use lazysql_core::catalog::{Assembler, Depth, Name, Object, ObjectKind};
use lazysql_core::dialect::Postgres;
use lazysql_core::{Result, Value};

use super::request::Request;
use super::session::PostgresSession;

const DEADLINE: Duration = Duration::from_secs(60);

const LOOKUP: &str = "lazysql_relation";

const RELATIONS: &str = include_str!("relations.sql");
const PARTITIONS: &str = include_str!("partitions.sql");
const OTHERS: &str = include_str!("others.sql");
const INDEXES: &str = include_str!("indexes.sql");

fn foreign_keys(part: &str, end: &str) -> String {
    include_str!("foreign_keys.sql").replace("{part}", part).replace("{end}", end)
}

fn every_part() -> String {
    let own = foreign_keys("foreign_key", "conrelid");
    let others = foreign_keys("referenced_by", "confrelid") + include_str!("referrers.sql");
    let (columns, details) = (include_str!("columns.sql"), include_str!("details.sql"));
    union(&[RELATIONS, PARTITIONS, include_str!("servers.sql"), columns, INDEXES, &own, &others, details])
}

fn union(parts: &[&str]) -> String {
    parts.join("UNION ALL\n")
}

impl PostgresSession {
    pub async fn objects(&mut self, schema: Option<&str>, depth: Depth) -> Result<Vec<Object>> {
        let keys = foreign_keys("foreign_key", "conrelid");
        let indexes = format!("{INDEXES} WHERE i.indisunique OR {}\n", depth == Depth::Indexes);
        let parts = [RELATIONS, OTHERS, PARTITIONS, include_str!("column_outlines.sql"), &indexes, &keys];
        let parts = if depth == Depth::Names { &parts[..2] } else { &parts };
        self.ask(include_str!("listed.sql"), &union(parts), &[schema.unwrap_or_default()]).await
    }

    /// Planning this takes ten times as long as running it, so the plan is kept where no pooler shares the session.
    pub async fn relation(&mut self, name: &Name) -> Result<Vec<Object>> {
        let (pick, name) = (include_str!("relation.sql"), name.quoted(&Postgres));
        if self.pins.is_pooled {
            return self.ask(pick, &every_part(), &[&name]).await;
        }
        let name = Value::Text(name.into());
        loop {
            let mut request = self.begin_lookup()?.commands(["SET LOCAL plan_cache_mode = force_generic_plan"])?;
            let had_plan = self.has_lookup_plan;
            if !had_plan {
                request = request.prepare(LOOKUP, &format!("{pick}{}", every_part()))?;
            }
            let found = self.assemble(request.execute(LOOKUP, &[Some(&name)])?).await;
            self.has_lookup_plan = found.is_ok();
            // A user's function can deallocate it.
            if !had_plan || !found.as_ref().is_err_and(|error| error.sql.sqlstate.as_deref() == Some("26000")) {
                return found;
            }
        }
    }

    pub async fn named(&mut self, name: &Name) -> Result<Vec<Object>> {
        let parts = union(&[&every_part(), OTHERS, include_str!("ddl.sql")]);
        let params = [name.schema.as_deref().unwrap_or_default(), &name.name];
        let mut objects = self.ask(include_str!("named.sql"), &parts, &params).await?;
        for object in objects.iter_mut().filter(|object| object.definition.is_none()) {
            object.definition = definition(object);
        }
        Ok(objects)
    }

    /// Compiling a statement of this size would take far longer than running it.
    fn begin_lookup(&self) -> Result<Request> {
        self.pins.begin(DEADLINE)?.commands(["SET LOCAL jit = off"])
    }

    async fn ask(&mut self, pick: &str, parts: &str, params: &[&str]) -> Result<Vec<Object>> {
        let params: Vec<_> = params.iter().map(|text| Value::Text((*text).into())).collect();
        let params: Vec<_> = params.iter().map(Some).collect();
        self.assemble(self.begin_lookup()?.statement(&format!("{pick}{parts}"), &params, None)?).await
    }

    async fn assemble(&mut self, request: Request) -> Result<Vec<Object>> {
        let rows = self.wire.rows(request.commands(["ROLLBACK"])?).await;
        self.clean_up().await?;
        let mut objects = Assembler::default();
        for row in rows? {
            if let [Some(part), Some(owner), Some(position), Some(json)] = row.as_slice() {
                objects.add(part, owner, position.parse().unwrap_or_default(), json)?;
            }
        }
        objects.finish()
    }
}

/// The DDL of a sequence or a type, which says no more than its description.
fn definition(object: &Object) -> Option<String> {
    let name = object.full_name().quoted(&Postgres);
    Some(match (object.kind, &object.signature) {
        (ObjectKind::Sequence, Some(numbering)) => format!("CREATE SEQUENCE {name} {numbering};"),
        (ObjectKind::Type, Some(range)) if range.starts_with("AS RANGE (") => format!("CREATE TYPE {name} {range};"),
        (ObjectKind::Type, Some(base)) => format!("CREATE DOMAIN {name} {base};"),
        (ObjectKind::Type, None) => {
            let labels: Vec<_> = object.labels.iter().map(|label| format!("'{}'", label.replace('\'', "''"))).collect();
            format!("CREATE TYPE {name} AS ENUM ({});", labels.join(", "))
        }
        _ => return None,
    })
}
