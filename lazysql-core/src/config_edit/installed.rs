//! A program that `npx` fetched lies in a cache, which is emptied without notice, and isn't on the user's `PATH`.

use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};
use crate::{storage, text};

/// The package's name on npm, where `lazysql` is another project's.
const PACKAGE: &str = "lazysql-cli";

/// Whether `program` is in a folder of `npx`, `pnpm dlx`, `yarn dlx` or `bunx`.
fn is_cached(program: &Path) -> bool {
    let mut folders = program.iter().map(|part| part.to_string_lossy());
    let is_cache = |name: &str| matches!(name, "_npx" | "dlx") || name.starts_with("dlx-") || name.starts_with("bunx-");
    folders.any(|name| is_cache(&name)) && folders.any(|name| name == "node_modules")
}

/// Where the copy of a cached `program` belongs, or `None` for one that will stay where it is.
pub(super) fn lasting_copy(program: &Path, data_dir: &Path) -> Option<PathBuf> {
    Some(data_dir.join("bin").join(program.file_name()?)).filter(|_| is_cached(program))
}

/// What a human types to start `program`, if that isn't `lazysql`.
pub fn typed_command(program: &Path, data_dir: &Path) -> Option<String> {
    if is_cached(program) {
        return Some(format!("npx -y {PACKAGE}@{}", env!("CARGO_PKG_VERSION")));
    }
    let is_copy = same_file::is_same_file(program.parent()?, data_dir.join("bin")).unwrap_or(false);
    is_copy.then(|| text::shell_word(&program.to_string_lossy()).into_owned())
}

/// Replaces `copy` at once, so that servers which run the old one go on.
pub(super) fn keep(program: &Path, copy: &Path) -> Result<()> {
    let replace = || {
        // Windows can't replace a running program, so the same one is left alone.
        if std::fs::read(copy).ok() == Some(std::fs::read(program)?) {
            return Ok(());
        }
        let folder = copy.parent().unwrap_or(copy);
        storage::create_dir(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        std::fs::copy(program, &draft)?;
        Ok(draft.persist(copy)?)
    };
    replace().map_err(|cause: io::Error| {
        Error::new(
            Code::InvalidArgument,
            format!("can't copy lazysql out of npm's cache to {}: {cause}", copy.display()),
        )
        .help(format!("close the AI tools that run it, or register after `npm install -g {PACKAGE}`"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_package_runners_folder_is_a_cache() {
        let cached = |folder: &str| is_cached(&Path::new(folder).join("lazysql-cli-linux-x64/lazysql"));
        for folder in [
            "/home/u/.npm/_npx/40981f55/node_modules",
            "/home/u/.cache/pnpm/dlx/abc/19a-1/node_modules/.pnpm/p@0.1.0/node_modules",
            "/tmp/xfs-1/dlx-77/.yarn/unplugged/p/node_modules",
            "/tmp/bunx-1000-lazysql-cli@latest/node_modules",
        ] {
            assert!(cached(folder), "{folder}");
        }
        for folder in ["/usr/lib/node_modules/lazysql-cli/node_modules", "/home/dlx/.cargo/bin", "/node_modules/dlx"] {
            assert!(!cached(folder), "{folder}");
        }
    }
}
