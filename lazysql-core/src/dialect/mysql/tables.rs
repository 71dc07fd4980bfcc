//! The words of MySQL and MariaDB. The `.txt` files come from their catalogs; what those can't say is here.

use crate::classify::{Hazard, Secret, Tables, grounds};

/// Storage engines whose tables live elsewhere.
pub(super) const REMOTE_ENGINES: &[&str] = &["federated", "federatedx", "connect", "spider", "sphinx", "s3"];

/// Words that suffice to refuse a statement whose executable comments make its reading uncertain.
pub(super) const FILE_WORDS: &[&str] = &["load_file", "outfile", "dumpfile", "infile", "soname"];

/// The writes that don't commit the transaction around them.
pub(super) const TRANSACTIONAL: &[&str] = &[
    "insert|update|delete|replace|call|do|prepare|execute|deallocate|handler|signal|resignal|get",
    "create|drop [or] [replace] temporary|prepare",
];

const HAZARDS: &[Hazard] = &[
    Hazard {
        ground: &grounds::FILES,
        functions: "load_file innodb_redo_log_archive_*",
        starts: &["import table", "clone"],
        phrases: &[
            "into outfile|dumpfile",
            "load data|xml [low_priority] [concurrent] [local] infile|from",
            "data|index directory [=] '",
            "add|drop datafile|undofile|redofile '",
        ],
    },
    Hazard {
        ground: &grounds::PROGRAM,
        functions: "sys_exec sys_eval sys_get sys_set sys_bineval",
        starts: &["install|uninstall", "create [or] [replace] [aggregate] function … soname '"],
        phrases: &[],
    },
    Hazard {
        ground: &grounds::REMOTE,
        functions: "spider_direct_sql spider_bg_direct_sql spider_copy_tables asynchronous_connection_failover_*",
        starts: &[
            "create|alter [or] [replace] server",
            "change master|replication",
            "start [all] slave|slaves|replica|replicas|group_replication",
        ],
        phrases: &[],
    },
    Hazard {
        ground: &grounds::SERVER_SETTING,
        functions: "",
        starts: &["shutdown|restart", "reset persist", "alter instance", "binlog '"],
        phrases: &[],
    },
    Hazard { ground: &grounds::USE, functions: "", starts: &["use"], phrases: &[] },
    Hazard { ground: &grounds::ROLLBACK, functions: "", starts: &["rollback"], phrases: &[] },
    Hazard { ground: &grounds::TRANSACTION, functions: "", starts: &["xa"], phrases: &[] },
    Hazard { ground: &grounds::SEQUENCE, functions: "nextval setval", starts: &[], phrases: &["next value for"] },
    Hazard {
        ground: &grounds::LOCK,
        functions: "get_lock release_lock release_all_locks",
        starts: &[],
        phrases: &["lock in share mode"],
    },
    Hazard { ground: &grounds::PASSWORDS, functions: "", starts: &["show create user|server"], phrases: &[] },
    Hazard { ground: &grounds::NOT_A_READ, functions: "", starts: &[], phrases: &["procedure analyse ("] },
];

const fn secret(table: &'static str, columns: &'static [&'static str]) -> Secret {
    Secret { schema: Some("mysql"), table, columns }
}

pub(super) static TABLES: Tables = Tables {
    keywords: include_str!("keywords.txt"),
    reserved: include_str!("reserved.txt"),
    closers: "null true false",
    pairs: &[("member", "of")],
    verbs: "select insert update delete replace with values table create alter drop rename truncate explain describe desc
        show set use begin start stop commit rollback savepoint release xa lock unlock prepare execute deallocate call do
        handler load import grant revoke analyze check checksum optimize repair flush reset purge kill help install
        uninstall change clone cache binlog backup shutdown restart signal resignal get if case loop while repeat for end",
    harmless: &[include_str!("functions.txt"), include_str!("sys.txt")],
    system_schemas: &["sys"],
    lossy_bodies: true,
    dynamic: &["execute", "prepare"],
    watched: "last_insert_id engine",
    hazards: HAZARDS,
    secrets: &[
        secret("user", &["authentication_string", "password"]),
        secret("global_priv", &["priv"]),
        secret("password_history", &["password"]),
        secret("servers", &["password", "options"]),
        secret("slave_master_info", &["user_password"]),
    ],
    ..Tables::EMPTY
};
