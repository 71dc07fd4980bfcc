//! SQL from an argument, a file or standard input.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use lazysql_core::classify::MAX_SQL_BYTES;
use lazysql_core::gate::Request;
use lazysql_core::{Code, Error, Result, params_from_json};

#[derive(clap::Args)]
#[group(multiple = false)]
pub(crate) struct SqlSource {
    /// The SQL; without it, standard input is read
    #[arg(value_name = "SQL", allow_hyphen_values = true)]
    text: Option<String>,
    /// The SQL, as an option
    #[arg(long, value_name = "SQL", allow_hyphen_values = true)]
    sql: Option<String>,
    /// Read the SQL from a file
    #[arg(short, long)]
    file: Option<PathBuf>,
}

impl SqlSource {
    pub(crate) fn read(self) -> Result<String> {
        match (self.text.filter(|text| text != "-"), self.sql, self.file.filter(|path| path != Path::new("-"))) {
            // SQL may start with a comment, so clap lets a misspelt option through.
            (Some(option), ..) if option.starts_with('-') && !option.contains(char::is_whitespace) => {
                let name = option.split('=').next().unwrap_or_default();
                Err(Error::new(Code::InvalidArgument, format!("there is no option {name}")).help("see --help"))
            }
            (Some(sql), ..) | (_, Some(sql), _) => Ok(sql),
            (.., Some(path)) => read_file(&path),
            _ if std::io::stdin().is_terminal() => Err(Error::new(Code::InvalidArgument, "SQL is required")
                .help("give it as an argument, with -f FILE, or on standard input")),
            _ => decode("standard input", Ok(std::io::stdin())),
        }
    }
}

/// A connection, SQL and its parameters.
#[derive(clap::Args)]
pub(crate) struct Statement {
    /// A configured name, a URL or a SQLite file
    #[arg(value_name = "CONN")]
    connection: String,
    #[command(flatten)]
    source: SqlSource,
    /// Values for the placeholders, as a JSON array
    #[arg(long, value_name = "JSON")]
    params: Option<String>,
}

impl Statement {
    pub(crate) fn request(self) -> Result<Request> {
        let params = self.params.as_deref().map_or(Ok(Vec::new()), params_from_json)?;
        Ok(Request::new(self.source.read()?).on(self.connection).params(params))
    }
}

pub(crate) fn read_file(path: &Path) -> Result<String> {
    decode(&path.display().to_string(), std::fs::File::open(path))
}

/// UTF-8, or what a byte-order mark says.
fn decode(name: &str, source: std::io::Result<impl Read>) -> Result<String> {
    // UTF-16 takes two bytes for most of what UTF-8 has in one.
    let most = 2 * MAX_SQL_BYTES + 2;
    let mut bytes = Vec::new();
    source.and_then(|source| source.take(most as u64 + 1).read_to_end(&mut bytes)).map_err(|cause| {
        Error::new(Code::InvalidArgument, format!("can't read {name}: {cause}")).help("check the path")
    })?;
    if bytes.len() > most {
        return Err(Error::new(Code::TooLarge, format!("{name} holds over 8 MiB of SQL")).help("split it into parts"));
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let error = Error::new(Code::InvalidArgument, format!("{name} is not valid {}", encoding.name()));
        return Err(error.help("save it as UTF-8").at(&text, text.find('\u{fffd}').unwrap_or(0)));
    }
    Ok(text.into_owned())
}
