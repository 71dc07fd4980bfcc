//! A gate whose classifier takes any text for one read, to test what a driver's session stops by itself.

use std::sync::Arc;

use async_trait::async_trait;

use super::Client;
use crate::Result;
use crate::classify::Analysis;
use crate::config::Limits;
use crate::dialect::Dialect;
use crate::driver::{Access, Driver, DriverInfo, Registry, Session, Target};

/// Such a gate on `url`, with the driver that `registry` has for it.
pub fn client(url: &str, registry: &Registry) -> Client {
    let driver = registry.driver(&registry.parse(url).unwrap()).unwrap().clone();
    Client::with(url, Limits::default(), Registry::default().with(Credulous(driver)))
}

struct Credulous(Arc<dyn Driver>);

impl Dialect for Credulous {
    fn name(&self) -> &'static str {
        self.0.dialect().name()
    }

    fn analyze(&self, sql: &str) -> Analysis {
        let mut analysis = self.0.dialect().analyze("SELECT 1");
        (analysis.statements[0].span, analysis.statements[0].is_wrappable) = (0..sql.len(), false);
        analysis
    }

    fn quote(&self, identifier: &str) -> String {
        self.0.dialect().quote(identifier)
    }
}

#[async_trait]
impl Driver for Credulous {
    fn info(&self) -> &DriverInfo {
        self.0.info()
    }

    fn dialect(&self) -> &dyn Dialect {
        self
    }

    fn parse(&self, text: &str) -> Result<Target> {
        self.0.parse(text)
    }

    async fn connect(&self, target: &Target, access: Access) -> Result<Box<dyn Session>> {
        self.0.connect(target, access).await
    }
}
