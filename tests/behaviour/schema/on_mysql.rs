//! What only MySQL and MariaDB have.

use lazysql::catalog::Action;
use lazysql::gate::Request;

use super::{Shop, ask, contains, named, shop};
use crate::harness::{Client, Db};
use crate::mysql::MySql;

impl Shop for MySql {
    const SHOP: &str = include_str!("mysql.sql");
    const ORDER: &str = "`Order`";
    const ANALYZE_BIG: &str = "ANALYZE TABLE big";
    const FORBIDDEN_CALL: &str = "load_file('absent')";
}

super::schema_suite!(MySql);

#[tokio::test]
async fn engines_partitions_and_routines_are_described() {
    let db = Db::<MySql>::new().await;
    shop(&db).await;
    let (odd, customer) = (db.object("odd\ntable x: id").await, db.object("customer").await);
    assert_eq!((odd.engine.as_deref(), odd.no_rollback, customer.no_rollback), (Some("MyISAM"), true, false));
    assert_eq!(customer.column("seen").unwrap().on_update.as_ref().unwrap().to_lowercase(), "current_timestamp(3)");
    assert_eq!(db.object("visit").await.partitions, 2);
    let mut request = named("twice");
    request.include_definition = true;
    contains(&db.objects(request).await, &["function twice(n int", "RETURN 2 * n"]);
}

#[tokio::test]
async fn a_login_that_can_only_select_sees_cascades_even_from_other_databases() {
    let (db, other) = (Db::<MySql>::new().await, Db::<MySql>::new().await);
    let (name, user) = (&db.name, format!("{}@'%'", db.name));
    let child =
        format!("CREATE TABLE `a-é` (item int, FOREIGN KEY (item) REFERENCES {name}.items (id) ON DELETE CASCADE)");
    other.direct(&child).await;
    let grants = [name, &other.name].map(|database| format!("GRANT SELECT ON {database}.* TO {user};")).concat();
    db.direct(&format!("CREATE USER {user} IDENTIFIED BY 'reads-9'; {grants}")).await;
    let mut url: url::Url = db.url.parse().unwrap();
    url.set_username(name).and(url.set_password(Some("reads-9"))).unwrap();
    let seen = Client::new(url.as_str()).object("items").await.referenced_by;
    db.direct(&format!("DROP USER {user}")).await;
    assert_eq!(
        (&*seen[0].table.name, seen[0].on_delete, seen[0].on_update),
        ("a-é", Action::Cascade, Action::NoAction)
    );
    assert_eq!(seen, db.object("items").await.referenced_by);
    contains(db.read("SELECT * FROM `a-é`").await["help"].as_str().unwrap(), &[".`a-é`"]);
}

#[tokio::test]
async fn each_form_of_write_is_explained_by_its_select() {
    let db = Db::<MySql>::new().await;
    db.direct("CREATE TABLE other (id int, n int); INSERT INTO other VALUES (1, 1), (2, 2)").await;
    for sql in [
        "UPDATE LOW_PRIORITY items i JOIN other ON other.n = i.id SET i.name = DEFAULT, stock = n",
        "UPDATE items SET stock = (SELECT max(n) FROM other) ORDER BY id LIMIT 2",
        "DELETE IGNORE i FROM items i JOIN other USING (id)",
        "DELETE FROM items USING items JOIN other USING (id) WHERE n > 1",
        "INSERT INTO items (id, stock) SELECT id, n FROM other ON DUPLICATE KEY UPDATE stock = 1",
        "REPLACE items VALUES (1, 'a', (SELECT max(n) FROM other))",
    ] {
        contains(&db.gate.explain(Request::new(sql)).await.text, &["the SELECT that finds", "scan other"]);
    }
    assert_eq!(db.stock().await, 0);
}

#[tokio::test]
async fn among_very_many_tables_a_match_still_has_its_keys() {
    let db = Db::<MySql>::new().await;
    db.direct(&(0..1_001).map(|n| format!("CREATE TABLE part_{n} (id int) ENGINE MEMORY;")).collect::<String>()).await;
    db.direct("CREATE TABLE sale (item int, FOREIGN KEY (item) REFERENCES items (id)) COMMENT 'turnover'").await;
    let found = db.objects(ask(|request| request.filter = Some("turnover".into()))).await;
    contains(&found, &["1003 tables; 1 matching", "item int? >items(id)"]);
    db.direct("CREATE TABLE toll (id int, VATRate int, due int COMMENT 'The Deadline', \u{212a}ilos int)").await;
    for filter in ["vat", "DEADLINES", "kilos"] {
        let found = db.objects(ask(|request| request.filter = Some(filter.into()))).await;
        contains(&found, &["; 1 matching", "id int?, VATRate int?, due int?"]);
    }
    db.direct("DROP TABLE toll").await;
    contains(&db.objects(ask(|_| {})).await, &["1003 tables. Too large for columns", "part_999 sale"]);
}
