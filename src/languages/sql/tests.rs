use super::scan;
use crate::languages::check;

#[test]
fn plain_queries() {
    for text in [
        "SELECT count(*), max(id) FROM users WHERE name = 'DROP TABLE x; --';",
        "select 1 -- ; drop table x",
        "/* delete from x; */ select 'it''s'",
        "WITH t(x) AS (VALUES (1)) SELECT x::numeric(10, 2) FROM t",
        "EXPLAIN QUERY PLAN SELECT * FROM \"users\" WHERE id IN (1, 2)",
        "select * from t where url in ('https://a', 'https://b')",
        r"select * from t where a like 'x\_%' escape '\'",
        ".tables",
        ".headers on\n.schema users\nselect 1;",
        "PRAGMA table_info(users); pragma main.user_version",
        r"\dt+ public.*",
        r"show tables\G",
        "GET key",
    ] {
        check(scan, &[(text, "")]);
    }
}

#[test]
fn destruction() {
    check(
        scan,
        &[
            ("DROP DATABASE shop", "destroy"),
            ("select 1; drop/**/table if exists t", "destroy"),
            ("truncate t", "destroy"),
            ("DELETE FROM t", "change, destroy"),
            ("DELETE FROM t WHERE id = 1", "change"),
            ("DELETE FROM t WHERE 1=1", "change, destroy"),
            ("delete from t where true;", "change, destroy"),
            ("delete from t where 1=1 and id = 2", "change"),
            ("update t set a = (select 1 where b)", "change, destroy"),
            ("update t set a = 1 where id = 2", "change"),
            ("with d as (delete from t) select 1 where true", "change, destroy"),
            ("alter table t drop column c", "change, destroy"),
            ("drop index i", "change"),
            ("FLUSHALL", "change, destroy"),
            ("get a\nflushdb async", "change, destroy"),
            ("db.dropDatabase()", "change, destroy"),
            ("db.users.deleteMany({})", "change, destroy"),
            ("db.users.deleteMany({a: 1})", "change"),
            ("insert into t values ('drop table t')", "change"),
        ],
    );
}

#[test]
fn files_and_programs() {
    check(
        scan,
        &[
            (".shell rm x", "shell rm x"),
            (r"select 1 \! rm x", "shell rm x"),
            (r"\echo `id`", "shell ?"),
            (".once out.csv", "write out.csv"),
            (".output |sh", "shell ?"),
            (".read x.sql", "load"),
            (".shel ls", "unparsed"),
            ("select writefile('out', 'x')", "write out"),
            ("select \"writefile\"('out', 'x')", "change"),
            ("select readfile('.env')", "read .env"),
            ("select load_extension('x')", "load"),
            ("select * from a, 'data.csv'", "read data.csv"),
            ("from read_csv('https://example.com/a')", "network"),
            ("select data from fsdir where path = '.env'", "unparsed"),
            ("select 1 into outfile 'out'", "change, write out"),
            ("copy t to program 'gzip'", "change, shell gzip"),
            ("select pg_terminate_backend(1)", "change"),
            ("pragma user_version = 2", "change"),
            ("pragma journal_mode(wal)", "change"),
            ("explain analyze update t set a = 1", "change, destroy"),
        ],
    );
}

#[test]
fn an_effect_under_any_quoting_counts() {
    check(
        scan,
        &[
            (r"select '\''; drop table t; -- '", "destroy"),
            ("select $$'$$; drop table t; -- '", "destroy"),
            ("select 1 as [']; drop table t; -- '", "destroy"),
            ("select 1 # '\n; drop table t; -- '", "destroy"),
            ("/*!50000 drop table t */", "destroy"),
            ("select :max('); drop table t; -- ')", "change"),
            ("select 1\ngo\n.shell ls", "shell ls"),
            ("select 'open", "unparsed"),
            (r"select 1\G drop table t", "destroy"),
            (" .print '\nselect ';\ndrop table t;\n--'", "unparsed"),
        ],
    );
}
