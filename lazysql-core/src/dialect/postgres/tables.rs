//! PostgreSQL's words. The `.txt` files come from its catalog; what the catalog can't say is here.

use crate::classify::{Hazard, Secret, Tables, grounds};

/// Languages whose code isn't confined to the database.
pub(super) const UNTRUSTED_LANGUAGES: &[&str] =
    &["c", "internal", "plperlu", "plpythonu", "plpython2u", "plpython3u", "pltclu", "plsh", "plr", "plluau", "plphpu"];

/// The keywords that aren't reserved, yet can be followed by an expression.
pub(super) const LEADERS: &[&str] = &[
    "by", "zone", "escape", "like", "ilike", "similar", "join", "rows", "range", "groups", "first", "next", "passing",
    "ref", "content", "document",
];

/// Volatile only because their answer changes. `set_config` is judged by its arguments.
const VOLATILE_READS: &str = "
    array_sample array_shuffle clock_timestamp timeofday random random_normal gen_random_uuid uuidv4 uuidv7 current_query
    currval lastval pg_sequence_last_value pg_get_sequence_data pg_sleep pg_sleep_for pg_sleep_until set_config
    system bernoulli amvalidate currtid2 lo_get pg_stat_clear_snapshot
    pg_database_size pg_indexes_size pg_relation_size pg_table_size pg_tablespace_size pg_total_relation_size
    pg_partition_ancestors pg_partition_tree pg_collation_actual_version pg_database_collation_actual_version
    pg_blocking_pids pg_safe_snapshot_blocking_pids pg_isolation_test_session_is_blocked pg_lock_status pg_prepared_xact
    pg_control_checkpoint pg_control_init pg_control_recovery pg_control_system pg_current_logfile pg_jit_available
    pg_current_wal_flush_lsn pg_current_wal_insert_lsn pg_current_wal_lsn pg_is_in_recovery pg_is_wal_replay_paused
    pg_last_wal_receive_lsn pg_last_wal_replay_lsn pg_last_xact_replay_timestamp pg_get_wal_replay_pause_state
    pg_get_wal_resource_managers pg_get_wal_summarizer_state pg_available_wal_summaries pg_wal_summary_contents
    pg_last_committed_xact pg_xact_commit_timestamp pg_xact_commit_timestamp_origin pg_xact_status txid_status
    pg_get_aios pg_get_backend_memory_contexts pg_get_loaded_modules pg_get_multixact_members pg_get_wait_events
    pg_get_shmem_allocations pg_get_shmem_allocations_numa pg_notification_queue_usage
    pg_hba_file_rules pg_ident_file_mappings pg_show_all_file_settings pg_show_replication_origin_status
    pg_replication_origin_progress pg_replication_origin_session_is_setup pg_replication_origin_session_progress
    pg_stat_get_backend_io pg_stat_get_backend_wal pg_stat_get_io pg_stat_get_recovery_prefetch pg_stat_have_stats
    pg_stat_get_xact_blocks_fetched pg_stat_get_xact_blocks_hit pg_stat_get_xact_function_calls
    pg_stat_get_xact_function_self_time pg_stat_get_xact_function_total_time pg_stat_get_xact_numscans
    pg_stat_get_xact_tuples_deleted pg_stat_get_xact_tuples_fetched pg_stat_get_xact_tuples_hot_updated
    pg_stat_get_xact_tuples_inserted pg_stat_get_xact_tuples_newpage_updated pg_stat_get_xact_tuples_returned
    pg_stat_get_xact_tuples_updated";

