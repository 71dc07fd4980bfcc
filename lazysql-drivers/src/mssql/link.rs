//! One request and its whole answer.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use futures_util::TryStreamExt;
use lazysql_core::driver::{Cancel, RowSink};
use lazysql_core::{Result, Value};
use tiberius::error::Error as Cause;
use tiberius::{Client, Config, QueryStream};
use tracing::Dispatch;
use tracing::instrument::WithSubscriber;

use super::params::Request;
use super::results::{Delivery, Tables};
use super::wire::Wire;
use super::{errors, messages};

/// The rest of a short answer arrives sooner than a cancellation would.
const GRACE: Duration = Duration::from_millis(2);
/// How long the rest of a cancelled answer may take, before a new connection is the cheaper way.
const DRAIN: Duration = Duration::from_millis(750);

/// Ends the open transaction, if there is one.
pub(super) const ROLL_BACK_ANY: &str = "BEGIN TRANSACTION; ROLLBACK TRANSACTION";

pub(super) struct Link {
    client: Client<Wire>,
    pub wire: Wire,
    log: Dispatch,
    messages: Receiver<String>,
    /// Whether the last answer was read to its end.
    pub is_in_step: bool,
    /// Whether a read has left an isolation level of its own.
    pub is_altered: bool,
}

impl Link {
    pub async fn log_in(config: Config, wire: Wire) -> Result<Self, Cause> {
        let (log, messages) = messages::listen();
        let client = Client::connect(config, wire.clone()).with_subscriber(log.clone()).await?;
        messages.try_iter().for_each(drop);
        Ok(Self { client, wire, log, messages, is_in_step: true, is_altered: false })
    }

    /// Runs a request, and counts the rows of its last result set. Once the sink has had enough of the set numbered
    /// `last`, the server is told to stop.
    pub async fn run(&mut self, request: Request<'_>, last: Option<usize>, sink: &mut dyn RowSink) -> Result<u64> {
        if !std::mem::take(&mut self.is_in_step) {
            return Err(errors::lost("an earlier answer was cut short"));
        }
        let (client, wire, source) = (&mut self.client, &self.wire, request.source);
        let mut delivery = Delivery::new(sink);
        let exchange = async {
            let mut answer = request.send(client).await?;
            while let Some(item) = answer.try_next().await? {
                delivery.pass(item);
                if delivery.has_had_enough_of(last) {
                    return Ok(abandon(answer, wire).await);
                }
            }
            Ok(true)
        };
        let ended: Result<bool, Cause> = exchange.with_subscriber(self.log.clone()).await;
        self.is_in_step = ended.as_ref().map_or_else(errors::is_survivable, |is_in_step| *is_in_step);
        if !self.is_in_step {
            self.wire.close();
        }
        let delivered = ended.map_err(|cause| errors::running(source, &cause)).and_then(|_| delivery.finish());
        self.messages.try_iter().for_each(|message| sink.notice(&message));
        delivered
    }

    /// The result sets of the driver's own SQL, with a text for each parameter.
    pub async fn tables(&mut self, sql: &str, params: &[&str]) -> Result<Vec<Vec<Vec<Value<'static>>>>> {
        let mut tables = Tables::default();
        self.run(Request::own(sql, params), None, &mut tables).await?;
        Ok(tables.0)
    }

    /// The first row that the driver's own SQL gives, or no cells.
    pub async fn row(&mut self, sql: &str) -> Result<Vec<Value<'static>>> {
        Ok(self.tables(sql, &[]).await?.into_iter().flatten().next().unwrap_or_default())
    }
}

/// Skips the rest of an answer, and says whether it came to its end.
async fn abandon(mut answer: QueryStream<'_>, wire: &Wire) -> bool {
    let mut skip = std::pin::pin!(async {
        loop {
            match answer.try_next().await {
                Ok(Some(_)) => tokio::task::consume_budget().await,
                Ok(None) => return true,
                // A row past the cap failed, and with it the rest of the batch.
                Err(_) => return false,
            }
        }
    });
    if let Ok(is_in_step) = tokio::time::timeout(GRACE, &mut skip).await {
        return is_in_step;
    }
    wire.cancel().await;
    tokio::time::timeout(DRAIN, skip).await.unwrap_or(false)
}
