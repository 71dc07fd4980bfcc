//! Asks the catalog, and finds the object that a person or an agent means by a name.

use tokio_util::sync::CancellationToken;

use super::Gate;
use super::pool::Lease;
use super::read::Job;
use crate::catalog::{CatalogQuery, Depth, Name, Object};
use crate::classify::lex::{Kind, Lexed};
use crate::config::Connection;
use crate::dialect::Dialect;
use crate::error::{Code, Error, Result};
use crate::schema::spelling::{Speller, one_line};
use crate::schema::{ObjectType, suggest};
use crate::text;

/// No engine allows a name this long, even with its schema and quotes.
pub(super) const MAX_NAME_BYTES: usize = 2_000;

/// The catalog of one connection, for one call.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    pub gate: &'a Gate,
    pub connection: &'a Connection,
    pub dialect: &'a dyn Dialect,
    pub cancel: &'a CancellationToken,
}

/// What a name is looked up as.
#[derive(Clone, Copy, Default)]
pub(super) struct Wanted<'a> {
    pub schema: Option<&'a str>,
    pub object_type: Option<ObjectType>,
    pub only_relations: bool,
    pub with_definition: bool,
}

struct Ask(CatalogQuery);

impl Job for Ask {
    type Output = (Vec<Object>, String);

    async fn run(&mut self, lease: &mut Lease) -> Result<Self::Output> {
        let session = lease.session()?;
        Ok((session.catalog(self.0.clone()).await?.objects, session.server().version.clone()))
    }
}

impl Gate {
    pub(super) fn lookup<'a>(
        &'a self,
        connection: &'a Connection,
        cancel: &'a CancellationToken,
    ) -> Result<Lookup<'a>> {
        Ok(Lookup { gate: self, connection, dialect: self.0.registry.driver(&connection.target)?.dialect(), cancel })
    }
}

impl Lookup<'_> {
    /// The answer, and the server's product and version.
    pub async fn ask(self, query: CatalogQuery) -> Result<(Vec<Object>, String)> {
        let (mut objects, version) = self.gate.reading(self.connection, self.cancel, Ask(query)).await?;
        // Where a schema is a database, the connection's `databases` decide which ones there are.
        let names = self.dialect.grammar().map(|grammar| grammar.database_names()).filter(|it| it.parts == Some(2));
        if let Some((names, allowed)) = names.zip(self.connection.allowed_databases.as_ref()) {
            objects.retain(|object| names.is_among(&object.schema, allowed));
        }
        Ok((objects, version))
    }

    /// Every name that the login can see.
    pub async fn names(self) -> Result<Vec<Object>> {
        Ok(self.ask(CatalogQuery::Objects { schema: None, depth: Depth::Names }).await?.0)
    }

    /// The table or view that a name means in a statement.
    pub async fn relation(self, name: &Name) -> Result<Option<Object>> {
        Ok(self.ask(CatalogQuery::Relation(name.clone())).await?.0.pop())
    }

    /// The table or view that someone means by `text`.
    pub async fn table(self, text: &str) -> Result<Object> {
        Ok(self.find(text, Wanted { only_relations: true, ..Wanted::default() }).await?.swap_remove(0))
    }

    /// At least one object. `text` is taken as SQL would take it, then as it is spelled, then in any letter case.
    pub async fn find(self, text: &str, wanted: Wanted<'_>) -> Result<Vec<Object>> {
        if text.is_empty() || text.len() > MAX_NAME_BYTES || text.contains('\0') {
            return Err(
                Error::new(Code::InvalidArgument, "no object can have this name").help("give one object's name")
            );
        }
        let readings = self.readings(text, wanted.schema);
        for name in &readings {
            let found = self.named(name, wanted).await?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let all = self.names().await?;
        let is_alike = |object: &&Object| {
            readings.iter().any(|name| {
                let in_schema =
                    name.schema.as_ref().map_or(!object.needs_schema, |schema| alike(schema, &object.schema));
                in_schema && alike(&name.name, &object.name)
            })
        };
        let mut twins: Vec<_> =
            all.iter().filter(|object| wanted.covers(object)).filter(is_alike).map(Object::full_name).collect();
        twins.dedup();
        if let [twin] = twins.as_slice() {
            let found = self.named(twin, wanted).await?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let help = match all.iter().filter(|object| !wanted.covers(object)).find(is_alike) {
            Some(other) => format!("it is a {}", crate::schema::spelling::kind(other.kind)),
            None => {
                let candidates: Vec<_> = all.iter().filter(|object| wanted.covers(object)).collect();
                suggest::table(Speller(self.dialect), &readings[0], &candidates)
            }
        };
        let what = if wanted.only_relations { "table" } else { "such object as" };
        Err(Error::new(Code::UnknownTable, one_line(&format!("there is no {what} `{}`", text::excerpt(text, 200))))
            .help(help))
    }

    async fn named(self, name: &Name, wanted: Wanted<'_>) -> Result<Vec<Object>> {
        if !wanted.with_definition {
            let table = self.relation(name).await?.filter(|table| wanted.covers(table));
            if table.is_some() || wanted.only_relations {
                return Ok(table.into_iter().collect());
            }
        }
        let (mut found, _) = self.ask(CatalogQuery::Named(name.clone())).await?;
        found.retain(|object| wanted.covers(object));
        found.sort_by(|a, b| (a.kind, &a.signature).cmp(&(b.kind, &b.signature)));
        for object in found.iter_mut().filter(|_| !wanted.with_definition) {
            object.definition = None;
        }
        Ok(found)
    }

    /// What `text` may mean, likeliest first. There is at least one.
    fn readings(self, text: &str, schema: Option<&str>) -> Vec<Name> {
        let within = |name: Name| Name {
            schema: name.schema.or(schema.filter(|schema| !schema.is_empty()).map(str::to_owned)),
            name: name.name,
        };
        let parsed = self.dialect.grammar().and_then(|grammar| {
            let lexed = Lexed::new(grammar.lexicon(), text.trim());
            let tokens = lexed.tokens();
            // People write "name" for MySQL too, where it is a string.
            let is_part = |at| tokens.is_name(at) || tokens.kind(at) == Kind::String;
            let last =
                tokens.len().checked_sub(1).filter(|_| tokens.source() == text.trim() && lexed.error.is_none())?;
            let is_path = is_part(last) && (last == 0 || last == 2 && is_part(0) && tokens.kind(1) == Kind::Dot);
            is_path.then(|| Name::new((last == 2).then(|| tokens.name(0)).as_deref(), &tokens.name(last)))
        });
        let split = text.split_once('.').map(|(schema, name)| Name::new(Some(schema), name));
        let mut readings: Vec<Name> = Vec::new();
        for name in parsed.into_iter().chain(split).chain([Name::new(None, text)]).map(within) {
            let is_new = !readings.contains(&name) && !name.name.is_empty() && name.schema.as_deref() != Some("");
            readings.extend(is_new.then_some(name));
        }
        readings
    }
}

impl Wanted<'_> {
    fn covers(self, object: &Object) -> bool {
        self.object_type.is_none_or(|wanted| wanted.covers(object.kind))
            && (!self.only_relations || object.kind.is_relation())
    }
}

pub(super) fn alike(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
