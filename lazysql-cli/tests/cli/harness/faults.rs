//! Faults that are brought about from outside the binary, by `faults.c`.

use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use super::Home;

static LIBRARY: LazyLock<String> = LazyLock::new(|| {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (built, library) = (dir.join(format!("faults-{}.so", std::process::id())), dir.join("faults.so"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/harness/faults.c");
    assert!(
        Command::new("cc").args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(&built).status().unwrap().success()
    );
    std::fs::rename(built, &library).unwrap();
    library.display().to_string()
});

impl Home {
    /// Runs a command that meets a fault at this step. `None` if it ended before that, with success.
    pub fn run_into(&self, fault: &str, step: usize, arguments: &[&str]) -> Option<Output> {
        let (mut command, mark) = (self.command(arguments), self.path("fault"));
        command.env("LD_PRELOAD", &*LIBRARY).env("FAULT", fault).env("FAULT_STEP", step.to_string());
        let ended = command.env("FAULT_MARK", &mark).output().unwrap();
        let was_met = std::fs::remove_file(mark).is_ok();
        assert!(was_met || ended.status.success(), "{ended:?}");
        was_met.then_some(ended)
    }

    /// Gives every later command a clock that [`Home::set_clock`] moves.
    pub fn with_clock(self) -> Self {
        let clock = self.write("clock", "0");
        self.env("LD_PRELOAD", &LIBRARY).env("FAULT_CLOCK", clock.to_str().unwrap())
    }

    /// Sets that clock ahead of the real one, or behind it, for running commands too.
    pub fn set_clock(&self, seconds: i64) {
        std::fs::rename(self.write("clock.new", seconds.to_string()), self.path("clock")).unwrap();
    }
}
