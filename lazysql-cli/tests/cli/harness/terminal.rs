//! A command on a real pseudo-terminal.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use pty_process::blocking::{Command, Pty, open};

use super::{BINARY, Home, PATIENCE, Ran};

pub struct Terminal {
    pub child: Child,
    pty: Arc<Pty>,
    incoming: Receiver<Vec<u8>>,
    screen: Vec<u8>,
    /// How much of the screen earlier expectations have used.
    seen: usize,
}

impl Terminal {
    pub fn run(home: &Home, arguments: &[&str]) -> Self {
        Self::of(home, BINARY, arguments)
    }

    pub fn of(home: &Home, program: &str, arguments: &[&str]) -> Self {
        let (pty, pts) = open().unwrap();
        let command = Command::new(program).args(arguments).env_clear().envs(home.variables());
        let child = command.current_dir(home.path("")).spawn(pts).unwrap();
        let (pty, (sender, incoming)) = (Arc::new(pty), channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = (&*reader).read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Self { child, pty, incoming, screen: Vec::new(), seen: 0 }
    }

    /// Waits for `text`, and returns all that was shown since the last wait.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        loop {
            let unseen = &self.screen[self.seen..];
            let shown = String::from_utf8_lossy(unseen).replace("\r\n", "\n");
            if let Some(at) = unseen.windows(text.len()).position(|window| window == text.as_bytes()) {
                self.seen += at + text.len();
                return shown;
            }
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(bytes) => self.screen.extend(bytes),
                Err(_) => panic!("no `{text}` on the terminal:\n{shown}"),
            }
        }
    }

    pub fn press(&mut self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for `question`, types a line, and returns what was shown.
    #[track_caller]
    pub fn answer(&mut self, question: &str, line: &str) -> String {
        let shown = self.expect(question);
        self.press(&format!("{line}\n"));
        shown
    }

    /// Waits for the command to end. `out` is the whole screen.
    pub fn finish(mut self) -> Ran {
        while let Ok(bytes) = self.incoming.recv_timeout(PATIENCE) {
            self.screen.extend(bytes);
        }
        let out = String::from_utf8_lossy(&self.screen).replace("\r\n", "\n");
        super::until("the command ended", || self.child.try_wait().unwrap().is_some());
        Ran { code: self.child.wait().unwrap().code().unwrap_or(-1), out, err: String::new() }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
