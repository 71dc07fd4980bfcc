//! What other clients' options mean here. One that bears on safety is honoured or refused, never ignored.

use lazysql_core::Result;

use super::given::bare;
use super::{Given, UrlForm};
use crate::tls::Wishes;

/// Options' names, separated by spaces, and their meaning.
pub(crate) type Table = [(&'static str, Foreign)];

#[derive(Clone, Copy)]
pub(crate) enum Foreign {
    /// It tunes that client's pool, cache or type conversions.
    Ignored,
    /// Another name for this option.
    Alias(&'static str),
    /// Its value is this setting's.
    Setting(&'static str),
    /// It asks something of TLS. The function gets its value in lower case.
    Tls(fn(&mut Wishes, &str) -> Option<()>),
    /// With one of these values it asks for nothing. With any other it is refused, with this advice.
    Only(&'static str, &'static str),
    /// It is refused, with this advice.
    Refused(&'static str),
    /// The driver reads it.
    Read(fn(&mut Given, &str) -> Result<()>),
}

const COMMON: &Table = &[
    ("database db", Foreign::Alias("dbname")),
    ("username", Foreign::Alias("user")),
    ("socket socketPath unix_socket unix_sock", Foreign::Alias("host")),
    ("sslca", Foreign::Alias("sslrootcert")),
    ("role", Foreign::Setting("role")),
    ("search_path", Foreign::Setting("search_path")),
    ("ssl tls useSSL", Foreign::Tls(Wishes::switch)),
    ("sslaccept", Foreign::Tls(Wishes::prisma)),
    ("readOnly", Foreign::Only("false 0", "remove it, and give the connection `read_only = true`")),
    (
        "sslidentity",
        Foreign::Refused("convert it to PEM with `openssl pkcs12 -nodes`, and give `sslcert` and `sslkey`"),
    ),
    ("sslpassword", Foreign::Refused("decrypt the key with `openssl pkey`, and give that file as `sslkey`")),
    ("sslcrl sslcrldir sslcrlpath", Foreign::Refused("revocation lists aren't checked; remove it to go without")),
    (
        "socketFactory cloudSqlInstance",
        Foreign::Refused("run the provider's proxy, and give its address or socket as the host"),
    ),
    (
        "connection_limit pool_timeout socket_timeout statement_cache_size max_connection_lifetime serverVersion \
         max_idle_connection_lifetime pool reconnect tcpKeepAlive tcpNoDelay defaultFetchSize loginTimeout",
        Foreign::Ignored,
    ),
];

/// The usual spelling and the meaning of an option. An exact match wins: `time_zone` isn't `timezone`.
pub(super) fn find(form: &UrlForm, key: &str) -> Option<(&'static str, Foreign)> {
    let rows = form.foreign.iter().chain(COMMON);
    let mut all = rows.flat_map(|(names, meaning)| names.split(' ').map(|name| (name, *meaning)));
    let wanted = bare(key);
    all.clone().find(|(name, _)| *name == key).or_else(|| all.find(|(name, _)| bare(name) == wanted))
}
