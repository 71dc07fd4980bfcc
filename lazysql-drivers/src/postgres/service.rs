//! libpq's service files, which keep a connection's options under a name.

use std::io;
use std::path::{Path, PathBuf};

use lazysql_core::{Error, Result, text};

use super::url::FORM;
use crate::server_url::{Given, invalid};

/// The options of a service, from the user's file or else the system's.
pub(super) fn find(name: &str) -> Result<Given> {
    let system = std::env::var_os("PGSYSCONFDIR").map_or_else(|| "/etc/postgresql-common".into(), PathBuf::from);
    let own = user_file("PGSERVICEFILE", ".pg_service.conf", ".pg_service.conf");
    let files: Vec<_> = own.into_iter().chain([system.join("pg_service.conf")]).collect();
    for file in &files {
        let content = match read_text(file) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
            read => read.map_err(|cause| {
                invalid(format!("can't read {}: {cause}", file.display())).help("make it a file that you can read")
            })?,
        };
        if let Some(given) = section(file, &content, name)? {
            return Ok(given);
        }
    }
    let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    Err(invalid(format!("there is no service `{}` in {}", text::excerpt(name, 40), files.join(" or ")))
        .help("add its [section], or point PGSERVICEFILE at the file that has it"))
}

/// The file that a variable names, or else libpq's usual one.
pub(super) fn user_file(variable: &str, on_unix: &str, on_windows: &str) -> Option<PathBuf> {
    match std::env::var_os(variable).filter(|path| !path.is_empty()) {
        Some(path) => Some(path.into()),
        None if cfg!(windows) => Some(Path::new(&std::env::var_os("APPDATA")?).join("postgresql").join(on_windows)),
        None => Some(std::env::home_dir()?.join(on_unix)),
    }
}

/// A file's text, with `\n` for every line end.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it isn't a plain file"));
    }
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.replace("\r\n", "\n").replace('\r', "\n"))
}

fn section(file: &Path, content: &str, name: &str) -> Result<Option<Given>> {
    let lines = content.lines().map(str::trim).zip(1..);
    let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with(['#', ';']));
    let title = |line: &str| Some(line.strip_prefix('[')?.split_once(']')?.0.trim().to_owned());
    let mut lines = lines.skip_while(|(line, _)| title(line).as_deref() != Some(name));
    if lines.next().is_none() {
        return Ok(None);
    }
    let mut given = Given::new(&FORM);
    for (line, number) in lines.take_while(|(line, _)| !line.starts_with('[')) {
        let added = match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            None => Err(invalid("this line has no `=`").help("write key=value, or start a comment with #")),
            Some((key, _)) if key.eq_ignore_ascii_case("service") => {
                Err(invalid("a service can't name another").help("repeat its options"))
            }
            Some((key, value)) if key != "password" && value.starts_with(['"', '\'']) => {
                Err(invalid("this value is in quotes")
                    .help("remove them; a service file takes each value as it stands"))
            }
            Some(("host" | "hostaddr" | "port", value)) if value.contains(['#', ';']) => {
                Err(invalid("a comment follows this value").help("put it on a line of its own"))
            }
            Some((key, value)) => given.add(key, value),
        };
        let place =
            |cause: Error| Error { message: format!("{}, line {number}: {}", file.display(), cause.message), ..cause };
        added.map_err(place)?;
    }
    Ok(Some(given))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "# shops\n[old]\nhost=a\n\n [shop] \n; main\n host = b \npassword=a=b #c\n[bad]\ncanary\n";

    #[test]
    fn a_service_has_only_the_lines_of_its_own_section() {
        let shop = section(Path::new("f"), FILE, "shop").unwrap().unwrap();
        assert_eq!((shop.get("host"), shop.get("password")), (Some("b"), Some("a=b #c")));
        assert!(section(Path::new("f"), FILE, "sho").unwrap().is_none());
    }

    #[test]
    fn a_bad_line_is_named_by_its_number_alone() {
        assert_eq!(section(Path::new("f"), FILE, "bad").err().unwrap().message, "f, line 10: this line has no `=`");
        let error = section(Path::new("f"), "[a]\nhost=b # main", "a").err().unwrap();
        assert_eq!(error.message, "f, line 2: a comment follows this value");
    }
}
