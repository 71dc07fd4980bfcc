//! A private view of this machine, with an unprivileged user and a real sudo. Nothing outside it changes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::{BINARY, Home, Ran, Terminal};

pub struct Machine {
    keeper: Child,
    /// Holds the folder over which the machine's files are mounted.
    home: Home,
}

fn is_root() -> bool {
    nix::unistd::Uid::effective().is_root()
}

impl Machine {
    pub fn new() -> Self {
        let home = Home::empty();
        let mut unshare = Command::new("unshare");
        unshare.arg("--mount").args(if is_root() { &[][..] } else { &["--map-root-user", "--map-auto"] });
        unshare.args(["sh", "-c", include_str!("machine.sh"), "machine"]).arg(home.path("")).arg(BINARY);
        let mut keeper = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let ready = BufReader::new(keeper.stdout.take().unwrap()).lines().next().and_then(Result::ok);
        assert_eq!(ready.as_deref(), Some("ready"), "this test needs sudo, and root or a range in /etc/subuid");
        Self { keeper, home }
    }

    /// The arguments with which `nsenter` runs a shell command as `user`.
    fn entering(&self, user: &str, script: &str) -> Vec<String> {
        let (target, namespaces) = (self.keeper.id(), if is_root() { "--mount" } else { "--mount --user" });
        let words = format!(
            "--target {target} {namespaces} setpriv --reuid={user} --regid={user} --init-groups \
             env -i -C /home/{user} HOME=/home/{user} PATH=/usr/local/bin:/usr/bin:/bin sh -c"
        );
        words.split_whitespace().map(str::to_owned).chain([script.to_owned()]).collect()
    }

    /// Starts a command as the user, with pipes.
    pub fn spawn(&self, script: &str) -> Child {
        let mut nsenter = Command::new("nsenter");
        nsenter.args(self.entering("dev", script)).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    }

    fn run(&self, user: &str, script: &str) -> Ran {
        Command::new("nsenter").args(self.entering(user, script)).output().unwrap().into()
    }

    pub fn root(&self, script: &str) -> Ran {
        self.run("root", script)
    }

    /// Runs a command as the user, without a terminal, as an agent would.
    pub fn agent(&self, script: &str) -> Ran {
        self.run("dev", script)
    }

    /// Runs a command on the user's terminal.
    pub fn terminal(&self, command: &str) -> Terminal {
        let arguments = self.entering("dev", &format!("exec {command}"));
        Terminal::of(&self.home, "nsenter", &arguments.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Runs `sudo` with these words there, and types the password.
    pub fn sudo(&self, words: &str) -> Terminal {
        let mut terminal = self.terminal(&format!("sudo {words}"));
        terminal.answer("sudo password: ", "sesame");
        terminal
    }

    /// Copies a file in, as root's.
    pub fn install(&self, file: &std::path::Path, to: &str) {
        self.root(&format!("install -m 644 {} {to}", file.display())).exits(0);
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        drop(self.keeper.stdin.take());
        let _ = self.keeper.wait();
    }
}
