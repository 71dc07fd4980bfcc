//! The map, descriptions, search, suggestions and plans, the same on every engine.

mod advice;
mod objects;
#[cfg(feature = "mysql")]
mod on_mysql;
#[cfg(feature = "postgres")]
mod on_postgres;
#[cfg(feature = "sqlite")]
mod on_sqlite;
mod plans;

use lazysql::catalog::Object;
use lazysql::schema::{Layout, ObjectsRequest};

use crate::harness::{Client, Db, Engine};

/// An engine with a small shop: `customer`, `Order`, `line`, the view `buyers`, and a table with a hostile name.
pub trait Shop: Engine {
    const SHOP: &str;
    /// `Order` as this engine quotes it.
    const ORDER: &str;
    /// Updates the statistics of the table `big`.
    const ANALYZE_BIG: &str;
    /// A call that is refused in every mode.
    const FORBIDDEN_CALL: &str;
}

async fn shop<E: Shop>(db: &Db<E>) {
    db.direct(E::SHOP).await;
}

fn ask(set: impl FnOnce(&mut ObjectsRequest)) -> ObjectsRequest {
    let mut request = ObjectsRequest::default();
    set(&mut request);
    request
}

fn named(name: &str) -> ObjectsRequest {
    ask(|request| request.name = Some(name.to_owned()))
}

impl Client {
    /// The text of an answer that must succeed.
    async fn objects(&self, request: ObjectsRequest) -> String {
        let response = self.gate.objects(request).await;
        assert!(!response.status.is_error(), "{}", response.text);
        response.text
    }

    async fn data(&self, mut request: ObjectsRequest) -> Vec<Object> {
        request.layout = Layout::Data;
        let mut answer: serde_json::Value = serde_json::from_str(&self.objects(request).await).unwrap();
        serde_json::from_value(answer["objects"].take()).unwrap()
    }

    async fn object(&self, name: &str) -> Object {
        self.data(named(name)).await.remove(0)
    }
}

#[track_caller]
fn contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

macro_rules! schema_suite {
    ($engine:ty) => {
        $crate::schema::schema_suite! { $engine, objects:
            the_map_has_columns_keys_and_targets,
            a_description_is_typed_data_with_keys_in_both_directions,
            any_spelling_of_a_name_finds_it,
            a_missing_table_is_an_error_with_the_nearest_names,
            odd_names_and_comments_forge_no_lines,
            a_search_finds_a_column_by_its_comment,
            a_search_shows_a_table_as_the_map_does,
            an_outside_change_shows_at_the_next_call,
            a_large_schema_steps_down_to_names_and_pages,
            a_wide_table_comes_in_pages,
            listed_tables_are_counted,
        }
        $crate::schema::schema_suite! { $engine, advice:
            an_unknown_column_has_its_position_and_nearest_names,
            an_unknown_table_has_its_position_and_nearest_names,
            a_failed_write_gets_the_same_advice,
            terse_errors_leave_the_details_in_the_log,
        }
        $crate::schema::schema_suite! { $engine, plans:
            a_full_scan_of_a_large_table_is_pointed_out,
            explaining_a_write_never_runs_it,
            an_error_while_explaining_points_at_the_authors_text,
        }
    };
    ($engine:ty, $module:ident: $($check:ident,)*) => {$(
        #[tokio::test]
        async fn $check() {
            $crate::schema::$module::$check(&$crate::harness::Db::<$engine>::new().await).await;
        }
    )*};
}

pub(crate) use schema_suite;
