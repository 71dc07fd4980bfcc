//! An agent's requests to add or remove a connection, which wait in `requests/` for a human.
//!
//! `ID.json` holds the request. Whoever creates `ID.decided` has the one decision.

use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use lazysql_core::audit::{AuditSink, Event, Kind, LogFolder};
use lazysql_core::config::{
    self, Config, ConfigRequest, Connection, Databases, Environment, Receipt, Resolver, Template,
};
use lazysql_core::driver::{Address, Secret, Target, split_scheme};
use lazysql_core::gate::{new_id, user_name};
use lazysql_core::{Code, Error, Result, Status, storage, text};
use serde::{Deserialize, Serialize};

use crate::edit::draft::wrong_name;
use crate::{Changes, Connections, Password, Saved};

const LIFETIME: SignedDuration = SignedDuration::from_hours(24);
const MOST_PENDING: usize = 20;

/// A stored request. Nothing in it is trusted: it is checked again when it is granted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    version: u32,
    /// What `lazysql apply` takes.
    pub id: String,
    /// When it was asked for. It expires a day later.
    pub created: Timestamp,
    /// The connection's name.
    pub name: String,
    /// The URL to add, or `None` to remove the connection.
    pub url: Option<String>,
    /// The database that is added or removed, as the human is shown it.
    pub target: String,
    /// Why the agent wants it.
    pub reason: String,
    /// The program that asked.
    pub client: Option<String>,
}

/// What the human adds to a request for a new connection.
#[derive(Debug, Clone, Default)]
pub struct Consent {
    /// The password that they typed. Without one the connection has none, not even from `.pgpass`.
    pub password: Option<Secret>,
    /// Whether it takes reviewed writes, unless another entry for the same database doesn't.
    pub allow_writes: bool,
}

impl Pending {
    /// The change in a few words.
    pub fn summary(&self) -> String {
        format!("{} {}: {}", if self.url.is_some() { "add" } else { "remove" }, self.name, self.target)
    }
}

impl Connections {
    pub(crate) fn ask(&self, request: ConfigRequest) -> Result<Receipt> {
        if !config::is_name(&request.name) {
            return Err(wrong_name());
        }
        if self.config()?.environment.url.is_some() {
            return Err(refusal("this server has one fixed connection", "ask the user to change how it is started"));
        }
        let url = request.url.as_ref().map(|url| self.plain_url(url.expose())).transpose()?;
        let (stored, ConfigRequest { name, reason, client, .. }) = (self.stored()?, request);
        if let Some((twin, status)) = stored.iter().find(|(it, _)| it.name == name && it.url == url) {
            if *status != Status::PendingReview {
                self.forget(&twin.id);
            }
            // The user may have undone the change since.
            if *status != Status::Ok || self.own()?.entries().any(|it| it.name == name) == url.is_some() {
                return Ok(Receipt { id: twin.id.clone(), summary: twin.summary(), status: *status, is_new: false });
            }
        }
        if stored.iter().filter(|(_, status)| *status == Status::PendingReview).count() >= MOST_PENDING {
            return Err(refusal(
                &format!("{MOST_PENDING} requests are waiting already"),
                "ask the user to decide them",
            ));
        }
        let config = self.config()?;
        if url.is_none() && !config.listed(self.registry())?.iter().any(|it| it.name.split('/').next() == Some(&name)) {
            return Err(Error::new(Code::UnknownConnection, format!("there is no connection `{name}`"))
                .help("to add one, give its url"));
        }
        let target = self.subject(&name, url.as_deref())?.target.to_string();
        let (id, created, reason) = (new_id(), Timestamp::now(), text::excerpt(&reason, 600).into_owned());
        let pending = Pending { version: 1, id, created, name, url, target, reason, client };
        let path = self.request_path(&pending.id, "json");
        if !self.create(&path, &serde_json::to_string(&pending).unwrap_or_default())? {
            return Err(storage::failure("create", &path, "it exists"));
        }
        Ok(Receipt { summary: pending.summary(), id: pending.id, status: Status::PendingReview, is_new: true })
    }

    /// The requests that wait for a human, oldest first.
    pub fn requests(&self) -> Result<Vec<Pending>> {
        let waiting = self.stored()?.into_iter().filter(|(_, status)| *status == Status::PendingReview);
        Ok(waiting.map(|(pending, _)| pending).collect())
    }

    /// Makes the change that the human was shown, and logs it first. On an error the request stays open.
    ///
    /// `source` names the interface, for the log.
    pub async fn grant(&self, pending: &Pending, consent: Consent, source: &str) -> Result<Saved> {
        let url = pending.url.as_deref().map(|url| self.plain_url(url)).transpose()?;
        let subject = self.subject(&pending.name, url.as_deref())?;
        if subject.target.to_string() != pending.target {
            return Err(refusal("the request no longer means the database that it shows", "reject it"));
        }
        // A second name must be no way around a hardened entry, or one with a policy.
        let is_guarded = subject.read_only || subject.hardened || subject.rules != Default::default();
        let changes = url.map(|url| Changes {
            url: Some(Secret::new(url)),
            password: match consent.password {
                Some(password) => Some(Password::Store(password)),
                None => (!matches!(subject.target.address, Address::File(_))).then_some(Password::Empty),
            },
            read_only: (is_guarded || !consent.allow_writes).then_some(true),
            log_results: (!subject.log_results).then_some(false),
            terse_errors: subject.terse_errors.then_some(true),
            environment: subject.environment,
            limits: subject.limits,
            databases: subject.allowed_databases.map(Databases::Listed),
            ..Changes::default()
        });
        self.decide(pending, Status::Running, source).await?;
        let saved = changes.map_or_else(|| self.remove(&pending.name), |changes| self.add(&pending.name, &changes));
        let claim = self.request_path(&pending.id, "decided");
        let _ = if saved.is_ok() { std::fs::write(claim, "ok") } else { std::fs::remove_file(claim) };
        let logged = self.log(pending, if saved.is_ok() { Status::Ok } else { Status::Error }, source).await;
        saved.map(|saved| Saved {
            notes: saved.notes.into_iter().chain(logged.err().map(|it| it.message)).collect(),
            ..saved
        })
    }

