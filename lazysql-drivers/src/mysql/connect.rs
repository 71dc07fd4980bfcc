//! Reaches the server and logs in, under the shared TLS modes.

use std::time::Duration;

use lazysql_core::Result;
use lazysql_core::driver::{Address, Secret, Target};
use mysql_async::{ClientIdentity, Conn, DriverError, Error, OptsBuilder, SslOpts};
use rustls::CertificateError::{NotValidForName, NotValidForNameContext};

use super::errors;
use super::url::CLEARTEXT;
use crate::tls::{Mode, Tls};

/// mysql_async forgives a wrong name only if the error's text holds this word. Today's rustls no longer writes it, but
/// it quotes the name that was expected.
const FORGIVEN_NAME: &str = "NotValidForName";

/// The protocol's own limit. Giving it, and any `wait_timeout`, saves the crate a query.
const MAX_PACKET: usize = 1 << 30;

pub(super) async fn connect(target: &Target) -> Result<Conn> {
    let tls = Tls::of(target)?;
    let plain = options(target);
    let failed = |cause: Error| errors::connecting(target, &cause);
    let mut refusal = None;
    if tls.mode <= Mode::Allow {
        match Conn::new(plain.clone()).await {
            Err(cause) if tls.mode == Mode::Allow && may_want_tls(&cause) => refusal = Some(cause),
            outcome => return outcome.map_err(failed),
        }
    }
    let ssl = ssl_options(&tls)?;
    let retry = match Conn::new(plain.clone().ssl_opts(ssl.clone())).await {
        Err(Error::Driver(DriverError::NoClientSslFlagFromServer)) if tls.mode == Mode::Prefer => plain,
        Err(cause) if tls.mode == Mode::VerifyCa && is_wrong_name(&cause) => plain.ssl_opts(
            ssl.with_danger_skip_domain_validation(true).with_danger_tls_hostname_override(Some(FORGIVEN_NAME)),
        ),
        Err(cause @ Error::Server(_)) => return Err(failed(cause)),
        outcome => return outcome.map_err(|cause| failed(refusal.unwrap_or(cause))),
    };
    Conn::new(retry).await.map_err(failed)
}

fn options(target: &Target) -> OptsBuilder {
    let options = OptsBuilder::default()
        .user(target.user.as_deref())
        .pass(target.password.as_ref().map(Secret::expose))
        // The right to use the database may come with the role.
        .db_name(target.database.as_deref().filter(|_| !target.settings.contains_key("role")))
        .enable_cleartext_plugin(target.options.contains_key(CLEARTEXT))
        // Otherwise a tunnel to production can end on this machine's own server.
        .prefer_socket(false)
        .client_found_rows(true)
        .stmt_cache_size(0)
        .max_allowed_packet(Some(MAX_PACKET))
        .wait_timeout(Some(0))
        .tcp_keepalive(Some(Duration::from_secs(60)))
        .connect_attribute("program_name", "lazysql");
    match &target.address {
        Address::Tcp { host, .. } if let Some(entrance) = target.entrance => {
            options.ip_or_hostname(host).resolved_ips(Some(vec![entrance.ip()])).tcp_port(entrance.port())
        }
        Address::Tcp { host, port } => options.ip_or_hostname(host).tcp_port(*port),
        Address::Socket(path) | Address::File(path) => options.socket(Some(path.to_string_lossy())),
    }
}

fn ssl_options(tls: &Tls<'_>) -> Result<SslOpts> {
    let mut ssl = SslOpts::default().with_danger_accept_invalid_certs(tls.mode < Mode::VerifyCa);
    if let Some((certificate, key)) = tls.identity {
        // This names a file that can't be used, which the crate's own error would not.
        tls.client_config()?;
        ssl = ssl.with_client_identity(Some(ClientIdentity::new(certificate.to_owned().into(), key.to_owned().into())));
    }
    if tls.mode >= Mode::VerifyCa {
        // One odd certificate in the system's store would make the crate refuse them all.
        let usable = tls.roots()?.into_iter().filter(|root| rustls::RootCertStore::empty().add(root.clone()).is_ok());
        ssl = ssl.with_root_certs(usable.map(|root| root.to_vec().into()).collect()).with_disable_built_in_roots(true);
    }
    Ok(ssl)
}

/// An account with `REQUIRE SSL` is refused just like a wrong password.
fn may_want_tls(cause: &Error) -> bool {
    matches!(errors::number(cause), Some(errors::ACCESS_DENIED | errors::SECURE_TRANSPORT_REQUIRED))
}

fn is_wrong_name(cause: &Error) -> bool {
    matches!(
        errors::handshake(cause),
        Some(rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }))
    )
}
