//! Checks a server's certificate.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};
use x509_cert::Certificate;
use x509_cert::der::{Decode, Encode};

use super::Mode;

/// Checks as much of the server's certificate as the mode asks for, and always that the server holds its key.
#[derive(Debug)]
pub(super) struct Verifier {
    pub mode: Mode,
    pub roots: RootCertStore,
    pub trusted: Vec<CertificateDer<'static>>,
    pub algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.mode >= Mode::VerifyCa {
            let parsed = ParsedCertificate::try_from(certificate)?;
            match verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &self.roots,
                intermediates,
                now,
                self.algorithms.all,
            ) {
                // A self-signed server certificate usually calls itself a CA, which webpki refuses once it has
                // checked the dates. It is good if it is the very certificate that the user trusts.
                Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                    if self.trusted.iter().any(|trusted| trusted == certificate) => {}
                signed => signed?,
            }
            if self.mode == Mode::VerifyFull {
                verify_server_name(&parsed, host)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms).or_else(|refusal| {
            // webpki reads only version 3, which the certificate that SQL Server makes for itself may not be.
            let Ok(parsed) = Certificate::from_der(certificate) else { return Err(refusal) };
            let key = parsed.tbs_certificate.subject_public_key_info.subject_public_key;
            let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signature.scheme);
            let mut algorithms = schemes.flat_map(|(_, algorithms)| algorithms.iter());
            let is_signed = self.mode < Mode::VerifyCa
                && algorithms.any(|it| it.verify_signature(key.raw_bytes(), message, signature.signature()).is_ok());
            if is_signed { Ok(HandshakeSignatureValid::assertion()) } else { Err(refusal) }
        })
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        // webpki reads only version 3, and older OpenSSL signs version 1 by default. Only the key is needed here.
        let key = Certificate::from_der(certificate)
            .and_then(|parsed| parsed.tbs_certificate.subject_public_key_info.to_der());
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
