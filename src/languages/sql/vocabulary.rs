//! The words that are known to leave a database and the machine as they are. All are lower case.

use crate::languages::words::Words;

/// Whether a statement that starts with this word only asks.
pub fn starts_query(word: &str) -> bool {
    matches!(
        word,
        "select"
            | "with"
            | "values"
            | "table"
            | "from"
            | "show"
            | "describe"
            | "desc"
            | "summarize"
    )
}

/// Whether this word can stand between `EXPLAIN` and its statement.
pub fn is_explain_word(word: &str) -> bool {
    matches!(word, "explain" | "query" | "plan" | "analyze" | "analyse" | "verbose" | "buffers")
}

/// Whether a `PRAGMA` only reports, given whether anything follows its name.
pub fn is_reporting_pragma(name: &str, has_argument: bool) -> bool {
    static ABOUT_AN_OBJECT: Words = Words::new(
        "table_info table_xinfo table_list index_list index_info \
        index_xinfo foreign_key_list foreign_key_check integrity_check quick_check storage_info",
    );
    static SETTINGS: Words = Words::new(
        "database_list collation_list function_list module_list pragma_list \
        compile_options user_version schema_version data_version application_id page_count \
        page_size freelist_count encoding journal_mode foreign_keys synchronous auto_vacuum \
        cache_size busy_timeout locking_mode wal_autocheckpoint show_tables database_size version",
    );
    ABOUT_AN_OBJECT.has(name) || (!has_argument && SETTINGS.has(name))
}

/// Whether this word before a `(` is a keyword, a type or a function without effects.
pub fn is_pure_call(word: &str) -> bool {
    static KEYWORDS: Words = Words::new(
        "select from where and or not in as on using join exists values over \
        filter by when then else case between like is having distinct all any some union except \
        intersect limit offset materialized lateral group array row cast try_cast explain \
        decimal numeric varchar exclude rollup cube",
    );
    static FUNCTIONS: Words = Words::new(
        "count sum total avg min max median mode stddev variance group_concat \
        string_agg array_agg bool_and bool_or row_number rank dense_rank percent_rank ntile lag \
        lead first last first_value last_value percentile_cont quantile_cont abs round ceil \
        ceiling floor sqrt pow power mod ln log exp sign random greatest least coalesce ifnull \
        nullif iif if typeof length char_length octet_length lower upper substr substring instr \
        position strpos left right trim ltrim rtrim replace concat concat_ws printf format quote \
        hex unhex char unicode split_part lpad rpad md5 regexp_replace regexp_matches \
        regexp_extract date time datetime julianday unixepoch strftime now extract date_trunc \
        date_part date_format to_char to_timestamp age year month day json json_extract json_each \
        json_tree json_type json_valid json_array json_object json_array_length json_group_array \
        json_group_object json_pretty json_agg jsonb_pretty unnest range generate_series version \
        sqlite_version database current_database pg_size_pretty pg_database_size pg_relation_size \
        pg_total_relation_size pragma_table_info pragma_index_list bm25 snippet highlight",
    );
    KEYWORDS.has(word) || FUNCTIONS.has(word)
}

/// Whether this function reads the file that its first argument names.
pub fn reads_file(word: &str) -> bool {
    static FUNCTIONS: Words = Words::new(
        "readfile load_file pg_read_file pg_read_binary_file read_csv \
        read_csv_auto read_json read_json_auto read_ndjson read_parquet read_text read_blob \
        parquet_scan parquet_schema parquet_metadata",
    );
    FUNCTIONS.has(word)
}

/// Whether this is a Redis command that only reports.
pub fn is_redis_query(word: &str) -> bool {
    static COMMANDS: Words = Words::new(
        "ping info dbsize get mget exists type ttl pttl strlen keys scan hget \
        hmget hgetall hkeys hlen lrange llen smembers scard sismember zrange zcard zscore xlen",
    );
    COMMANDS.has(word)
}
