//! Transact-SQL's words. No server was at hand to draw them from.

use crate::classify::{Hazard, Secret, Tables, grounds};

const RESERVED: &str =
    "add all alter and any as asc authorization backup begin between break browse bulk by cascade case
    check checkpoint close clustered coalesce collate column commit compute constraint contains containstable continue
    convert create cross current current_date current_time current_timestamp current_user cursor database dbcc
    deallocate declare default delete deny desc distinct distributed double drop else end errlvl escape except exec
    execute exists exit external fetch file fillfactor for foreign freetext freetexttable from full function goto grant
    group having holdlock identity identity_insert identitycol if in index inner insert intersect into is join key kill
    left like lineno merge national nocheck nonclustered not null nullif of off offsets on open opendatasource
    openquery openrowset openxml option or order outer over percent pivot plan primary print proc procedure public
    raiserror read readtext reconfigure references replication restore restrict return revert revoke right rollback
    rowcount rowguidcol rule save schema select semantickeyphrasetable semanticsimilaritydetailstable
    semanticsimilaritytable session_user set setuser shutdown some statistics system_user table tablesample textsize
    then to top tran transaction trigger truncate try_convert tsequal union unique unpivot update updatetext use user
    values varying view waitfor when where while with writetext";

/// The reserved words that a query may hold.
pub(super) const QUERY_WORDS: &[&str] = &[
    "select",
    "from",
    "where",
    "as",
    "and",
    "or",
    "on",
    "join",
    "by",
    "order",
    "group",
    "all",
    "any",
    "asc",
    "between",
    "browse",
    "case",
    "coalesce",
    "collate",
    "contains",
    "containstable",
    "convert",
    "cross",
    "current",
    "current_date",
    "current_time",
    "current_timestamp",
    "current_user",
    "default",
    "desc",
    "distinct",
    "double",
    "else",
    "end",
    "escape",
    "except",
    "exists",
    "for",
    "freetext",
    "freetexttable",
    "full",
    "having",
    "identitycol",
    "in",
    "index",
    "inner",
    "intersect",
    "is",
    "left",
    "like",
    "national",
    "not",
    "null",
    "nullif",
    "of",
    "option",
    "outer",
    "over",
    "percent",
    "pivot",
    "plan",
    "right",
    "rowguidcol",
    "semantickeyphrasetable",
    "semanticsimilaritydetailstable",
    "semanticsimilaritytable",
    "session_user",
    "some",
    "system_user",
    "tablesample",
    "then",
    "to",
    "top",
    "try_convert",
    "union",
    "unpivot",
    "user",
    "values",
    "varying",
    "when",
    "with",
];

/// The words of queries that aren't reserved.
const KEYWORDS: &str = "apply at time zone offset row rows next first only ties partition range unbounded preceding
    following within window json xml path raw auto explicit root elements xsinil absent type binary base64 xmlschema
    xmldata system_time contained hash loop remote concat force keep keepfixed robust expand views fast maxdop
    maxrecursion recompile optimize unknown parameterization hint querytraceon system repeatable rollup cube grouping
    sets ignore respect nulls leading trailing both using language precision wrapper array returning";