    /// Refuses a request, and logs that.
    pub async fn refuse(&self, pending: &Pending, source: &str) -> Result<()> {
        self.decide(pending, Status::Rejected, source).await
    }

    async fn decide(&self, pending: &Pending, status: Status, source: &str) -> Result<()> {
        let claim = self.request_path(&pending.id, "decided");
        if !self.requests()?.contains(pending) || !self.create(&claim, &text::name_of(&status))? {
            let cause = format!("request {} is decided already, or has expired", pending.id);
            return Err(Error::new(Code::ReviewClosed, cause).help("see `lazysql log`"));
        }
        self.log(pending, status, source).await.inspect_err(|_| drop(std::fs::remove_file(claim)))
    }

    async fn log(&self, pending: &Pending, status: Status, source: &str) -> Result<()> {
        let event = Event {
            client: pending.client.as_deref().map(Into::into),
            connection: Some(pending.name.as_str().into()),
            target: Some(pending.target.clone()),
            review_id: Some(pending.id.as_str().into()),
            decided_by: Some(user_name().into()),
            purpose: Some(pending.reason.as_str().into()),
            payload: Some(pending.summary().into()),
            ..Event::new(Kind::Config, status, source)
        };
        LogFolder::new(self.folder()).record(&event).await
    }

    /// The connection to remove; or the one to add, with the restrictions of other entries for its database.
    fn subject(&self, name: &str, url: Option<&str>) -> Result<Connection> {
        let own = self.own()?;
        let Some(url) = url else {
            let entry = own.entries().find(|entry| entry.name == name).cloned();
            return entry.ok_or_else(|| refusal(&format!("`{name}` isn't in the user's own config"), "ask the user"));
        };
        let config = self.config()?;
        if config.entries().any(|entry| entry.own_names().any(|taken| taken == name)) {
            return Err(refusal(&format!("the name `{name}` is taken"), "choose another"));
        }
        Config { connections: config.connections.clone(), environment: Environment::default() }.select(
            Some(url),
            true,
            self.registry(),
        )
    }

    /// A URL in its usual spelling, if it can bring no secret of the user's into play.
    fn plain_url(&self, url: &str) -> Result<String> {
        let options = url.split_once('?').into_iter().flat_map(|(_, query)| query.split('&'));
        let is_plain = !url.contains("${")
            && (split_scheme(url).is_some() || !url.contains('='))
            && !url.contains(';')
            && options.into_iter().all(|option| option.starts_with("sslmode="));
        let target = is_plain.then(|| self.registry().parse(url)).transpose()?;
        let is_bare = |it: &Target| {
            it.password.is_none() && it.settings.is_empty() && it.options.keys().all(|option| option == "sslmode")
        };
        let target = target.filter(is_bare).ok_or_else(|| {
            refusal(
                "the url may hold no password, no variable and no option but sslmode",
                "send scheme://user@host:port/database; the user types the password, and must change one that you sent",
            )
        })?;
        Ok(Template::escape(&self.registry().url(&target)?))
    }

    /// Every request that hasn't expired, oldest first, and how it stands.
    fn stored(&self) -> Result<Vec<(Pending, Status)>> {
        let mut stored = Vec::new();
        for path in
            std::fs::read_dir(self.folder().join("requests")).into_iter().flatten().flatten().map(|it| it.path())
        {
            let read = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Pending>(&bytes).ok());
            let Some(pending) = read.filter(|it| it.version == 1 && path.ends_with(format!("requests/{}.json", it.id)))
            else {
                continue;
            };
            let status = match std::fs::read_to_string(path.with_extension("decided")).as_deref() {
                _ if Timestamp::now().duration_since(pending.created).abs() > LIFETIME => {
                    self.forget(&pending.id);
                    continue;
                }
                Err(_) => Status::PendingReview,
                Ok("rejected") => Status::Rejected,
                Ok(_) => Status::Ok,
            };
            stored.push((pending, status));
        }
        stored.sort_by_key(|(pending, _)| pending.created);
        Ok(stored)
    }

    fn forget(&self, id: &str) {
        let _ = ["json", "decided"].map(|extension| std::fs::remove_file(self.request_path(id, extension)));
    }

    /// Says whether it was the first. The file appears whole or not at all.
    fn create(&self, path: &Path, content: &str) -> Result<bool> {
        let dir = self.folder().join("requests");
        let create = || {
            storage::create_dir(&dir)?;
            let mut draft = tempfile::NamedTempFile::new_in(&dir)?;
            draft.write_all(content.as_bytes())?;
            match draft.persist_noclobber(path) {
                Err(lost) if lost.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
                created => created.map(|_| true).map_err(|cause| cause.error),
            }
        };
        create().map_err(|cause| storage::failure("write", path, cause))
    }

    fn request_path(&self, id: &str, extension: &str) -> PathBuf {
        self.folder().join("requests").join(format!("{id}.{extension}"))
    }
}

fn refusal(cause: &str, help: &str) -> Error {
    Error::new(Code::InvalidArgument, cause).help(help)
}
