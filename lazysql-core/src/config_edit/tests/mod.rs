//! Registrations in a scratch home, with an injected environment.

mod entries;
mod paths;
mod round_trips;

use std::path::PathBuf;

use super::*;
use crate::error::Result;

struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn host(&self, platform: Platform, folders: &[(&str, &str)]) -> Host {
        let variables = [("HOME", ""), ("UserProfile", "")].iter().chain(folders);
        Host::new(platform, variables.map(|(name, folder)| (name, self.0.path().join(folder))))
    }

    fn registrar(&self) -> Registrar {
        Registrar::new(self.host(Platform::Linux, &[]), &self.0.path().join(".lazy-sql"))
    }

    fn file(&self, tool: Tool) -> PathBuf {
        self.registrar().status(tool, &Scope::User).unwrap().file
    }

    fn write(&self, tool: Tool, text: &str) {
        std::fs::create_dir_all(self.file(tool).parent().unwrap()).unwrap();
        std::fs::write(self.file(tool), text).unwrap();
    }

    fn read(&self, tool: Tool) -> String {
        std::fs::read_to_string(self.file(tool)).unwrap()
    }

    fn register(&self, tool: Tool, access: Access) -> Result<Change> {
        let launch = Launch::new("/opt/lazysql", access);
        Ok(self.registrar().register(tool, &Scope::User, &launch, Mode::Write)?.remove(0))
    }

    fn unregister(&self, tool: Tool) -> Change {
        self.registrar().unregister(tool, &Scope::User, Mode::Write).unwrap().remove(0)
    }
}

fn narrow() -> Access {
    Access { connections: Some(vec!["shop".into()]), read_only: true }
}
