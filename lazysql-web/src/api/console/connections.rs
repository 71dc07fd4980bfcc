//! Listing, changing, testing and moving connections. A password comes in, and never goes out.

use std::collections::BTreeMap;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use lazysql_connections::{Changes, Connections, ImportOptions, Password};
use lazysql_core::config::{Connection, Databases, Discovery, Limits, Resolver, Template};
use lazysql_core::driver::form::Values;
use lazysql_core::driver::{Instance, Secret};
use lazysql_core::{Code, Error, Result};
use serde::Deserialize;
use serde_json::json;

use super::Console;
use crate::api::{Body, Reply};

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/connections", get(list))
        .route("/connections/save", post(save))
        .route("/connections/test", post(test))
        .route("/connections/remove", post(remove))
        .route("/connections/discover", post(discover))
        .route("/connections/import", post(import))
        .route("/connections/export", get(export))
}

async fn list(State(console): State<Console>) -> Reply {
    let listed = console.blocking(|console| {
        let connections = &console.connections;
        let drivers = connections.registry().drivers();
        let drivers = drivers.map(|it| json!({"name": it.info().name, "label": it.info().label, "form": it.form()}));
        Ok(json!({
            "drivers": drivers.collect::<Vec<_>>(),
            "entries": connections.overview()?,
            "problem": connections.config().err(),
        }))
    });
    listed.await.map(Json)
}

/// A connection as its form has it. What is left out stays as it is.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Draft {
    name: String,
    #[serde(default)]
    is_new: bool,
    /// Only a test takes a connection of the project's catalog.
    #[serde(default)]
    in_catalog: bool,
    address: Option<Address>,
    password: Option<Source>,
    #[serde(default)]
    keys: Keys,
    #[serde(default)]
    unset: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Address {
    Url { url: String },
    Form { driver: String, fields: Values },
}

#[derive(Deserialize)]
#[serde(tag = "source", content = "value", rename_all = "lowercase")]
enum Source {
    Store(String),
    Variable(String),
    Command(String),
    None,
}

/// Named as in `config.toml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    ssh: Option<String>,
    databases: Option<Vec<String>>,
    aliases: Option<BTreeMap<String, String>>,
    environment: Option<String>,
    role: Option<String>,
    search_path: Option<String>,
    enabled: Option<bool>,
    read_only: Option<bool>,
    log_results: Option<bool>,
    terse_errors: Option<bool>,
    max_rows: Option<u64>,
    max_cell_chars: Option<u64>,
    max_response_chars: Option<u64>,
    query_timeout_ms: Option<u64>,
    connect_timeout_ms: Option<u64>,
}

impl Address {
    fn url(self, connections: &Connections) -> Result<Secret> {
        Ok(Secret::new(match self {
            Self::Url { url } => url,
            Self::Form { driver, fields } => {
                let driver = connections.registry().named(&driver)?;
                Template::escape(&driver.form().url(&**driver, &fields)?)
            }
        }))
    }
}

impl Draft {
    fn changes(self, connections: &Connections) -> Result<(String, Changes)> {
        let keys = self.keys;
        let changes = Changes {
            url: self.address.map(|address| address.url(connections)).transpose()?,
            is_from_form: true,
            password: self.password.map(|source| match source {
                Source::Store(password) => Password::Store(Secret::new(password)),
                Source::Variable(name) => Password::Variable(name),
                Source::Command(line) => Password::Command(line),
                Source::None => Password::None,
            }),
            ssh: keys.ssh,
            databases: keys.databases.as_deref().and_then(Databases::of),
            aliases: keys.aliases.map(Vec::from_iter),
            environment: keys.environment,
            role: keys.role,
            search_path: keys.search_path,
            enabled: keys.enabled,
            read_only: keys.read_only,
            log_results: keys.log_results,
            terse_errors: keys.terse_errors,
            limits: Limits {
                max_rows: keys.max_rows,
                max_cell_chars: keys.max_cell_chars,
                max_response_chars: keys.max_response_chars,
                query_timeout_ms: keys.query_timeout_ms,
                connect_timeout_ms: keys.connect_timeout_ms,
                ..Limits::default()
            },
            unset: self.unset,
        };
        Ok((self.name, changes))
    }

    fn connection(self, connections: &Connections) -> Result<Connection> {
        if self.in_catalog {
            let config = connections.config()?;
            return config.select(Some(&config.first_name(&self.name)), false, connections.registry());
        }
        let (is_new, (name, changes)) = (self.is_new, self.changes(connections)?);
        connections.preview(&name, &changes, is_new)
    }
}

async fn save(State(console): State<Console>, Body(draft): Body<Draft>) -> Reply {
    let saved = console.blocking(|console| {
        let connections = &console.connections;
        let (is_new, (name, changes)) = (draft.is_new, draft.changes(connections)?);
        if is_new { connections.add(&name, &changes) } else { connections.edit(&name, &changes) }
    });
    Ok(Json(json!(saved.await?)))
}

async fn test(State(console): State<Console>, Body(draft): Body<Draft>) -> Reply {
    let connection = console.blocking(|console| draft.connection(&console.connections)).await?;
    Ok(Json(json!(console.connections.test(&connection).await)))
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

async fn remove(State(console): State<Console>, Body(Named { name }): Body<Named>) -> Reply {
    Ok(Json(json!(console.blocking(move |console| console.connections.remove(&name)).await?)))
}

async fn discover(State(console): State<Console>) -> Reply {
    let registry = console.connections.registry();
    let found = Discovery::asked_for(&console.environment)?.scan(registry).await?;
    let shown = |instance: &Instance| {
        let driver = &**registry.driver(&instance.target)?;
        Ok(json!({
            "name": instance.name,
            "status": instance.status,
            "databases": instance.databases,
            "driver": instance.target.driver,
            "url": driver.url(&instance.target),
            "fields": driver.form().values(driver, &instance.target),
        }))
    };
    Ok(Json(found.iter().map(shown).collect::<Result<_>>()?))
}

#[derive(Deserialize)]
struct Upload {
    name: String,
    text: String,
    #[serde(flatten)]
    options: ImportOptions,
}

/// A browser doesn't tell a file's folder, so relative paths start where those of `config.toml` do.
async fn import(State(console): State<Console>, Body(upload): Body<Upload>) -> Reply {
    let imported = console.blocking(move |console| {
        let no_name = || Error::new(Code::InvalidArgument, "the file has no name").help("choose it again");
        let path = console.data_dir.join(std::path::Path::new(&upload.name).file_name().ok_or_else(no_name)?);
        console.connections.import_text(&upload.text, &path, upload.options).map_err(|error| Error {
            message: error.message.replacen(&path.display().to_string(), &upload.name, 1),
            ..error
        })
    });
    Ok(Json(json!(imported.await?)))
}

async fn export(State(console): State<Console>) -> Reply {
    console.blocking(|console| console.connections.export(false)).await.map(Json)
}
