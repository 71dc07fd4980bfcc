//! The options of libpq, JDBC, Prisma, pgx and hosted services that lazysql doesn't have under that name.

use lazysql_core::Result;
use lazysql_core::dialect::{self, Dialect};

use crate::server_url::{Foreign, Given, Table, invalid};
use crate::tls::{Wishes, flag};

pub(super) const OPTIONS: &Table = &[
    ("options", Foreign::Read(server_options)),
    ("hostaddr", Foreign::Alias("hostaddr")),
    ("schema", Foreign::Read(|given, name| given.set("search_path", &dialect::Postgres.quote(name)))),
    ("currentSchema", Foreign::Setting("search_path")),
    ("TimeZone", Foreign::Setting("timezone")),
    ("client_encoding charSet encoding", Foreign::Setting("client_encoding")),
    ("statement_timeout", Foreign::Setting("statement_timeout")),
    ("lock_timeout", Foreign::Setting("lock_timeout")),
    ("targetServerType", Foreign::Read(server_type)),
    ("requiressl", Foreign::Tls(|wishes, value| if flag(value)? { wishes.switch("require") } else { Some(()) })),
    ("sslfactory", Foreign::Tls(ssl_factory)),
    ("ssl_min_protocol_version", Foreign::Only("TLSv1 TLSv1.1 TLSv1.2", "TLS 1.2 or 1.3 is used; remove it")),
    ("gssencmode", Foreign::Only("disable allow prefer", "Kerberos isn't supported; use `sslmode` to encrypt")),
    ("sslcertmode", Foreign::Only("allow", "a client certificate is sent if `sslcert` names one; remove it")),
    ("replication", Foreign::Only("false off no 0", "remove it")),
    ("requirepeer", Foreign::Refused("the socket's owner isn't checked; remove it to go without")),
    ("require_auth", Foreign::Refused("use `channel_binding=require`, which demands SCRAM over TLS")),
    (
        "fallback_application_name keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout \
         sslcompression sslsni sslnegotiation ssl_max_protocol_version krbsrvname gsslib gssdelegation \
         load_balance_hosts min_protocol_version max_protocol_version pgbouncer supa uselibpqcompat sslresponsetimeout \
         prepareThreshold preparedStatementCacheQueries preparedStatementCacheSizeMiB preferQueryMode stringtype \
         reWriteBatchedInserts binaryTransfer defaultRowFetchSize assumeMinServerVersion loadBalanceHosts autosave \
         hostRecheckSeconds cancelSignalTimeout logUnclosedConnections logServerErrorDetail loggerLevel loggerFile \
         escapeSyntaxCallMode useUnicode characterEncoding serverTimezone pool_max_conns pool_min_conns \
         pool_max_conn_lifetime pool_max_conn_idle_time pool_health_check_period default_query_exec_mode \
         statement_cache_capacity statement_cache_mode binary_parameters prepared_statement_cache_size \
         prepared_statements prepare",
        Foreign::Ignored,
    ),
];

/// What hosted services put in `options` to pick a database. The server itself never sees these.
const ROUTING: [&str; 4] = ["endpoint=", "project=", "reference=", "--cluster="];

/// Makes settings of `-c name=value` and `--name=value`, so that they are checked, and work behind a pooler.
fn server_options(given: &mut Given, options: &str) -> Result<()> {
    // Whoever wrote `-c+name` meant a space.
    let mut words = words(&options.replace("+-c+", " -c ").replace("-c+", "-c ")).into_iter();
    let mut routing = Vec::new();
    while let Some(word) = words.next() {
        if ROUTING.iter().any(|start| word.starts_with(start)) && !word.contains([' ', '\\']) {
            routing.push(word);
            continue;
        }
        let setting = match word.as_str() {
            "-c" => words.next(),
            _ => word.strip_prefix("-c").or_else(|| word.strip_prefix("--")).map(str::to_owned),
        };
        let (name, value) = setting.as_deref().and_then(|setting| setting.split_once('=')).ok_or_else(|| {
            invalid("the connection's `options` holds something that isn't a setting")
                .help(r"write each as `-c name=value`, with `\` before a space in the value")
        })?;
        given.set(&name.replace('-', "_"), value)?;
    }
    given.put("options", &routing.join(" "))
}

/// Splits at any white space that has no backslash, as the server does.
fn words(options: &str) -> Vec<String> {
    let (mut words, mut word, mut chars) = (Vec::new(), String::new(), options.chars().chain([' ']));
    while let Some(c) = chars.next() {
        match c {
            '\\' => word.extend(chars.next()),
            c if c.is_ascii_whitespace() => words.push(std::mem::take(&mut word)),
            c => word.push(c),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.is_empty()).collect()
}

fn server_type(given: &mut Given, kind: &str) -> Result<()> {
    let kind = match kind {
        "primary" | "master" => "read-write",
        "secondary" | "slave" => "read-only",
        "preferPrimary" | "preferSecondary" | "preferSlave" => "any",
        other => other,
    };
    given.put("target_session_attrs", kind)
}

fn ssl_factory(wishes: &mut Wishes, class: &str) -> Option<()> {
    match class.strip_prefix("org.postgresql.ssl.")? {
        "nonvalidatingfactory" => wishes.verify(false),
        "defaultjavasslfactory" => wishes.verify(true),
        "libpqfactory" | "jdbc4.libpqfactory" => Some(()),
        _ => None,
    }
}

/// Takes `hostaddr` for the host. A target that showed one host and reached another would mislead a reviewer.
pub(super) fn settle_host(given: &mut Given) -> Result<()> {
    let Some(address) = given.take("hostaddr") else { return Ok(()) };
    if given.get("host").is_some_and(|host| host != address) {
        return Err(invalid("the connection has both `host` and `hostaddr`")
            .help("keep one; with an address alone, `sslmode=verify-ca` still checks who signed the certificate"));
    }
    given.default_to("host", &address);
    Ok(())
}
