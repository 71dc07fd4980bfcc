//! The map, a search, one table and the whole catalog, among many tables that each refer to another.

use crate::database::{Database, REMARK, unvetted_read};
use crate::home::Home;
use crate::interfaces::{Ask, Interfaces};

fn table(n: usize) -> String {
    let fields: String = (0..10).map(|field| format!("field_{n}_{field} varchar(40), ")).collect();
    let key = format!("FOREIGN KEY (parent) REFERENCES part_{} (id)", n / 2);
    format!("CREATE TABLE part_{n} (id integer PRIMARY KEY, parent integer, {fields}{key});")
}

pub async fn run(database: &mut Database) {
    for added in [0..1_000, 1_000..10_000] {
        let count = added.end;
        for tables in added.map(table).collect::<Vec<_>>().chunks(200) {
            database.bare.script(&tables.concat()).await;
        }
        if database.engine == "postgres" {
            database.bare.script("ANALYZE pg_class, pg_attribute, pg_constraint, pg_index, pg_depend, pg_type").await;
        }
        let home = Home::new(&database.url, "");
        let mut all = Interfaces::start(&home);
        let what = |feature| format!("{feature}, {count} tables");
        all.time(&what("map"), "part_1", || Ask::Map).await;
        all.time(&what("search"), "part_777", || Ask::Search("field_777_3")).await;
        all.time(&what("describe"), "parent", || Ask::Describe(format!("part_{}", fastrand::usize(..count)))).await;
        all.time(&what("whole catalog"), "field_777_3", || Ask::Catalog).await;
        all.time(&what("1 row with vetting"), REMARK, || Ask::read(unvetted_read())).await;
    }
}
