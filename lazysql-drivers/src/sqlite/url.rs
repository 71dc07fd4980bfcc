//! `sqlite:` URLs and bare paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lazysql_core::driver::{Address, Target, split_scheme};
use lazysql_core::text::excerpt;
use lazysql_core::{Code, Error, Result};
use percent_encoding::percent_decode_str;

use super::INFO;
use crate::drive::has_drive;

/// The only option. A target holds it only when it is off, so that equal targets compare equal.
pub(super) const FOREIGN_KEYS: &str = "foreign_keys";

const EXTENSIONS: [&str; 6] = ["db", "db3", "s3db", "sl3", "sqlite", "sqlite3"];

pub(super) fn has_extension(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|found| EXTENSIONS.iter().any(|e| found.eq_ignore_ascii_case(e)))
}

/// Whether a text with no scheme is meant as a file.
pub(super) fn is_path(text: &str) -> bool {
    let path = Path::new(text);
    let rooted = text.starts_with(['/', '\\', '.', '~']) || has_drive(text);
    // `user:password@host/db` and `password=a/b` must not be taken for paths, which errors repeat.
    let may_hold_secret = !rooted && text.contains([':', '@', '=']);
    (has_extension(text) || text.contains(['/', '\\'])) && !may_hold_secret || text == ":memory:" || path.is_file()
}

pub(super) fn parse(text: &str) -> Result<Target> {
    parse_in(text, Path::new(""))
}

pub(super) fn parse_in(text: &str, folder: &Path) -> Result<Target> {
    let url = split_scheme(text).filter(|(scheme, _)| INFO.schemes.contains(&scheme.as_str()));
    let (path, options) = match url {
        Some((_, rest)) => {
            let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
            (url_path(path)?, options(query)?)
        }
        None => (text.to_owned(), BTreeMap::new()),
    };
    check_names_a_file(&path)?;
    if path.contains('\0') {
        return Err(invalid("the path holds a NUL character"));
    }
    let address = Address::File(resolve(&path, folder)?);
    Ok(Target { options, ..Target::new(INFO.name, address) })
}

fn check_names_a_file(path: &str) -> Result<()> {
    match path.trim_start_matches('/') {
        "" | ":memory:" => {
            Err(invalid("the connection names no file, and a database in memory would be empty on every call"))
        }
        _ => Ok(()),
    }
}

fn invalid(cause: impl Into<String>) -> Error {
    Error::new(Code::InvalidUrl, cause).help("write sqlite:///absolute/path.db, sqlite:relative.db or the file's path")
}

fn url_path(encoded: &str) -> Result<String> {
    let encoded = encoded.strip_prefix("//").unwrap_or(encoded);
    if !encoded.starts_with('/') && !has_drive(encoded) && encoded.contains(':') && encoded.contains('@') {
        return Err(invalid("a SQLite URL takes no user or password"));
    }
    let path = percent_decode_str(encoded).decode_utf8().map_err(|_| invalid("the path's escapes aren't UTF-8"))?;
    let bare = path.trim_start_matches('/');
    // SQLAlchemy's `sqlite:///./app.db`: nobody spells the root that way.
    let is_relative = bare.starts_with("./") || bare.starts_with("../");
    Ok(if path.starts_with('/') && !has_drive(bare) && !is_relative { format!("/{bare}") } else { bare.to_owned() })
}

fn options(query: &str) -> Result<BTreeMap<String, String>> {
    let mut options = BTreeMap::new();
    for (key, value) in url::form_urlencoded::parse(query.as_bytes()) {
        if !key.eq_ignore_ascii_case(FOREIGN_KEYS) {
            let help = match &*key {
                "mode" | "immutable" => "remove it; `read_only = true` in the config keeps a connection from writing",
                _ => "the only option is `foreign_keys=off`; write a `?` in a file's name as %3F",
            };
            let cause = format!("a SQLite URL has no option `{}`", excerpt(&key, 40));
            return Err(Error::new(Code::InvalidUrl, cause).help(help));
        }
        match value.to_ascii_lowercase().as_str() {
            "on" | "true" | "yes" | "1" => options.remove(FOREIGN_KEYS),
            "off" | "false" | "no" | "0" => options.insert(FOREIGN_KEYS.to_owned(), "off".to_owned()),
            _ => return Err(Error::new(Code::InvalidUrl, "`foreign_keys` has an unknown value").help("use on or off")),
        };
    }
    Ok(options)
}

/// Makes a path absolute, and resolves the links in as much of it as exists.
fn resolve(path: &str, folder: &Path) -> Result<PathBuf> {
    if has_drive(path) && !cfg!(windows) {
        return Ok(path.into());
    }
    let path = match path.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => std::path::absolute(folder.join(path))
            .map_err(|cause| invalid(format!("can't resolve the path: {cause}")))?,
    };
    let resolved = path.ancestors().find_map(|ancestor| {
        let mut real = dunce::canonicalize(ancestor).ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    });
    let resolved = resolved.unwrap_or(path);
    // The URL of either would be read back as something else.
    check_names_a_file(&resolved.to_string_lossy())?;
    if !cfg!(windows) && has_drive(resolved.to_string_lossy().trim_start_matches('/')) {
        return Err(invalid("the path has a slash before a Windows drive"));
    }
    Ok(resolved)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn path(text: &str) -> String {
        parse(text).unwrap().address.to_string()
    }

    #[test]
    fn three_or_four_slashes_are_absolute() {
        for url in ["sqlite:///no/a b.db", "sqlite:////no/a%20b.db", "SQLite3:/no/a b.db", "/no/a b.db"] {
            assert_eq!(path(url), "/no/a b.db", "{url}");
        }
        assert_eq!(path("sqlite:///E:/x/a.db"), "E:/x/a.db");
        assert!(parse("/E:/x/a.db").is_err() && parse("/.").is_err());
        assert_eq!(path("/no/100%20?.db"), "/no/100%20?.db");
    }

    #[test]
    fn other_forms_start_from_the_current_folder() {
        let expected = std::env::current_dir().unwrap().canonicalize().unwrap().join("a.db");
        for url in ["sqlite:a.db", "sqlite://a.db", "sqlite://./a.db", "sqlite:///./a.db", "a.db", "src/../a.db"] {
            assert_eq!(Path::new(&path(url)), expected, "{url}");
        }
    }

    #[test]
    fn names_and_connection_strings_are_not_paths() {
        for text in ["shop", "prod.eu", "u:canary7@host/db", "host=h password=a/b", "u:canary7@tcp(h)/a.db"] {
            assert!(!is_path(text), "{text}");
        }
        for text in ["shop.DB", "data/shop", "./a=b", r"C:\data\shop", "~/shop"] {
            assert!(is_path(text), "{text}");
        }
    }

    #[test]
    fn what_cannot_work_is_refused_without_repeating_a_secret() {
        let options = ["sqlite:a.db?mode=ro", "sqlite:a.db?key=canary7", "sqlite:a.db?foreign_keys=canary7"];
        let paths = ["sqlite:", "sqlite::memory:", "sqlite:///:memory:", "sqlite:a%00.db", "sqlite://u:canary7@h/d"];
        for url in options.into_iter().chain(paths) {
            let error = parse(url).unwrap_err();
            assert_eq!(error.code, Code::InvalidUrl, "{url}");
            assert!(!error.to_string().contains("canary7"), "{error}");
        }
    }
}
