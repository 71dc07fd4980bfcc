//! Keeps out other users, other sites, and names that were pointed at this machine.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use lazysql_core::{Code, Error, Result};
use subtle::ConstantTimeEq;

use crate::api::Failure;

const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; style-src 'self'";

pub(crate) struct Guard {
    pub(crate) port: u16,
    pub(crate) token: String,
}

/// Lets the editor add its own style sheet to one page.
#[derive(Clone)]
pub(crate) struct StyleNonce(pub(crate) String);

pub(crate) fn random_hex() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|cause| Error::new(Code::Storage, format!("no random bytes: {cause}")))?;
    Ok(hex::encode(bytes))
}

impl Guard {
    pub(crate) fn new(port: u16) -> Result<Self> {
        Ok(Self { port, token: random_hex()? })
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port == self.port.to_string()
    }

    fn refusal(&self, request: &Request) -> Option<(StatusCode, &'static str)> {
        let all = |name| request.headers().get_all(name).into_iter().map(|value| value.to_str().unwrap_or_default());
        let is_own_host = request.headers().contains_key(header::HOST)
            && all(header::HOST).chain(request.uri().authority().map(|it| it.as_str())).all(|host| self.is_own(host));
        let is_own_origin =
            all(header::ORIGIN).all(|it| it.strip_prefix("http://").is_some_and(|host| self.is_own(host)));
        if !is_own_host || !is_own_origin {
            return Some((StatusCode::FORBIDDEN, "this request comes from another site"));
        }
        let is_api = request.uri().path().split('/').nth(1) == Some("api");
        let token =
            all(header::AUTHORIZATION).next().and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default();
        let has_token: bool = token.as_bytes().ct_eq(self.token.as_bytes()).into();
        (is_api && !has_token).then_some((StatusCode::UNAUTHORIZED, "this page wasn't opened by this lazysql process"))
    }
}

pub(crate) async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some((status, cause)) => (
            status,
            Failure(
                Error::new(Code::Forbidden, cause)
                    .help("close it; `lazysql ui` opens the console, and `lazysql apply` decides a review"),
            ),
        )
            .into_response(),
        None => next.run(request).await,
    };
    let policy = match response.extensions().get::<StyleNonce>() {
        Some(StyleNonce(nonce)) => HeaderValue::try_from(format!("{POLICY} 'nonce-{nonce}'")).ok(),
        None => None,
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, policy.unwrap_or(HeaderValue::from_static(POLICY)));
    for (name, value) in [
        ("x-frame-options", "DENY"),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "no-referrer"),
        ("cache-control", "no-store"),
        ("cross-origin-resource-policy", "same-origin"),
    ] {
        headers.insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}
