//! A lazysql driver for DuckDB files, on DuckDB's own `duckdb` program, which must be on `PATH`.
//!
//! A file has one writer or many readers, so each read and each transaction has a process of its own, and an idle
//! session holds no lock.

mod catalog;
mod dialect;
mod session;
mod shell;
mod values;

use std::path::Path;

use async_trait::async_trait;
use lazysql::dialect::Dialect;
use lazysql::driver::{Access, Address, Driver, DriverInfo, Form, ReadGuard, Session, Target, split_scheme};
use lazysql::{Code, Error, Result};

/// The driver, for `duckdb:PATH`.
pub struct DuckDb;

#[async_trait]
impl Driver for DuckDb {
    fn info(&self) -> &DriverInfo {
        &DriverInfo { name: "duckdb", label: "DuckDB", schemes: &["duckdb"], read_guard: ReadGuard::Engine }
    }

    fn dialect(&self) -> &dyn Dialect {
        &dialect::DuckSql
    }

    fn form(&self) -> Form {
        Form::file("~/data/shop.duckdb")
    }

    fn parse(&self, text: &str) -> Result<Target> {
        self.parse_in(text, Path::new(""))
    }

    fn parse_in(&self, text: &str, folder: &Path) -> Result<Target> {
        let path = split_scheme(text).map_or(text, |(_, rest)| rest.strip_prefix("//").unwrap_or(rest));
        let path = folder.join(&*percent_encoding::percent_decode_str(path).decode_utf8_lossy());
        // DuckDB would create a missing file.
        let file = path.canonicalize().ok().filter(|file| file.is_file()).ok_or_else(|| {
            Error::new(Code::InvalidUrl, format!("there is no file at {}", path.display()))
                .help("write `duckdb:` and the path of a database")
        })?;
        Ok(Target::new(self.info().name, Address::File(file)))
    }

    async fn connect(&self, target: &Target, _: Access) -> Result<Box<dyn Session>> {
        let Address::File(file) = &target.address else {
            return Err(Error::new(Code::InvalidUrl, "a DuckDB database is a file").help("write `duckdb:PATH`"));
        };
        Ok(Box::new(session::File::open(file).await?))
    }
}
