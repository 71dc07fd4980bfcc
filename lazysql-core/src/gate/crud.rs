//! Submits the everyday statements of [`crate::crud`].

use std::time::Instant;

use super::{Gate, OnWrite, Request};
use crate::crud::Operation;
use crate::policy;
use crate::response::Response;

impl Gate {
    /// Builds the SQL for `operation` on `table`, and submits it as `request` says. The request's own SQL is replaced.
    pub async fn submit_operation(&self, table: &str, operation: &Operation, mut request: Request) -> Response {
        let (_running, began) = (self.0.tasks.token(), Instant::now());
        let connection = match self.connection(request.connection.as_deref()) {
            Ok(connection) => connection,
            Err(error) => return self.answer_call(&request, None, began, error.into()).await,
        };
        let built = async {
            if operation.is_write() && connection.read_only {
                return Err(policy::read_only(&connection, "it changes data"));
            }
            let table = self.lookup(&connection, &request.caller.cancel)?.table(table).await?;
            operation.to_sql(self.0.registry.driver(&connection.target)?.dialect(), &table)
        };
        (request.sql, request.params) = match built.await {
            Ok(built) => built,
            Err(error) => return self.answer_call(&request, Some(&connection), began, error.into()).await,
        };
        request.max_rows = match operation {
            Operation::Head(rows) => Some(*rows),
            Operation::Insert(rows) => Some(rows.len() as u64),
            _ => None,
        };
        self.submit(if operation.is_write() { request } else { request.on_write(OnWrite::Refuse) }).await
    }
}
