//! TLS for every server driver: libpq's modes, on rustls.

mod verifier;
#[cfg(any(feature = "postgres", feature = "mysql"))]
mod wishes;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use lazysql_core::driver::{Address, Form, Target};
use lazysql_core::{Code, Error, Result};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{CertificateError, ClientConfig, RootCertStore};
use verifier::Verifier;
#[cfg(any(feature = "postgres", feature = "mysql"))]
pub(crate) use wishes::{Wishes, flag};

/// The URL options that this module reads.
#[cfg(any(feature = "postgres", feature = "mysql"))]
pub(crate) const OPTIONS: [&str; 4] = ["sslmode", "sslrootcert", "sslcert", "sslkey"];

/// How much a connection demands, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    /// Never encrypt.
    Disable,
    /// Encrypt only if the server refuses a plain login.
    Allow,
    /// Encrypt if the server can.
    Prefer,
    /// Encrypt, and take any certificate.
    Require,
    /// Encrypt, and check who signed the certificate.
    VerifyCa,
    /// Encrypt, and check who signed the certificate and that it names the host.
    VerifyFull,
}

/// Each mode with libpq's name for it, and then other clients' names.
const MODES: [(Mode, &[&str]); 6] = [
    (Mode::Disable, &["disable", "disabled", "false"]),
    (Mode::Allow, &["allow"]),
    (Mode::Prefer, &["prefer", "preferred"]),
    (Mode::Require, &["require", "required", "no-verify", "trust"]),
    (Mode::VerifyCa, &["verify-ca"]),
    (Mode::VerifyFull, &["verify-full", "verify-identity", "true"]),
];

fn mode_named(name: &str) -> Result<Mode> {
    let name = name.to_ascii_lowercase().replace('_', "-");
    let found = MODES.iter().find(|(_, names)| names.contains(&name.as_str()));
    found.map(|(mode, _)| *mode).ok_or_else(|| {
        Error::new(Code::InvalidUrl, "the URL's `sslmode` isn't a known mode")
            .help(format!("use one of {}", MODES.map(|(_, names)| names[0]).join(", ")))
    })
}

fn name_of(mode: Mode) -> &'static str {
    MODES[mode as usize].1[0]
}

/// Adds the fields for encryption to a server's form.
pub(crate) fn with_fields(form: Form) -> Form {
    const MODES: &[&str] = &["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
    form.option("sslmode", "TLS", "verified, unless it is this machine", MODES).option(
        "sslrootcert",
        "Trusted certificates",
        "the system's, or a PEM file",
        &[],
    )
}

/// Checks a URL's TLS options, and expands `~` in their paths. The registry makes those absolute.
pub(crate) fn normalize(options: &mut BTreeMap<String, String>) -> Result<()> {
    if options.contains_key("sslcert") != options.contains_key("sslkey") {
        return Err(Error::new(Code::InvalidUrl, "the URL has only one of `sslcert` and `sslkey`").help(
            "give both, which may be one file; if `sslcert` is the server's CA, as in Prisma, call it `sslrootcert`",
        ));
    }
    for (name, value) in options {
        match (name.as_str(), value.as_str()) {
            ("sslmode", _) => *value = name_of(mode_named(value)?).to_owned(),
            ("sslrootcert", "system") => {}
            ("sslrootcert" | "sslcert" | "sslkey", path) => *value = from_home(path),
            _ => {}
        }
    }
    Ok(())
}

/// A path, with a leading `~` expanded.
pub(crate) fn from_home(path: &str) -> String {
    let home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    home.unwrap_or_else(|| path.into()).display().to_string()
}

/// The TLS settings of one target. Making them reads no file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tls<'a> {
    /// The mode in force: the URL's, or else `VerifyFull` for another machine and `Allow` for this one.
    pub mode: Mode,
    /// The file of trusted certificates. Without one, the system's are trusted.
    pub root_file: Option<&'a Path>,
    /// The files of the client's certificate and key.
    pub identity: Option<(&'a Path, &'a Path)>,
}

impl<'a> Tls<'a> {
    /// The settings that a target's options ask for.
    pub fn of(target: &'a Target) -> Result<Self> {
        let path = |name| target.options.get(name).map(Path::new);
        let (roots, identity) = (path("sslrootcert"), path("sslcert").zip(path("sslkey")));
        let root_file = roots.filter(|path| *path != Path::new("system"));
        let mode = match target.options.get("sslmode").map(|name| mode_named(name)).transpose()? {
            _ if !matches!(target.address, Address::Tcp { .. }) => Mode::Disable,
            // As in libpq, naming the roots asks for them to be used.
            Some(Mode::Require) if root_file.is_some() => Mode::VerifyCa,
            Some(Mode::Require) if roots.is_some() => Mode::VerifyFull,
            Some(mode) => mode,
            None if roots.is_some() || !target.address.is_local() => Mode::VerifyFull,
            None if identity.is_some() => Mode::Require,
            None => Mode::Allow,
        };
        Ok(Self { mode, root_file, identity })
    }

