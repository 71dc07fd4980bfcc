//! One open connection.

use async_trait::async_trait;
use lazysql_core::catalog::{Catalog, CatalogQuery};
use lazysql_core::dialect::{self, Dialect};
use lazysql_core::driver::{
    Access, ApprovedWrite, Cancel, CheckedRead, Login, RowSink, ServerInfo, Session, Target, WriteTx,
};
use lazysql_core::{Code, Error, Result, Value};

use super::link::Link;
use super::write::MsSqlWrite;
use super::{catalog, connect, plan, read, settings};

pub(super) struct MsSqlSession {
    link: Link,
    server: ServerInfo,
    is_encrypted: bool,
}

impl MsSqlSession {
    pub async fn open(target: &Target, access: Access) -> Result<Self> {
        let batch = format!("{} SELECT @@VERSION, IS_SRVROLEMEMBER('sysadmin')", settings::batch(target, access)?);
        let (mut link, is_encrypted) = connect::connect(target, access).await?;
        let row = link.row(&batch).await.map_err(|cause| {
            let message = format!("can't start a session on SQL Server at {}: {}", target.address, cause.message);
            Error::new(Code::ConnectionFailed, message).help("check the connection's settings, and the server's log")
        })?;
        let version = row.first().and_then(Value::as_str).and_then(|version| version.lines().next());
        let version = version.unwrap_or(super::INFO.label).trim().to_owned();
        Ok(Self { link, server: ServerInfo { version, superuser: row.get(1) == Some(&Value::Int(1)) }, is_encrypted })
    }
}

#[async_trait]
impl Session for MsSqlSession {
    fn server(&self) -> &ServerInfo {
        &self.server
    }

    async fn login(&mut self) -> Result<Login> {
        let row = self.link.row("SELECT SUSER_SNAME(), USER_NAME(), DB_NAME(), IS_SRVROLEMEMBER('bulkadmin')").await?;
        let [user, role, database] = [0, 1, 2].map(|at| row.get(at).and_then(Value::as_str).map(str::to_owned));
        let reader = |name: String| format!(include_str!("reader.sql"), database = dialect::MsSql.quote(&name));
        let write_privilege = match self.server.superuser {
            true => Some("it is a sysadmin".to_owned()),
            false => {
                self.link.row(include_str!("may_write.sql")).await?.first().and_then(Value::as_str).map(Into::into)
            }
        };
        Ok(Login {
            write_privilege,
            role: role.filter(|role| Some(role) != user.as_ref()),
            user,
            encrypted: Some(self.is_encrypted),
            file_privilege: (row.get(3) == Some(&Value::Int(1))).then(|| "bulkadmin".to_owned()),
            least_privilege_sql: database.map(reader),
        })
    }

    async fn read(&mut self, read: CheckedRead<'_>, rows: &mut dyn RowSink) -> Result<()> {
        if read.is_for_plan() {
            return plan::run(&mut self.link, read.step(), rows).await;
        }
        read::run(&mut self.link, read.step(), rows).await
    }

    async fn begin(mut self: Box<Self>, write: ApprovedWrite) -> Result<Box<dyn WriteTx>> {
        self.link.row(&format!("SET LOCK_TIMEOUT {}", write.lock_timeout().as_millis())).await?;
        Ok(Box::new(MsSqlWrite::new(self.link)))
    }

    async fn catalog(&mut self, query: CatalogQuery) -> Result<Catalog> {
        catalog::answer(&mut self.link, query).await
    }

    fn canceller(&self) -> Box<dyn Cancel> {
        Box::new(self.link.wire.clone())
    }

    fn is_reusable(&self) -> bool {
        self.link.is_in_step && !self.link.is_altered
    }
}
