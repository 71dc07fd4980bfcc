//! A connection's role and variables, and the login that a test suggests.

use lazysql::driver::Access;
use serde_json::json;

use super::{Db, MySql, admin_url};
use crate::harness::{Client, Engine, has, ok, says};

fn as_user(db: &Db) -> String {
    let mut url = url::Url::parse(&db.url).unwrap();
    url.set_username(&db.name).and_then(|()| url.set_password(Some("x"))).unwrap();
    url.into()
}

#[tokio::test]
async fn they_hold_for_reads_and_writes() {
    let db = Db::new().await;
    let (name, role) = (&db.name, format!("{}_r", db.name));
    db.direct(&format!(
        "CREATE USER {name} IDENTIFIED BY 'x'; CREATE ROLE {role}; GRANT ALL ON {name}.* TO {role}; GRANT {role} TO {name}"
    ))
    .await;
    let settings = "set.%40tenant=o'a%5C;--&set.time_zone=%2B09:00&set.div_precision_increment=1&set.sql_mode=";
    let client = Client::new(&format!("{}?role={role}&{settings}", as_user(&db)));
    let read = client.read("SELECT @tenant, @@time_zone, 1 / 3, count(*) FROM items").await;
    let written = client.write("UPDATE items SET name = CONCAT(@tenant, REPEAT(' ', 50), 'cut') WHERE id = 1").await;
    db.direct(&format!("DROP ROLE {role}")).await;
    has(&read, json!({"rows": [[r"o'a\;--", "+09:00", "0.3", 10]]}));
    ok(written);
    assert_eq!(db.direct("SELECT trim(name) FROM items WHERE id = 1").await, [r"o'a\;--"]);

    for (option, name) in [("role=absent", "role"), ("set.absent=1", "absent"), ("set.time_zone=1;DO%201", "time_zone")]
    {
        let refused = Client::new(&format!("{}?{option}", db.url)).read("SELECT 1").await;
        says(&refused, &format!("refused the setting `{name}`"));
    }
}

#[tokio::test]
async fn the_suggested_login_reads_and_cannot_write() {
    let db = Db::new().await;
    let login = async |url: &str| {
        let registry = lazysql::drivers::registry();
        let target = registry.parse(url).unwrap();
        registry.driver(&target).unwrap().connect(&target, Access::Read).await.unwrap().login().await.unwrap()
    };
    let admin = login(&db.url).await;
    assert_eq!((admin.file_privilege.as_deref(), admin.encrypted), (Some("FILE"), Some(false)));
    let sql = admin.least_privilege_sql.unwrap().replace("<a new password, in single quotes>", "'x'");
    db.direct(&sql.replace("lazysql_reader", &db.name)).await;

    let (weak, reader) = (login(&as_user(&db)).await, Client::new(&as_user(&db)));
    assert_eq!(weak.file_privilege, None);
    assert_eq!(reader.rows("SELECT count(*) FROM items").await, json!([[10]]));
    for write in ["DELETE FROM items", "CREATE TABLE mine (a int)", "DROP TABLE items"] {
        says(&reader.write(write).await, "command denied");
    }
    MySql::direct(admin_url().as_str(), &format!("DROP USER {}'", weak.user.unwrap().replace('@', "@'"))).await;
}