    /// The trusted certificates. Loading the system's takes milliseconds, so call it only to verify.
    pub fn roots(&self) -> Result<Vec<CertificateDer<'static>>> {
        match self.root_file {
            Some(path) => certificates("sslrootcert", path),
            None => Ok(rustls_native_certs::load_native_certs().certs),
        }
    }

    /// A rustls configuration that checks what the mode asks for.
    pub fn client_config(&self) -> Result<ClientConfig> {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let trusted = if self.mode >= Mode::VerifyCa { self.roots()? } else { Vec::new() };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let verifier =
            Verifier { mode: self.mode, roots, trusted, algorithms: provider.signature_verification_algorithms };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|cause| Error::new(Code::ConnectionFailed, format!("TLS can't be set up: {cause}")))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let Some((certificate, key_file)) = self.identity else { return Ok(builder.with_no_client_auth()) };
        let key = PrivateKeyDer::from_pem_slice(&pem("sslkey", key_file)?)
            .map_err(|_| unusable("sslkey", key_file, "it holds no unencrypted private key"))?;
        builder
            .with_client_auth_cert(certificates("sslcert", certificate)?, key)
            .map_err(|cause| unusable("sslkey", key_file, cause))
    }

    /// The next step when the server offers no TLS and the mode demands it.
    pub fn help_without_tls(&self) -> &'static str {
        "turn on TLS at the server, or set `sslmode=disable` in the URL to send everything unencrypted"
    }

    /// The next step after a failed handshake.
    pub fn help(&self, cause: &rustls::Error) -> &'static str {
        use CertificateError::*;
        match cause {
            rustls::Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => {
                "use a host name that the certificate lists, or set `sslmode=verify-ca` in the URL to skip that check"
            }
            rustls::Error::InvalidCertificate(Expired | ExpiredContext { .. }) => "renew the server's certificate",
            rustls::Error::InvalidCertificate(_) if self.mode < Mode::VerifyCa => {
                "give the server a well-formed X.509 version 3 certificate"
            }
            rustls::Error::InvalidCertificate(Other(flaw)) if flaw.to_string() == "UnsupportedCertVersion" => {
                "only an X.509 version 3 certificate can be checked: issue the server one, or set `sslmode=require` \
                 without `sslrootcert` to encrypt without checking who answers"
            }
            rustls::Error::InvalidCertificate(Other(flaw)) if flaw.to_string() == "CaUsedAsEndEntity" => {
                "the server's certificate calls itself a CA: issue it one with `basicConstraints=CA:FALSE` and give \
                 the issuer as `sslrootcert`, or set `sslmode=require` without `sslrootcert` to encrypt without \
                 checking who answers"
            }
            rustls::Error::InvalidCertificate(_) if self.root_file.is_some() => {
                "point `sslrootcert` at the CA that signed the server's certificate"
            }
            rustls::Error::InvalidCertificate(_) => {
                "add `sslrootcert=FILE` to the URL, with the server's CA certificate, or set `sslmode=require` to \
                 encrypt without checking who answers"
            }
            _ => "check that the server offers TLS 1.2 or later, and whether it wants `sslcert` and `sslkey`",
        }
    }
}

fn pem(option: &str, path: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(path).map_err(|cause| unusable(option, path, cause))?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}

fn certificates(option: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_slice_iter(&pem(option, path)?).collect::<Result<Vec<_>, _>>() {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(unusable(option, path, "it holds no certificate")),
    }
}

fn unusable(option: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::ConnectionFailed, format!("the `{option}` file {} can't be used: {cause}", path.display()))
        .help(format!("point `{option}` at a readable PEM file"))
        .in_tls()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_machine_is_verified_unless_the_url_says_otherwise() {
        for (host, option, mode) in [
            ("db.example.com", None, Mode::VerifyFull),
            ("10.0.0.7", None, Mode::VerifyFull),
            ("db.example.com", Some(("sslmode", "prefer")), Mode::Prefer),
            ("localhost", None, Mode::Allow),
            ("localhost", Some(("sslrootcert", "/ca.pem")), Mode::VerifyFull),
        ] {
            let target = Target {
                options: option.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
                ..Target::new("db", Address::Tcp { host: host.into(), port: 7 })
            };
            assert_eq!(Tls::of(&target).unwrap().mode, mode, "{target}");
        }
    }
}