const HAZARDS: &[Hazard] = &[
    Hazard {
        ground: &grounds::FILES,
        functions: "pg_read_file* pg_read_binary_file* pg_stat_file pg_ls_* lo_import lo_export pg_file_write
            pg_file_rename pg_file_unlink pg_file_sync pg_file_read pg_file_length pg_logdir_ls",
        starts: &["create tablespace"],
        phrases: &[],
    },
    Hazard {
        ground: &grounds::PROGRAM,
        functions: "",
        starts: &["load '", "create [or] [replace] [trusted] [procedural] language"],
        phrases: &[],
    },
    Hazard {
        ground: &grounds::REMOTE,
        functions: "dblink dblink_* http_get http_post http_put http_patch http_delete http_head",
        starts: &[
            "create|alter server|subscription",
            "create|alter foreign table|data",
            "create|alter user mapping for|if",
            "import foreign schema",
        ],
        phrases: &[],
    },
    Hazard { ground: &grounds::SERVER_SETTING, functions: "", starts: &["alter system"], phrases: &[] },
    Hazard { ground: &grounds::SESSION_SETTING, functions: "", starts: &["discard"], phrases: &[] },

    Hazard { ground: &grounds::ROLLBACK, functions: "", starts: &["rollback|abort"], phrases: &[] },
    Hazard { ground: &grounds::TRANSACTION, functions: "", starts: &["prepare transaction '"], phrases: &[] },
    Hazard { ground: &grounds::SEQUENCE, functions: "nextval setval", starts: &[], phrases: &[] },
    Hazard { ground: &grounds::LOCK, functions: "pg_advisory_* pg_try_advisory_*", starts: &[], phrases: &[] },
    Hazard {
        ground: &grounds::RUNS_CODE,
        functions: "query_to_xml* cursor_to_xml* schema_to_xml schema_to_xml_and_xmlschema database_to_xml
            database_to_xml_and_xmlschema ts_stat ts_rewrite crosstab crosstab2 crosstab3 crosstab4 connectby xpath_table",
        starts: &[],
        phrases: &[],
    },
    // The catalog calls these stable, but they use up a transaction id.
    Hazard { ground: &grounds::SIDE_EFFECT, functions: "txid_current pg_current_xact_id", starts: &[], phrases: &[] },
];

pub(super) static TABLES: Tables = Tables {
    // PL/pgSQL has a few more that an expression can follow.
    keywords: concat!(include_str!("keywords.txt"), "perform elsif elseif while assert reverse query"),
    reserved: include_str!("reserved.txt"),
    closers: "end null true false ordinality tablesample",
    pairs: &[
        ("order", "by"),
        ("group", "by"),
        ("partition", "by"),
        ("grouping", "sets"),
        ("time", "zone"),
        ("fetch", "first"),
        ("fetch", "next"),
        ("character", "varying"),
        ("char", "varying"),
        ("bit", "varying"),
        ("not", "materialized"),
        ("not", "ilike"),
        ("on", "conflict"),
        ("update", "set"),
        ("then", "insert"),
        ("to", "second"),
        ("interval", "second"),
    ],
    verbs: "select insert update delete merge with values table create alter drop truncate explain show set reset begin
        start commit end rollback abort savepoint release prepare execute deallocate declare fetch move close copy call
        do grant revoke comment security lock listen unlisten notify load vacuum analyze analyse cluster reindex refresh
        reassign checkpoint discard import repack wait",
    harmless: &[
        include_str!("functions.txt"),
        include_str!("types.txt"),
        include_str!("constructs.txt"),
        VOLATILE_READS,
    ],
    volatile: include_str!("volatile.txt"),
    extensions: "pg_stat_statements pg_stat_statements_info pg_buffercache_pages pg_buffercache_summary
        pg_buffercache_usage_counts pg_buffercache_numa_pages pgstattuple pgstattuple_approx pgstatindex pgstatginindex
        pgstathashindex pg_relpages pg_freespace pg_visibility pg_visibility_map pg_visibility_map_summary
        uuid_generate_v1 uuid_generate_v1mc uuid_generate_v4 gen_random_uuid gen_random_bytes gen_salt pgp_sym_encrypt
        pgp_sym_encrypt_bytea pgp_pub_encrypt pgp_pub_encrypt_bytea normal_rand",
    system_schemas: &["pg_catalog", "information_schema"],
    quoted_built_ins: true,
    attribute_calls: true,
    lossy_bodies: false,
    relation_readers: "table_to_xml table_to_xml_and_xmlschema",
    dynamic: &["execute"],
    watched: "set_config pg_settings",
    hazards: HAZARDS,
    secrets: &[
        Secret { schema: None, table: "pg_authid", columns: &["rolpassword"] },
        Secret { schema: None, table: "pg_shadow", columns: &["passwd"] },
        Secret { schema: None, table: "pg_user_mapping", columns: &["umoptions"] },
        Secret { schema: None, table: "pg_user_mappings", columns: &["umoptions"] },
        Secret { schema: None, table: "_pg_user_mappings", columns: &["umoptions"] },
        Secret { schema: None, table: "user_mapping_options", columns: &["option_value"] },
        Secret { schema: None, table: "pg_subscription", columns: &["subconninfo"] },
    ],
    standalone: &[
        "vacuum",
        "create|drop [unique] index concurrently",
        "create|drop database|tablespace|subscription",
        "reindex … concurrently|schema|database|system",
        "reindex ( concurrently",
        "alter table … concurrently",
        "alter database … set tablespace",
    ],
};
