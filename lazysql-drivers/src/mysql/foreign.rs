//! The options of JDBC, Go, Python, Node and Prisma clients that lazysql doesn't have under that name.

use lazysql_core::Result;

use crate::server_url::{Foreign, Given, Table, invalid};
use crate::tls::flag;

pub(super) const OPTIONS: &Table = &[
    ("charset characterEncoding characterSetResults encoding collation connectionCollation", Foreign::Read(charset)),
    ("sessionVariables", Foreign::Read(session_variables)),
    ("time_zone", Foreign::Read(|given, zone| variable(given, "time_zone", zone))),
    ("localSocket", Foreign::Alias("host")),
    ("serverSslCert", Foreign::Alias("sslrootcert")),
    ("requireSSL", Foreign::Tls(|wishes, value| if flag(value)? { wishes.encrypt(true) } else { Some(()) })),
    ("ssl_disabled", Foreign::Tls(|wishes, value| if flag(value)? { wishes.encrypt(false) } else { Some(()) })),
    ("verifyServerCertificate ssl_verify_cert", Foreign::Tls(|wishes, value| wishes.verify(flag(value)?))),
    ("trustServerCertificate", Foreign::Tls(|wishes, value| wishes.verify(!flag(value)?))),
    (
        "ssl_verify_identity ssl_check_hostname",
        Foreign::Tls(|wishes, value| if flag(value)? { wishes.switch("verify-full") } else { Some(()) }),
    ),
    (
        "enabledTLSProtocols tlsVersions enabledSslProtocolSuites",
        Foreign::Only(
            "TLSv1.2 TLSv1.2,TLSv1.3 TLSv1.3,TLSv1.2 TLSv1,TLSv1.1,TLSv1.2",
            "TLS 1.2 or 1.3 is used; remove it",
        ),
    ),
    (
        "trustCertificateKeyStoreUrl trustCertificateKeyStorePassword clientCertificateKeyStoreUrl \
         clientCertificateKeyStorePassword trustStore trustStorePassword keyStore keyStorePassword sslcapath",
        Foreign::Refused("export the certificates as PEM files, and give `sslrootcert`, `sslcert` and `sslkey`"),
    ),
    ("allowPublicKeyRetrieval", Foreign::Only("true 1", "remove it; with `sslmode=verify-full` no key is fetched")),
    ("serverPubKey serverRSAPublicKeyFile", Foreign::Refused("use `sslmode=verify-full` to know who answers")),
    ("allowNativePasswords", Foreign::Only("true 1", "the account's own plugin is used; remove it")),
    ("init_command initSql", Foreign::Refused("no SQL runs unseen; give each variable as `set.NAME=value`")),
    ("read_default_file read_default_group", Foreign::Refused("option files aren't read; copy what it holds")),
    (
        "connect_timeout timeout readTimeout writeTimeout parseTime loc timezone serverTimezone connectionTimeZone \
         timeTruncate interpolateParams multiStatements multipleStatements allowMultiQueries clientFoundRows \
         useAffectedRows columnsWithAlias maxAllowedPacket checkConnLiveness rejectReadOnly compress useCompression \
         connectionAttributes allowAllFiles allowLoadLocalInfile allowLocalInfile local_infile allowOldPasswords \
         allowFallbackToPlaintext useUnicode autoReconnect autoReconnectForPools failOverReadOnly maxReconnects \
         zeroDateTimeBehavior tinyInt1isBit yearIsDateType useLegacyDatetimeCode useJDBCCompliantTimezoneShift \
         useTimezone rewriteBatchedStatements cachePrepStmts prepStmtCacheSize prepStmtCacheSqlLimit useCursorFetch \
         useServerPrepStmts useLocalSessionState cacheResultSetMetadata cacheServerConfiguration elideSetAutoCommits \
         maintainTimeStats nullCatalogMeansCurrent useInformationSchema createDatabaseIfNotExist permitMysqlScheme \
         profileSQL logger binary_prefix auth_plugin dateStrings supportBigNumbers bigNumberStrings decimalNumbers \
         waitForConnections queueLimit prefer_socket",
        Foreign::Ignored,
    ),
];

/// Applications' URLs often ask for what every session here has anyway.
fn charset(_: &mut Given, name: &str) -> Result<()> {
    if name.to_ascii_lowercase().replace('-', "").starts_with("utf8") {
        return Ok(());
    }
    Err(invalid("the connection's character set isn't utf8mb4, which every session uses")
        .help("remove it; the server converts from each column's own character set"))
}

/// JDBC's `a=1,b='x,y'`.
fn session_variables(given: &mut Given, list: &str) -> Result<()> {
    let mut is_quoted = false;
    let separator = |c| {
        is_quoted ^= c == '\'';
        !is_quoted && matches!(c, ',' | ';')
    };
    for assignment in list.split(separator).filter(|assignment| !assignment.is_empty()) {
        let (name, value) = assignment.split_once('=').unwrap_or((assignment, ""));
        variable(given, name.trim(), value.trim())?;
    }
    Ok(())
}

/// A variable whose value is written in SQL. Only a constant is taken.
pub(super) fn variable(given: &mut Given, name: &str, sql: &str) -> Result<()> {
    let quoted = ['\'', '"'].into_iter().find_map(|quote| sql.strip_prefix(quote)?.strip_suffix(quote));
    let is_word = !sql.is_empty() && sql.chars().all(|c| c.is_alphanumeric() || "_.-+:/".contains(c));
    match quoted.filter(|text| !text.contains(['\'', '"', '\\'])).or(is_word.then_some(sql)) {
        Some(value) => given.set(name.trim_start_matches("@@"), value),
        None => Err(invalid("a variable in the connection has a value that isn't a plain constant")
            .help("give the value itself, as `set.NAME=value`")),
    }
}
