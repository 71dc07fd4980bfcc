//! Tells a caller which connections it can use.

use std::time::Instant;

use serde_json::{Value as Json, json};

use super::{Caller, Gate, Request};
use crate::config::Connection;
use crate::driver::Address;
use crate::response::Response;

impl Gate {
    /// The usable connections as a logged answer. No database is touched.
    pub async fn list_connections(&self, caller: Caller) -> Response {
        let began = Instant::now();
        let response = self.connections().map_or_else(Response::from, |connections| {
            let listed = connections.iter().map(describe).collect();
            Response { fields: [("connections".to_owned(), listed)].into_iter().collect(), ..Response::default() }
        });
        self.answer_call(&Request { caller, ..Request::default() }, None, began, response).await
    }
}

fn describe(connection: &Connection) -> Json {
    let database = match &connection.target.address {
        Address::File(path) => path.file_name().map(|name| name.to_string_lossy().into_owned()),
        _ => connection.target.database.clone(),
    };
    json!({"name": connection.name, "engine": connection.target.driver, "database": database, "readOnly": connection.read_only})
}
