//! The built pages, from inside the binary.

use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use axum::{Extension, Router};

use crate::api::Reply;
use crate::guard::{StyleNonce, random_hex};

pub(crate) fn routes() -> Router {
    let file = |kind: &'static str, content: &'static str| get(async move || ([(CONTENT_TYPE, kind)], content));
    Router::new()
        .route("/", get(page))
        .route("/app.js", file("text/javascript; charset=utf-8", include_str!("../dist/app.js")))
        .route("/app.css", file("text/css; charset=utf-8", include_str!("../dist/app.css")))
}

async fn page() -> Reply<impl IntoResponse> {
    let nonce = random_hex()?;
    let html = include_str!("../dist/index.html").replace("STYLE_NONCE", &nonce);
    Ok((Extension(StyleNonce(nonce)), Html(html)))
}
