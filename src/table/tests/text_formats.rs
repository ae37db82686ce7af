//! CSV, TSV, JSON and YAML, as people save them.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{cells, read_as};
use crate::table::{nan_as_null, number};

const CLEAN: &str = "id,question,answer\n007,\"Café, s'il vous plaît?\",1.10\n7,\"Two\nlines; \"\"quoted\"\"\",no\n";

#[test]
fn a_table_as_people_save_it_gives_the_same_rows() {
    let expected = json!([
        {"id": "007", "question": "Café, s'il vous plaît?", "answer": "1.10"},
        {"id": "7", "question": "Two\nlines; \"quoted\"", "answer": "no"},
    ]);
    let with = |delimiter: &str| CLEAN.replace(',', delimiter).replace(&format!("é{delimiter}"), "é,");
    let first = r#"{"ID": "007", "question": "Café, s'il vous plaît?", "answer": 1.10, "note": null}"#;
    let second = r#"{"id": 7, "question": "Two\nlines; \"quoted\"", "answer": "no", "note": NaN}"#;
    for (name, content) in [
        ("q.csv", CLEAN.to_owned()),
        ("Q.CSV", format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"))),
        ("q.csv", CLEAN.replace('\n', "\r")),
        ("q.csv", format!("sep=;\n{}", with(";"))),
        (
            "q.csv",
            CLEAN
                .replace("id,question,", "id, question, ")
                .replace(",1.10", ", 1.10"),
        ),
        ("q.csv", with("\t")),
        ("q.tsv", with("\t")),
        ("q.csv", CLEAN.replace("id,question,answer", " ID,Question ,Answer")),
        ("q.csv", format!("Answer,,\nExported, today,\n,,\n{CLEAN},,\n\n")),
        ("q.csv", CLEAN.replace("\n7,", "\n\u{feff}id,question,answer\n7,")),
        ("q.csv", CLEAN.replace("1.10\n", "1.10,\n").replace("no\n", "no,\n")),
        (
            "q.csv",
            format!(",{}", CLEAN.replace("\n007", "\n0,007").replace("\n7", "\n1,7")),
        ),
        ("q.jsonl", format!("{first}\r\n\r\n{{}}\n{second}")),
        ("q.json", format!("[\n{first},\n{second}\n]\n")),
        ("q.json", format!("{first}\n{second}\n")),
        (
            "q.yml",
            format!(
                "- {}\n-\n- {}",
                first.replace("\"007\"", "007"),
                second.replace("NaN", "~")
            ),
        ),
    ] {
        assert_eq!(cells(name, &content), expected, "{name}: {content}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(cells("q.csv", utf16), expected);
}

#[test]
fn numbers_keep_their_spelling_and_nested_values_stay_json() {
    let row = r#"{"a": [1.50, 1e3, true], "b": false, "c": {"d": 2}, "Source Text": 12345678901234567890123}"#;
    let expected =
        json!([{"a": ["1.50", "1e3", true], "b": false, "c": {"d": 2}, "source_text": "12345678901234567890123"}]);
    assert_eq!(cells("q.jsonl", row), expected);
    assert_eq!(cells("q.yaml", format!("- {row}")), expected);
}

#[test]
fn a_row_knows_the_line_that_it_starts_on() {
    for (name, content) in [
        ("q.csv", "id,question\r\n1,\"a\r\nb\"\r\n\r\n2,c\r\n"),
        ("q.jsonl", "\n{\"id\": 1}\n\n\n{\"id\": 2}"),
        ("q.json", "[\n{\n\"id\": 1\n},\n{\"id\": 2}]"),
        ("q.yaml", "# questions\n- id: 1\n  question: a\n\n- id: 2"),
    ] {
        let lines: Vec<usize> = read_as(name, content, None)
            .unwrap()
            .iter()
            .map(|row| row.line)
            .collect();
        assert_eq!(lines, [2, 5], "{name}");
    }
}

#[test]
fn a_file_that_is_ambiguous_is_refused_with_its_cause_and_line() {
    let long = format!("question\n{}", "x".repeat((8 << 20) + 1));
    for (name, content, cause, place) in [
        (
            "q.csv",
            "question,answer\na,1\nb, c,2\n",
            "3 cells, but the header names 2",
            "line 3",
        ),
        (
            "q.csv",
            "question,answer\na\n",
            "1 cell, but the header names 2",
            "line 2",
        ),
        (
            "q.csv",
            "question,answer,note\na,1,\nb, c,2,\n",
            "4 cells, but the one on line 2 has 3",
            "line 3",
        ),
        ("q.csv", "question,answer\na,\"1\nb,2\n", "not closed", "line 2"),
        ("q.csv", "question,answer\n\"a,1\n\"b\",2\n", "not closed", "line 2"),
        ("q.tsv", "question\tanswer\n\"Hi\" means?\t1\n", "not closed", "line 2"),
        ("q.csv", "question,answer\na, \"1\"\n", "space before", "line 2"),
        (
            "q.csv",
            "question,Answer,answer \na,1,2\n",
            "`answer` is given twice",
            "line 1",
        ),
        ("q.csv", "q\0u\0", "utf-16le", "line 1"),
        ("q.csv", &long, "8 MiB", "line 2"),
        ("q.jsonl", "{}\n{\"id\": 1, \"id\": 2}", "`id` is given twice", "line 2"),
        (
            "q.jsonl",
            "{\"id\": 1\n{\"id\": 2}",
            "not a valid JSON object",
            "line 1",
        ),
        ("q.json", "[{\"id\": 1}\n{\"id\": 2}]", "breaks off", "line 2"),
        ("q.json", "{\"rows\": []}", "one object", "q.json"),
        ("q.yaml", "- a question", "not a mapping", "line 1"),
        ("q.xlsx", "PK", "cannot be read as an Excel workbook", "q.xlsx"),
        ("q.ods", "PK", "save it as `.xlsx`", "q.ods"),
        ("q.txt", "", "`.csv`", "q.txt"),
    ] {
        let shown = read_as(name, content, None).unwrap_err().to_string();
        assert!(shown.contains(cause) && shown.contains(place), "{cause}: {shown}");
    }
}

#[test]
fn a_legacy_encoding_is_refused_until_it_is_named() {
    let content = b"question\nTea\nCaf\xe9\n";
    let shown = read_as("q.csv", content, None).unwrap_err().to_string();
    assert!(shown.contains("`encoding`") && shown.contains("line 3"), "{shown}");
    assert_eq!(
        read_as("q.csv", content, Some("windows-1252")).unwrap()[1].cells["question"],
        "Café"
    );
    assert_eq!(
        read_as("q.csv", content, Some("latin-1")).unwrap_err().fix(),
        "did you mean `latin1`?"
    );
}

#[test]
fn a_comma_is_decimal_only_where_it_cannot_group_thousands() {
    for (cell, value) in [
        ("0,5", 0.5),
        (" -0,125", -0.125),
        ("1234,567", 1234.567),
        ("1.234", 1.234),
        ("−2", -2.0),
    ] {
        assert_eq!(number(cell), Some(value));
    }
    for cell in ["1,234", "-12,500", "1,234.5", "1,2,3", "", "nan", "inf", "1e999", "50%"] {
        assert_eq!(number(cell), None, "{cell}");
    }
}

#[test]
fn nan_inside_a_string_stays() {
    let clean = nan_as_null(r#"[NaN, "\" NaN \\", -Infinity, "NaN"]"#.into());
    assert_eq!(clean, r#"[null, "\" NaN \\", null, "NaN"]"#);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_a_csv_writer_wrote_is_read_back(
        rows in prop::collection::vec(("[ ,;\t\"\né|]{0,5}x", "[ ,;\t\"\né|]{0,5}"), 1..5),
        delimiter in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.serialize(("question", "answer")).unwrap();
        rows.iter().for_each(|row| writer.serialize(row).unwrap());
        let expected: Value = rows.iter().map(|(q, a)| json!({"question": q, "answer": a})).collect();
        prop_assert_eq!(cells("q.csv", writer.into_inner().unwrap()), expected);
    }

    #[test]
    fn any_bytes_give_rows_or_a_message_that_names_the_file(
        content in prop_oneof![
            any::<Vec<u8>>(),
            "(id|\"id\"|NaN|1|é|\u{feff}|- |[-,;:\"\\\\{}\\[\\]&*\r\n\t ]){0,24}".prop_map(String::into_bytes),
        ],
    ) {
        for name in ["q.csv", "q.tsv", "q.jsonl", "q.json", "q.yaml"] {
            match read_as(name, &content, None) {
                Ok(rows) => prop_assert!(rows.iter().all(|row| !row.cells.is_empty() && row.line <= content.len())),
                Err(mistake) => prop_assert!(mistake.to_string().contains(name)),
            }
        }
    }
}
