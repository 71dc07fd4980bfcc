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
            let table = self.reading(&connection, &request.caller.cancel, Find(table)).await?;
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

struct Find<'a>(&'a str);

impl super::read::Job for Find<'_> {
    type Output = crate::catalog::Object;

    async fn run(&mut self, lease: &mut super::pool::Lease) -> crate::Result<Self::Output> {
        let query = crate::catalog::CatalogQuery::Relation(crate::catalog::Name::new(None, self.0));
        let found = lease.session()?.catalog(query).await?.objects.pop();
        found.ok_or_else(|| crate::Error::new(crate::Code::UnknownTable, format!("there is no table `{}`", self.0)))
    }
}