const FUNCTIONS: &str = "abs acos app_name applock_mode applock_test approx_count_distinct approx_percentile_cont
    approx_percentile_disc ascii asin assemblyproperty atan atn2 avg base64_decode base64_encode binary_checksum bit_count
    cast ceiling certencoded char charindex checksum checksum_agg choose col_length col_name collationproperty
    columnproperty compress concat concat_ws connectionproperty context_info cos cot count count_big crypt_gen_random
    cume_dist current_request_id current_timezone current_timezone_id current_transaction_id cursor_status
    database_principal_id databaseproperty databasepropertyex datalength date_bucket dateadd datediff datediff_big
    datefromparts datename datepart datetime2fromparts datetimefromparts datetimeoffsetfromparts datetrunc day db_id
    db_name decompress degrees dense_rank difference edit_distance edit_distance_similarity eomonth error_line
    error_message error_number error_procedure error_severity error_state exp file_id file_idex file_name filegroup_id
    filegroup_name filegroupproperty fileproperty filepropertyex first_value floor format formatmessage
    fulltextcatalogproperty fulltextserviceproperty generate_series get_bit getansinull getdate getutcdate greatest
    grouping grouping_id has_dbaccess has_perms_by_name hashbytes host_id host_name ident_current ident_incr ident_seed
    iif index_col indexkey_property indexproperty is_member is_rolemember is_srvrolemember isdate isjson isnull isnumeric
    jaro_winkler_distance jaro_winkler_similarity json_array json_arrayagg json_contains json_modify json_object
    json_objectagg json_path_exists json_query json_value lag last_value lead least left_shift len log log10 lower ltrim
    max min min_active_rowversion month nchar newid ntile object_definition object_id object_name object_schema_name
    objectproperty objectpropertyex openjson original_db_name original_login parse parsename patindex percent_rank
    percentile_cont percentile_disc permissions pi power product quotename radians rand rank regexp_count regexp_instr
    regexp_like regexp_matches regexp_replace regexp_split_to_table regexp_substr replace replicate reverse right_shift
    round row_number rowcount_big rtrim schema_id schema_name scope_identity serverproperty session_context
    sessionproperty set_bit sign sin smalldatetimefromparts soundex space sql_variant_property sqrt square stats_date
    stdev stdevp str string_agg string_escape string_split stuff substring sum suser_id suser_name suser_sid suser_sname
    switchoffset sysdatetime sysdatetimeoffset sysutcdatetime tan timefromparts todatetimeoffset translate trim try_cast
    try_parse type_id type_name typeproperty unicode unistr upper user_id user_name var varp vector_distance vector_norm
    vector_normalize xact_state year changetable change_tracking_current_version change_tracking_min_valid_version
    fn_builtin_permissions fn_helpcollations fn_listextendedproperty fn_my_permissions fn_varbintohexstr
    fn_virtualfilestats fn_servershareddrives fn_physlocformatter fn_hadr_is_primary_replica dm_exec_sql_text
    dm_exec_query_plan dm_exec_text_query_plan dm_exec_query_plan_stats dm_exec_plan_attributes dm_exec_input_buffer
    dm_exec_cursors dm_exec_query_statistics_xml dm_exec_describe_first_result_set_for_object dm_db_index_physical_stats
    dm_db_index_operational_stats dm_db_stats_properties dm_db_stats_histogram dm_db_missing_index_columns dm_db_log_info
    dm_db_log_stats dm_db_page_info dm_io_virtual_file_stats dm_os_volume_stats dm_sql_referenced_entities
    dm_sql_referencing_entities dm_fts_parser";

/// Types with a length, and clauses with an argument.
const SYNTAX: &str = "binary varbinary varchar nvarchar decimal dec numeric float time datetime2 datetimeoffset vector
    rollup cube sets root path raw xmlschema xmlnamespaces forceseek hint system repeatable apply";

/// Methods of `xml`, whose first argument is always a string.
pub(super) const XML_METHODS: &[&str] = &["value", "query", "exist", "nodes", "modify"];

/// Methods of the spatial and hierarchy types.
pub(super) const METHODS: &str = "starea stasbinary stastext stboundary stbuffer stcentroid stcontains stconvexhull
    stcrosses stdifference stdimension stdisjoint stdistance stendpoint stenvelope stequals stexteriorring stgeometryn
    stgeometrytype stinteriorringn stintersection stintersects stisclosed stisempty stisring stissimple stisvalid stlength
    stnumgeometries stnuminteriorring stnumpoints stoverlaps stpointn stpointonsurface strelate ststartpoint
    stsymdifference sttouches stunion stwithin asgml astextzm envelopecenter isvaliddetailed makevalid reduce
    reorientobject shortestlineto getancestor getdescendant getlevel getreparentedvalue isdescendantof tostring";

/// Table hints that may stand without WITH.
pub(super) const HINTS: &[&str] =
    &["nolock", "readuncommitted", "readcommitted", "readpast", "nowait", "noexpand", "rowlock"];

