//! The catalog, and the login that a connection test suggests.

use lazysql::catalog::{CatalogQuery, Depth, Name, Object};
use lazysql::driver::{Access, Session};
use serde_json::json;

use super::Db;
use crate::harness::{Client, has, ok};

const SHOP: &str = "CREATE SCHEMA sales\nGO
CREATE TABLE sales.orders (
  id bigint IDENTITY(100,5) CONSTRAINT orders_key PRIMARY KEY,
  item int NOT NULL CONSTRAINT orders_item REFERENCES dbo.items (id) ON DELETE CASCADE,
  price decimal(9,2) NOT NULL DEFAULT 1 CONSTRAINT priced CHECK (price > 0),
  remark nvarchar(30) NULL,
  body varchar(max) NULL,
  placed datetime2(3) NULL)\nGO
CREATE INDEX by_item ON sales.orders (item, price DESC) INCLUDE (remark)\nGO
EXEC sp_addextendedproperty 'MS_Description', 'What was bought', 'SCHEMA', 'sales', 'TABLE', 'orders'\nGO
EXEC sp_addextendedproperty 'MS_Description', 'With tax', 'SCHEMA', 'sales', 'TABLE', 'orders', 'COLUMN', 'price'\nGO
CREATE TRIGGER sales.noted ON sales.orders AFTER DELETE AS BEGIN PRINT 'gone' END";

async fn session(url: &str) -> Box<dyn Session> {
    let registry = lazysql::drivers::registry();
    let target = registry.parse(url).unwrap();
    registry.driver(&target).unwrap().connect(&target, Access::Read).await.unwrap()
}

async fn named(db: &Db, schema: &str, name: &str) -> Object {
    let answer = session(&db.url).await.catalog(CatalogQuery::Named(Name::new(Some(schema), name))).await;
    answer.unwrap().objects.pop().unwrap_or_else(|| panic!("no {name}"))
}

pub async fn a_table_is_described_with_its_keys_and_comments(db: &Db) {
    db.direct(SHOP).await;
    let orders = named(db, "sales", "orders").await;
    let types: Vec<_> = orders.columns.iter().map(|column| &*column.type_name).collect();
    assert_eq!(types, ["bigint", "int", "decimal(9,2)", "nvarchar(30)", "varchar(max)", "datetime2(3)"]);
    assert_eq!(orders.primary_key(), Some(vec!["id"]));
    assert!(orders.checks[0].definition.contains("price") && orders.columns[2].default.is_some(), "{orders:?}");
    let shown = json!(orders);
    has(&shown, json!({"comment": "What was bought", "needsSchema": true}));
    has(&shown["columns"][0], json!({"identity": "always", "nullable": false}));
    has(&shown["columns"][2], json!({"comment": "With tax"}));
    has(&shown["foreignKeys"][0], json!({"columns": ["item"], "targetColumns": ["id"], "onDelete": "cascade"}));
    assert_eq!(named(db, "dbo", "items").await.referenced_by, orders.foreign_keys);
    let parts = json!([{"column": "item"}, {"column": "price", "descending": true}]);
    has(&shown["indexes"][1], json!({"parts": parts, "included": ["remark"]}));
    has(&shown["triggers"][0], json!({"name": "noted", "timing": "after", "events": ["delete"]}));
}

pub async fn a_table_s_definition_makes_the_same_table(db: &Db) {
    db.direct(SHOP).await;
    let definition = named(db, "sales", "orders").await.definition.unwrap();
    assert!(definition.contains("IDENTITY(100,5)"), "{definition}");
    ok(db.write(&format!("DROP TABLE sales.orders\nGO\n{definition}")).await);
    assert_eq!(named(db, "sales", "orders").await.definition.unwrap(), definition);
}

pub async fn routines_views_and_types_are_listed(db: &Db) {
    db.direct(
        "CREATE FUNCTION dbo.twice (@n int) RETURNS bigint AS BEGIN RETURN 2 * @n END\nGO
CREATE PROCEDURE fetch_name @id int, @name varchar(40) OUTPUT AS SELECT @name = name FROM items WHERE id = @id\nGO
CREATE VIEW low AS SELECT id FROM items\nGO
CREATE TYPE code FROM char(3)\nGO
CREATE SEQUENCE tickets AS int START WITH 5",
    )
    .await;
    let listed = session(&db.url).await.catalog(CatalogQuery::Objects { schema: None, depth: Depth::Columns }).await;
    let objects = listed.unwrap().objects;
    let find = |name| json!(objects.iter().find(|object| object.name == name));
    has(&find("low"), json!({"kind": "view"}));
    has(&find("twice"), json!({"kind": "function", "signature": "(@n int) RETURNS bigint"}));
    has(&find("fetch_name"), json!({"kind": "procedure", "signature": "(@id int, @name varchar(40) OUTPUT)"}));
    assert!(named(db, "dbo", "low").await.definition.unwrap().contains("SELECT id FROM items"));
    has(&find("code"), json!({"kind": "type", "signature": "FROM char(3)"}));
    assert!(find("tickets")["signature"].as_str().unwrap().starts_with("AS int START WITH 5"));
}

pub async fn the_suggested_login_reads_and_cannot_write(db: &Db) {
    let mut admin = session(&db.url).await;
    assert!(admin.server().superuser);
    let sql = admin.login().await.unwrap().least_privilege_sql.unwrap();
    db.direct(&sql.replace("lazysql_reader", &db.name).replace("<a new password>", "Reader-12345")).await;
    let mut url = url::Url::parse(&db.url).unwrap();
    url.set_username(&db.name).and(url.set_password(Some("Reader-12345"))).unwrap();
    let reader = Client::new(url.as_str());
    assert_eq!(reader.rows("SELECT count(*) FROM items").await, json!([[10]]));
    has(&reader.write("DELETE FROM items").await, json!({"status": "error"}));
    assert!(!session(url.as_str()).await.server().superuser);
}
