//! The machine whose tools are configured, as a value, so that any platform's paths can be worked out on any other.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};

/// The operating systems whose folders differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    /// Linux, and other Unix systems.
    Linux,
    /// macOS.
    MacOs,
    /// Windows.
    Windows,
}

/// A platform and its environment variables.
#[derive(Clone)]
pub struct Host {
    pub(super) platform: Platform,
    variables: HashMap<OsString, OsString>,
}

impl Host {
    /// This machine, as this process sees it.
    pub fn from_process() -> Self {
        let platform = match std::env::consts::OS {
            "windows" => Platform::Windows,
            "macos" => Platform::MacOs,
            _ => Platform::Linux,
        };
        Self::new(platform, std::env::vars_os())
    }

    /// A machine with these variables and no others. An empty one counts as unset.
    pub fn new(
        platform: Platform,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let fold = |name: OsString| if platform == Platform::Windows { name.to_ascii_uppercase() } else { name };
        let variables = variables.into_iter().map(|(name, value)| (fold(name.into()), value.into()));
        Self { platform, variables: variables.filter(|(_, value)| !value.is_empty()).collect() }
    }

    pub(super) fn path(&self, variable: &str) -> Option<PathBuf> {
        std::path::absolute(self.variables.get(&OsString::from(variable))?).ok()
    }

    pub(super) fn home(&self) -> Result<PathBuf> {
        let variable = if self.platform == Platform::Windows { "USERPROFILE" } else { "HOME" };
        self.path(variable).ok_or_else(|| {
            Error::new(Code::InvalidConfig, "this user has no home folder").help(format!("set {variable}"))
        })
    }

    /// The folder that `variable` names, or else `default` in the home folder.
    pub(super) fn folder(&self, variable: &str, default: &str) -> Result<PathBuf> {
        self.path(variable).map_or_else(|| Ok(default.split('/').fold(self.home()?, |path, part| path.join(part))), Ok)
    }

    pub(super) fn xdg_config(&self) -> Result<PathBuf> {
        self.folder("XDG_CONFIG_HOME", ".config")
    }

    /// Where desktop applications keep their settings.
    pub(super) fn app_data(&self) -> Result<PathBuf> {
        match self.platform {
            Platform::Linux => self.xdg_config(),
            Platform::MacOs => Ok(self.home()?.join("Library/Application Support")),
            Platform::Windows => self.folder("APPDATA", "AppData/Roaming"),
        }
    }

    /// Every program called `name` on the `PATH`.
    pub(super) fn programs(&self, name: &str) -> Vec<PathBuf> {
        let endings: &[&str] = if self.platform == Platform::Windows { &["", ".exe", ".cmd"] } else { &[""] };
        let folders = self.variables.get(&OsString::from("PATH")).into_iter().flat_map(std::env::split_paths);
        let candidates = |folder: PathBuf| endings.iter().map(move |ending| folder.join(format!("{name}{ending}")));
        folders.filter(|folder| folder.is_absolute()).flat_map(candidates).filter(|path| is_program(path)).collect()
    }

    /// The absolute path of the running program. A link to it on the `PATH` comes first: package managers keep such
    /// a link across upgrades, while the file behind it moves.
    pub fn own_program(&self) -> Result<PathBuf> {
        let own = std::env::current_exe().map_err(|cause| {
            Error::new(Code::Storage, format!("can't tell where this program is: {cause}")).help("install it again")
        })?;
        self.lasting_path(own)
    }

    pub(super) fn lasting_path(&self, own: PathBuf) -> Result<PathBuf> {
        // Linux names a running program so once an update has replaced it.
        let replaced = own.to_str().and_then(|path| path.strip_suffix(" (deleted)")).filter(|_| !own.exists());
        let own = replaced.map(PathBuf::from).unwrap_or(own);
        if self.platform == Platform::MacOs && is_passing_app(&own) {
            let cause = "the app is running from its disk image or a temporary copy, whose path won't last";
            return Err(Error::new(Code::InvalidArgument, cause).help("move it to Applications, and open it there"));
        }
        let mut links = self.programs(&own.file_name().unwrap_or_default().to_string_lossy()).into_iter();
        Ok(links.find(|link| same_file::is_same_file(link, &own).unwrap_or(false)).unwrap_or(own))
    }
}

/// Whether macOS runs it from a mounted image, or from the copy that it makes of a download.
fn is_passing_app(program: &Path) -> bool {
    let on_a_volume = program.strip_prefix("/Volumes").ok().and_then(|path| path.iter().nth(1));
    on_a_volume.is_some_and(|top| top == "lazysql.app") || program.iter().any(|part| part == "AppTranslocation")
}

pub(super) fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| {
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0 {
            return false;
        }
        metadata.is_file()
    })
}
