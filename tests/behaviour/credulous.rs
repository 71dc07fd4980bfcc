//! A gate on the built-in drivers whose classifier takes any text for one read.

use crate::harness::Client;

pub fn client(url: &str) -> Client {
    Client(lazysql::conformance::credulous::client(url, &lazysql::drivers::registry()))
}
