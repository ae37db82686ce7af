use std::fs;

use rusqlite::Connection;
use tempfile::{TempDir, tempdir};

use super::*;
use crate::yaml::Document;

fn load(folder: &TempDir, name: &str, query: Option<&str>) -> Result<Vec<Link>, Diagnostic> {
    let graph = GraphSource::from_flag(name.into(), query.map(str::to_owned)).load(folder.path())?;
    Ok(graph.edges().iter().map(|edge| edge.link.clone()).collect())
}

fn saved(name: &str, text: &str) -> Result<Vec<Link>, Diagnostic> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    load(&folder, name, None)
}

fn database(sql: &str) -> (TempDir, Connection) {
    let folder = tempdir().unwrap();
    let writer = Connection::open(folder.path().join("g.db")).unwrap();
    writer.execute_batch(sql).unwrap();
    (folder, writer)
}

const TABLE: &str = r#"CREATE TABLE causal_edges ("from", "to", sign, source, stated, vector);
    INSERT INTO causal_edges VALUES ('b', 'c', -1.0, NULL, 0, x'ff'), ('a', 'b', NULL, 7, 1, NULL);"#;

fn expected() -> Vec<Link> {
    vec![
        Link {
            source: Some("7".into()),
            ..Link::new("a", "b", Sign::Causes)
        },
        Link {
            stated: false,
            ..Link::new("b", "c", Sign::Prevents)
        },
    ]
}

#[test]
fn every_format_gives_the_same_links() {
    let sheet = "\u{feff}From;To;Sign;Source;Stated\r\n b ;c;−;;NO\r\n;;;;\r\na;b;;7;\r\na;b;+;7;yes\r\n";
    let lines = r#"{"from": "a", "to": "b", "source": 7, "sign": null}
        {"from": "b", "to": "c", "sign": -1, "stated": false}"#;
    assert_eq!(saved("g.csv", sheet).unwrap(), expected());
    assert_eq!(saved("g.jsonl", lines).unwrap(), expected());
    assert_eq!(load(&database(TABLE).0, "g.db", None).unwrap(), expected());
}

#[test]
fn a_mistake_in_a_file_names_its_line() {
    for (row, problem) in [
        ("a,,+,", "has no `to`"),
        ("a,b,0,", "`0` cannot be read as `sign`"),
        ("a,b,+,maybe", "as `stated`"),
    ] {
        let message = saved("g.csv", &format!("from,to,sign,stated\nx,y,+,\n{row}\n"))
            .unwrap_err()
            .to_string();
        assert!(
            message.contains(problem) && message.contains("g.csv, line 3"),
            "{message}"
        );
    }
}

#[test]
fn a_mistake_in_a_query_is_named_and_changes_nothing() {
    let (folder, _writer) = database(TABLE);
    for (query, problem) in [
        ("SELECT * FROM edges", "no such table: edges"),
        (
            "SELECT sign, source FROM causal_edges",
            "no column `from`, only: sign, source",
        ),
        (
            r#"SELECT "from", source AS "to" FROM causal_edges"#,
            "row 1 of the query: this link has no `to`",
        ),
        (
            r#"SELECT "from", vector AS "to" FROM causal_edges"#,
            "`to` is not UTF-8",
        ),
        (
            r#"SELECT "from", "too" AS "to" FROM causal_edges"#,
            "no such column: too",
        ),
        (
            r#"SELECT * FROM (SELECT lower("form") AS "from", "to" FROM causal_edges)"#,
            "no such column: form",
        ),
        ("DELETE FROM causal_edges RETURNING *", "must only read"),
        ("", "the query failed"),
    ] {
        let message = load(&folder, "g.db", Some(query)).unwrap_err().to_string();
        assert!(message.contains(problem) && message.contains("g.db"), "{message}");
    }
    assert_eq!(load(&folder, "g.db", None).unwrap(), expected());
}

#[test]
fn text_in_double_quotes_still_works_in_a_condition() {
    let query = r#"SELECT "from", "to", 'it''s "so"' AS source FROM causal_edges WHERE "from" IN ("a") AND "to" = "b""#;
    let link = Link {
        source: Some(r#"it's "so""#.into()),
        ..Link::new("a", "b", Sign::Causes)
    };
    assert_eq!(load(&database(TABLE).0, "g.db", Some(query)).unwrap(), [link]);
}

#[test]
fn a_missing_database_is_not_created_and_another_file_is_not_taken_for_one() {
    let folder = tempdir().unwrap();
    assert!(
        load(&folder, "g.db", None)
            .unwrap_err()
            .problem()
            .contains("cannot read")
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    assert!(
        saved("g.db", &"from,to\n".repeat(99))
            .unwrap_err()
            .problem()
            .contains("as a SQLite database")
    );
}

#[test]
fn the_committed_links_are_read_while_a_writer_holds_any_lock() {
    // With so small a cache, the uncommitted rows spill into the database file.
    let unfinished = r#"PRAGMA cache_size = 1; BEGIN EXCLUSIVE; UPDATE causal_edges SET "to" = 'uncommitted';
        WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 20000)
        INSERT INTO causal_edges ("from", "to") SELECT i, 'uncommitted' FROM n;"#;
    for journal in [
        "DELETE",
        "TRUNCATE",
        "PERSIST",
        "WAL",
        "WAL; PRAGMA locking_mode = EXCLUSIVE",
    ] {
        let (folder, writer) = database(&format!("PRAGMA journal_mode = {journal}; {TABLE} {unfinished}"));
        assert_eq!(load(&folder, "g.db", None).unwrap(), expected(), "{journal}");
        writer.execute_batch("COMMIT").unwrap();
        assert_eq!(load(&folder, "g.db", None).unwrap().len(), 20_002, "{journal}");
    }
}

#[test]
fn a_mistake_in_either_form_of_the_setting_is_explained() {
    let read = |text: &str| {
        Document::parse(Path::new("p.yaml"), text.to_owned())
            .unwrap()
            .read::<GraphSource>()
    };
    assert_eq!(read("g.csv").unwrap(), GraphSource::File("g.csv".into()));
    assert_eq!(read("g.SQLite").unwrap(), read("{sqlite: g.SQLite}").unwrap());
    assert_eq!(read("{sqllite: g.db}").unwrap_err().fix(), "did you mean `sqlite`?");
    assert_eq!(read("{query: SELECT 1}").unwrap_err().problem(), "`sqlite` is missing");
    assert!(
        read("[a.csv, b.csv]")
            .unwrap_err()
            .fix()
            .contains("the path of a CSV or JSONL file")
    );
}
