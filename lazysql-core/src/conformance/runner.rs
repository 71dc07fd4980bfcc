//! Runs every check that fits a driver, and names those that fail.

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::sync::Mutex;
use std::time::Duration;

use super::{Db, Engine, ServerEngine};
use crate::driver::{Address, ReadGuard};

/// Checks mostly wait, but too many at once would miss their deadlines.
const AT_ONCE: usize = 3;
const PATIENCE: Duration = Duration::from_secs(300);

/// What became of each check, by its name.
#[derive(Debug, Default)]
#[must_use = "call `assert_passed`"]
#[non_exhaustive]
pub struct Report {
    /// The checks that passed.
    pub passed: Vec<&'static str>,
    /// The checks that failed, each with its cause.
    pub failed: BTreeMap<&'static str, String>,
    /// The checks that don't apply to the driver's [`ReadGuard`].
    pub unfit: Vec<&'static str>,
}

impl Report {
    /// Panics with the name and cause of every check that failed.
    #[track_caller]
    pub fn assert_passed(&self) {
        let failures: Vec<_> = self.failed.iter().map(|(name, cause)| format!("{name}: {cause}")).collect();
        assert!(failures.is_empty(), "{} check(s) failed:\n\n{}", failures.len(), failures.join("\n\n"));
    }
}

struct Check {
    name: &'static str,
    guards: &'static [ReadGuard],
    run: fn(),
}

macro_rules! add {
    ($checks:ident, $module:ident [$($guard:ident),*]: $($check:ident,)*) => {
        let guards: &[ReadGuard] = &[$(ReadGuard::$guard),*];
        $checks.extend([$(Check {
            name: stringify!($check),
            guards,
            run: || block_on(async { super::$module::$check(&Db::<E>::new().await).await }),
        }),*]);
    };
}

/// Runs every check that fits the driver's [`ReadGuard`], each on a database of its own. It blocks until they end.
///
/// # Panics
///
/// If the engine can't make a database, or has a server: [`run_with_server`] is for those.
pub fn run<E: Engine>() -> Report {
    let (guard, address) = declared::<E>();
    assert!(matches!(address, Address::File(_)), "{address} is a server: call `run_with_server`");
    run_each(common::<E>(), guard)
}

/// Like [`run`], with the checks of cancelling, lost connections and logins.
pub fn run_with_server<E: ServerEngine>() -> Report {
    let mut checks = common::<E>();
    crate::each_server_check!(add, checks);
    run_each(checks, declared::<E>().0)
}

fn common<E: Engine>() -> Vec<Check> {
    let mut checks = Vec::new();
    crate::each_check!(add, checks);
    checks
}

fn declared<E: Engine>() -> (ReadGuard, Address) {
    let ask = async || {
        let db = Db::<E>::new().await;
        (db.read_guard(), db.gate.connection(None).unwrap().target.address)
    };
    // On a thread, since the caller may be within a runtime.
    std::thread::spawn(move || block_on(ask())).join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
}

fn run_each(checks: Vec<Check>, guard: ReadGuard) -> Report {
    let (fit, unfit): (Vec<_>, Vec<_>) = checks.into_iter().partition(|check| check.guards.contains(&guard));
    let report = Mutex::new(Report { unfit: unfit.iter().map(|check| check.name).collect(), ..Report::default() });
    let waiting = Mutex::new(fit.into_iter());
    let next = || waiting.lock().unwrap().next();
    let work = || {
        while let Some(Check { name, run, .. }) = next() {
            let (outcome, mut report) = (catch_unwind(run), report.lock().unwrap());
            match outcome {
                Ok(()) => report.passed.push(name),
                Err(panic) => {
                    let text = panic.downcast_ref::<String>().map(String::as_str);
                    let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("it panicked");
                    report.failed.insert(name, cause.to_owned());
                }
            }
        }
    };
    std::thread::scope(|threads| {
        for _ in 0..AT_ONCE {
            threads.spawn(work);
        }
    });
    report.into_inner().unwrap()
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let done = runtime.block_on(async { tokio::time::timeout(PATIENCE, work).await });
    done.unwrap_or_else(|_| panic!("it was still running after {PATIENCE:?}"))
}
