//! SQLite's words. The `.txt` files come from the bundled library; what it can't say is here.

use crate::classify::{Hazard, Tables, grounds};

const HAZARDS: &[Hazard] = &[
    Hazard {
        ground: &grounds::FILES,
        functions: "readfile writefile fsdir zipfile",
        starts: &[
            "attach|detach",
            "vacuum … into",
            "explain [query] [plan] attach",
            "explain [query] [plan] vacuum … into",
        ],
        phrases: &["using csv|zipfile ("],
    },
    Hazard { ground: &grounds::PROGRAM, functions: "load_extension fts3_tokenizer edit", starts: &[], phrases: &[] },
    Hazard { ground: &grounds::ROLLBACK, functions: "", starts: &["rollback"], phrases: &[] },
    Hazard { ground: &grounds::SIDE_EFFECT, functions: "optimize sqlite_log", starts: &[], phrases: &[] },
];

pub(super) static TABLES: Tables = Tables {
    // A keyword can name a function, but only one that the application has added, and lazysql adds none.
    reserved: include_str!("keywords.txt"),
    verbs: "select insert update delete replace with values create alter drop explain pragma begin commit end rollback
        savepoint release attach detach vacuum analyze reindex",
    harmless: &[include_str!("functions.txt")],
    system_schemas: &["main", "temp"],
    quoted_built_ins: true,
    // These act when they are read as tables, with or without arguments.
    watched: "pragma_optimize pragma_wal_checkpoint pragma_incremental_vacuum pragma_shrink_memory",
    hazards: HAZARDS,
    standalone: &["vacuum"],
    ..Tables::EMPTY
};