/// System procedures that only describe.
pub(super) const DESCRIBERS: &str = "sp_help sp_helptext sp_helpindex sp_helpconstraint sp_helptrigger sp_helpdb \
    sp_helpfile sp_helpfilegroup sp_helprole sp_helprolemember sp_helpuser sp_helpstats sp_columns sp_tables sp_pkeys \
    sp_fkeys sp_statistics sp_stored_procedures sp_sproc_columns sp_databases sp_server_info sp_datatype_info \
    sp_table_privileges sp_column_privileges sp_depends sp_who sp_who2 sp_lock";

/// What a write script may set.
pub(super) const SETTINGS: &str = "identity_insert nocount xact_abort lock_timeout deadlock_priority transaction \
    ansi_nulls ansi_padding ansi_warnings ansi_null_dflt_on arithabort concat_null_yields_null numeric_roundabort \
    datefirst dateformat";

const HAZARDS: &[Hazard] = &[
    Hazard {
        ground: &grounds::FILES,
        functions: "fn_xe_file_target_read_file fn_xe_telemetry_blob_target_read_file fn_get_audit_file* fn_trace_gettable
            fn_dump_dblog dm_os_file_exists dm_os_enumerate_filesystem xp_dirtree xp_fileexist xp_subdirs xp_readerrorlog
            xp_delete_file* xp_copy_file* xp_create_subdir sp_readerrorlog sp_attach_* sp_addumpdevice sp_trace_create",
        starts: &["backup|restore", "bulk insert", "copy into"],
        phrases: &[],
    },
    Hazard {
        ground: &grounds::PROGRAM,
        functions: "xp_* sp_oa* sp_execute_external_script sp_addextendedproc sp_add_job* sp_update_job* sp_start_job
            sp_add_trusted_assembly",
        starts: &["create|alter assembly", "create|alter external library|language"],
        phrases: &["external name"],
    },
    Hazard {
        ground: &grounds::REMOTE,
        functions: "openquery opendatasource sp_addlinkedserver sp_addlinkedsrvlogin sp_testlinkedserver sp_send_dbmail
            sp_invoke_external_rest_endpoint sp_execute_remote ai_generate_embeddings",
        starts: &["create|alter external data|table|model", "create|alter endpoint"],
        phrases: &[],
    },
    Hazard {
        ground: &grounds::SERVER_SETTING,
        functions: "sp_configure sp_serveroption sp_procoption",
        starts: &["reconfigure|shutdown", "alter server configuration", "dbcc traceon|traceoff"],
        phrases: &[],
    },
    Hazard {
        ground: &grounds::SESSION_SETTING,
        functions: "sp_setapprole",
        starts: &["setuser|revert"],
        phrases: &[],
    },
    Hazard { ground: &grounds::USE, functions: "", starts: &["use"], phrases: &[] },
    Hazard { ground: &grounds::ROLLBACK, functions: "", starts: &["rollback"], phrases: &[] },
    Hazard { ground: &grounds::TRANSACTION, functions: "", starts: &["begin distributed"], phrases: &[] },
    Hazard { ground: &grounds::SEQUENCE, functions: "", starts: &[], phrases: &["next value for"] },
    Hazard { ground: &grounds::PASSWORDS, functions: "loginproperty certprivatekey", starts: &[], phrases: &[] },
];

pub(super) static TABLES: Tables = Tables {
    keywords: KEYWORDS,
    reserved: RESERVED,
    closers: "end null",
    pairs: &[("fetch", "next"), ("fetch", "first"), ("time", "zone"), ("asc", "offset"), ("desc", "offset")],
    harmless: &[FUNCTIONS, SYNTAX],
    system_schemas: &["sys"],
    quoted_built_ins: true,
    dynamic: &["exec", "execute", "sp_executesql"],
    watched: "openrowset filename filepath file updlock xlock tablock tablockx holdlock serializable repeatableread",
    hazards: HAZARDS,
    secrets: &[
        Secret { schema: Some("sys"), table: "sql_logins", columns: &["password_hash"] },
        Secret { schema: None, table: "syslogins", columns: &["password"] },
        Secret { schema: None, table: "sysxlgns", columns: &["pwdhash"] },
        Secret { schema: None, table: "syslnklgns", columns: &["pwdhash"] },
    ],
    standalone: &[
        "create|alter|drop database",
        "create|alter|drop fulltext catalog|index",
        "kill",
        "dbcc shrinkfile|shrinkdatabase",
    ],
    ..Tables::EMPTY
};
