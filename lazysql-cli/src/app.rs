//! What every command starts from.

use lazysql_connections::Connections;
use lazysql_core::config::Environment;
use lazysql_core::config_edit::typed_command;
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::Registry;
use lazysql_core::gate::{Caller, Gate, GateBuilder, Request};
use lazysql_core::render::Format;
use lazysql_core::{Code, Error, Response, Result, text};

use crate::output::Output;

pub(crate) struct App {
    pub(crate) registry: Registry,
    pub(crate) environment: Environment,
    pub(crate) output: Output,
    #[cfg(unix)]
    pub(crate) hardened: Option<crate::hardened::Hardened>,
}

impl App {
    pub(crate) fn new(registry: Registry, output: Output) -> Result<Self> {
        let mut environment = Environment::from_process()?;
        let place = std::env::current_exe().ok().zip(environment.data_dir().ok());
        environment.command = place.and_then(|(program, data_dir)| typed_command(&program, &data_dir));
        Ok(Self {
            registry,
            environment,
            output,
            #[cfg(unix)]
            hardened: None,
        })
    }

    pub(crate) fn connections(&self) -> Result<Connections> {
        Connections::new(self.environment.clone(), self.registry.clone())
    }

    /// The dialect of this name: a built-in one, or a driver's, which its URL schemes name too.
    pub(crate) fn dialect(&self, name: &str) -> Result<&dyn Dialect> {
        let mut dialects: Vec<&dyn Dialect> = dialect::built_in().to_vec();
        dialects.extend(self.registry.drivers().map(|driver| driver.dialect()));
        let name = name.to_ascii_lowercase();
        let by_scheme = || self.registry.drivers().find(|it| it.info().schemes.contains(&name.as_str()));
        let named = dialects.iter().copied().find(|dialect| dialect.name().eq_ignore_ascii_case(&name));
        named.or_else(|| by_scheme().map(|driver| driver.dialect())).ok_or_else(|| {
            let names: std::collections::BTreeSet<_> = dialects.iter().map(|dialect| dialect.name()).collect();
            Error::new(Code::InvalidArgument, format!("`{}` is not a dialect", text::excerpt(&name, 20)))
                .help(format!("use one of {}", Vec::from_iter(names).join(", ")))
        })
    }

    pub(crate) fn builder(&self) -> GateBuilder {
        Gate::builder(self.registry.clone()).environment(self.environment.clone())
    }

    /// The gate for someone at a shell, who may name a URL or a file.
    pub(crate) fn gate(&self) -> Result<Gate> {
        let builder = self.builder().resolver(self.connections()?).direct_targets();
        #[cfg(unix)]
        if let Some(hardened) = &self.hardened {
            return hardened.equip(self, builder)?.build();
        }
        builder.build()
    }

    pub(crate) fn caller(&self, format: Option<Format>) -> Caller {
        let mut caller = Caller::new("cli");
        caller.format = self.output.format(format);
        caller
    }
}

/// Submits a request, which an interrupt cancels on the server too.
pub(crate) async fn submit(gate: &Gate, request: Request) -> Response {
    cancellable(gate, request, |request| gate.submit(request)).await
}

/// The same, for any of the gate's calls.
pub(crate) async fn cancellable<F: Future<Output = Response>>(
    gate: &Gate,
    request: Request,
    call: impl FnOnce(Request) -> F,
) -> Response {
    let cancel = request.caller.cancel.clone();
    let response = interruptible(call(request), || cancel.cancel()).await;
    if cancel.is_cancelled() {
        gate.shutdown().await;
    }
    response
}

/// Runs `work` to its end, calling `stop` at each interrupt.
pub(crate) async fn interruptible<T>(work: impl Future<Output = T>, stop: impl Fn()) -> T {
    let interrupts = async {
        loop {
            interrupted().await;
            stop();
        }
    };
    tokio::select! {
        biased;
        never = interrupts => never,
        done = work => done,
    }
}

/// Completes when the user or the system asks this process to stop.
#[cfg(unix)]
pub(crate) async fn interrupted() {
    use tokio::signal::unix::{SignalKind, signal};
    let on = async |kind| match signal(kind) {
        Ok(mut signal) => drop(signal.recv().await),
        Err(_) => std::future::pending().await,
    };
    tokio::select! {
        () = on(SignalKind::interrupt()) => {}
        () = on(SignalKind::terminate()) => {}
        () = on(SignalKind::hangup()) => {}
    }
}

/// Completes when the user asks this process to stop.
#[cfg(not(unix))]
pub(crate) async fn interrupted() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
