//! Tables, views, routines, sequences and types, each question in one statement.
//!
//! A statement is one of three `WITH` clauses that pick the objects, and then the union of the parts that are wanted.

use std::time::Duration;

use lazysql_core::catalog::{Assembler, Depth, Name, Object, ObjectKind, Words};
use lazysql_core::dialect::Postgres;
use lazysql_core::{Result, Value};

use super::request::Request;
use super::session::PostgresSession;

const DEADLINE: Duration = Duration::from_secs(60);

/// A statement that describes one table.
#[derive(Clone, Copy)]
enum Lookup {
    /// Without the parts for partitioned and foreign tables. Setting those up takes a fifth of the time, even unused.
    Ordinary,
    Whole,
}

const LISTED: &str = include_str!("listed.sql");
const RELATION: &str = include_str!("relation.sql");
const RELATIONS: &str = include_str!("relations.sql");
const PARTITIONS: &str = include_str!("partitions.sql");
const OTHERS: &str = include_str!("others.sql");
const INDEXES: &str = include_str!("indexes.sql");

fn foreign_keys(part: &str, end: &str) -> String {
    include_str!("foreign_keys.sql").replace("{part}", part).replace("{end}", end)
}

impl Lookup {
    fn plan(self) -> &'static str {
        match self {
            Self::Ordinary => "lazysql_table",
            Self::Whole => "lazysql_relation",
        }
    }

    fn parts(self) -> String {
        let own = foreign_keys("foreign_key", "conrelid");
        let others = foreign_keys("referenced_by", "confrelid") + include_str!("referrers.sql");
        let mut parts =
            vec![RELATIONS, include_str!("columns.sql"), INDEXES, &own, &others, include_str!("details.sql")];
        if matches!(self, Self::Whole) {
            parts.extend([PARTITIONS, include_str!("servers.sql"), include_str!("partition_tree.sql")]);
        }
        union(&parts)
    }
}

fn outlines(depth: Depth) -> String {
    let indexes = format!("{INDEXES} WHERE i.indisunique OR {}\n", depth == Depth::Indexes);
    union(&[PARTITIONS, include_str!("column_outlines.sql"), &indexes, &foreign_keys("foreign_key", "conrelid")])
}

fn union(parts: &[&str]) -> String {
    parts.join("UNION ALL\n")
}

impl PostgresSession {
    pub async fn objects(&mut self, schema: Option<&str>, depth: Depth) -> Result<Vec<Object>> {
        let outlines = outlines(depth);
        let parts = [RELATIONS, OTHERS, &outlines];
        let parts = if depth == Depth::Names { &parts[..2] } else { &parts };
        self.ask(LISTED, &union(parts), &[schema.unwrap_or_default()]).await
    }

    /// Every object's name, and the outlines of those that a search may show.
    pub async fn matching(&mut self, schema: Option<&str>, words: &Words) -> Result<Vec<Object>> {
        let outlines = include_str!("matching.sql").replace("{parts}", &outlines(Depth::Columns));
        let params = [schema.unwrap_or_default(), &words.pattern()];
        self.ask(LISTED, &union(&[RELATIONS, OTHERS, &outlines]), &params).await
    }

    /// One round trip, and a second for a partitioned or foreign table.
    pub async fn relation(&mut self, name: &Name) -> Result<Vec<Object>> {
        let name = name.quoted(&Postgres);
        if self.pins.is_pooled {
            return self.ask(RELATION, &Lookup::Whole.parts(), &[&name]).await;
        }
        let name = Value::Text(name.into());
        let found = self.look_up(Lookup::Ordinary, &name).await?;
        let has_more = |table: &Object| table.partition_key.is_some() || table.kind == ObjectKind::ForeignTable;
        if found.iter().any(has_more) { self.look_up(Lookup::Whole, &name).await } else { Ok(found) }
    }

    /// Planning takes ten times as long as running, so the session keeps the plan. Behind a pooler it can't.
    async fn look_up(&mut self, lookup: Lookup, name: &Value<'static>) -> Result<Vec<Object>> {
        loop {
            let mut request = self.begin_lookup()?.commands(["SET LOCAL plan_cache_mode = force_generic_plan"])?;
            let had_plan = self.lookup_plans.remove(lookup.plan());
            if !had_plan {
                request = request.prepare(lookup.plan(), &format!("{RELATION}{}", lookup.parts()))?;
            }
            let found = self.assemble(request.execute(lookup.plan(), &[Some(name)])?).await;
            self.lookup_plans.extend(found.is_ok().then(|| lookup.plan()));
            // A user's function can deallocate it.
            if !had_plan || !found.as_ref().is_err_and(|error| error.sql.sqlstate.as_deref() == Some("26000")) {
                return found;
            }
        }
    }

    pub async fn named(&mut self, name: &Name) -> Result<Vec<Object>> {
        let parts = union(&[&Lookup::Whole.parts(), OTHERS, include_str!("ddl.sql")]);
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
