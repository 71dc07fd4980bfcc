//! Which AI tools start lazysql, in which folders, and with what access.

use std::path::PathBuf;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use lazysql_core::Result;
use lazysql_core::config_edit::{Access, Attempt, Host, Mode, Registrar, Registration, Scope, Tool};
use lazysql_core::driver::form::absolute;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Console, Parts};
use crate::api::{Body, Reply};
use crate::preferences::Preferences;

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/tools", get(list))
        .route("/tools/set", post(set))
        .route("/workspaces/add", post(add_workspace))
        .route("/workspaces/forget", post(forget_workspace))
}

impl Parts {
    fn registrar(&self) -> Registrar {
        Registrar::new(Host::from_process(), &self.data_dir)
    }

    fn scope(&self, scope: &Scope) -> Result<Value> {
        let titled = |registration: Registration| {
            let mut shown = json!(registration);
            shown["title"] = registration.tool.title().into();
            shown
        };
        let (mut shown, names) = (json!(scope), self.connections.names_in(scope));
        shown["tools"] = self.registrar().survey(scope)?.into_iter().map(titled).collect();
        shown["problem"] = json!(names.as_ref().err());
        shown["connections"] = names.unwrap_or_default().into();
        Ok(shown)
    }

    fn remember(&self, folder: &PathBuf) -> Result<()> {
        Preferences::update(&self.preferences(), |preferences| {
            if !preferences.workspaces.contains(folder) {
                preferences.workspaces.push(folder.clone());
            }
        })
    }
}

async fn list(State(console): State<Console>) -> Reply {
    let listed = console.blocking(|console| {
        let remembered = Preferences::read(&console.preferences())?.workspaces.into_iter();
        let mut scopes = vec![Scope::User];
        for scope in remembered.filter(|it| it.is_dir()).map(Scope::Workspace).chain(console.registrar().scopes()) {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        scopes.iter().map(|scope| console.scope(scope)).collect()
    });
    listed.await.map(Json)
}

/// Without `access`, lazysql is taken out of the tool.
#[derive(Deserialize)]
struct Wish {
    tool: String,
    workspace: Option<PathBuf>,
    access: Option<Access>,
}

async fn set(State(console): State<Console>, Body(wish): Body<Wish>) -> Reply {
    let done = console.blocking(move |console| {
        let (registrar, tool) = (console.registrar(), wish.tool.parse::<Tool>()?);
        let scope = wish.workspace.as_deref().map_or(Ok(Scope::User), Scope::workspace)?;
        if let Scope::Workspace(folder) = &scope {
            // The folder stays on the page when its last tool is turned off.
            console.remember(folder)?;
        }
        let Some(Access { connections, read_only }) = wish.access else {
            return Ok(json!({"changes": registrar.unregister(tool, &scope, Mode::Write)?}));
        };
        let launch = console.connections.launch(&Host::from_process(), &scope, connections.as_deref(), read_only)?;
        Ok(match registrar.attempt(tool, &scope, &launch, Mode::Write)? {
            Attempt::ByHand { problem, snippet } => json!({"problem": problem, "snippet": snippet}),
            Attempt::Done { changes, narrower, caveats } => {
                let narrower = narrower.as_ref().map(Access::to_string);
                json!({"changes": changes, "next": tool.next_step(&scope), "narrower": narrower, "caveats": caveats})
            }
        })
    });
    done.await.map(Json)
}

#[derive(Deserialize)]
struct Folder {
    folder: String,
}

async fn add_workspace(State(console): State<Console>, Body(Folder { folder }): Body<Folder>) -> Reply {
    let added = console.blocking(move |console| {
        let scope = Scope::workspace(&absolute(folder.trim())?)?;
        if let Scope::Workspace(folder) = &scope {
            console.remember(folder)?;
        }
        Ok(json!(scope))
    });
    added.await.map(Json)
}

async fn forget_workspace(State(console): State<Console>, Body(Folder { folder }): Body<Folder>) -> Reply {
    let forget = move |preferences: &mut Preferences| preferences.workspaces.retain(|it| it.as_os_str() != &*folder);
    console.blocking(|console| Preferences::update(&console.preferences(), forget)).await?;
    Ok(Json(json!({})))
}
