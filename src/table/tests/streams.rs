//! Gzip, wrapped JSON, files with no header, and rows that lie across two pieces of a file.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::{assert_refused, cells, cells_of, defaults, read_with};
use crate::table::Table;
use crate::table::text::PIECE;

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_gzipped_file_gives_the_rows_of_the_plain_one() {
    let expected = json!([{"question": "a"}, {"question": "b"}]);
    assert_eq!(cells("q.csv.gz", gzip("question\na\nb\n")), expected);
    assert_eq!(cells("q.yaml.GZ", gzip("- question: a\n- question: b")), expected);
    assert_eq!(
        cells("q.json.gz", gzip(json!({"rows": expected}).to_string())),
        expected
    );
    let joined = [gzip("{\"question\": \"a\"}\n"), gzip("{\"question\": \"b\"}\n")].concat();
    assert_eq!(cells("q.jsonl.gz", joined), expected);
}

#[test]
fn a_gzip_file_that_is_cut_short_or_is_not_one_is_refused() {
    let whole = gzip("question\na\nb\n");
    for content in [&whole[..whole.len() - 3], b"question\na\nb\n"] {
        assert_refused(read_with("q.csv.gz", content, defaults()), &["gzip", "q.csv.gz"]);
    }
}

#[test]
fn the_rows_of_a_json_object_are_its_one_outermost_list_of_objects() {
    let file = r#"{"tags": ["x"], "loss": NaN, "meta": {"authors": [{"name": "n"}]}, "examples": [{"id": 1.10}]}"#;
    assert_eq!(cells("q.json", file), json!([{"id": "1.10"}]));
    assert_eq!(
        cells("q.json", r#"{"data": {"a/b": [{"id": 1}]}}"#),
        json!([{"id": "1"}])
    );
}

#[test]
fn rows_chooses_among_several_lists() {
    let file = r#"{"train": [{"id": 1}], "test": [{"id": 2, "parts": [{"id": 3}]}]}"#;
    let read = |rows| read_with("q.json", file, Table { rows, ..defaults() });
    assert_refused(read(None), &["/train, /test", "`rows: /train`"]);
    assert_refused(read(Some("test")), &["no list at `test`", "/train, /test"]);
    assert_eq!(cells_of(read(Some("/train")).unwrap()), json!([{"id": "1"}]));
    assert_eq!(cells_of(read(Some("/test/0/parts")).unwrap()), json!([{"id": "3"}]));
}

#[test]
fn a_given_header_keeps_the_first_row() {
    let names = ["Question".to_owned(), "answer".to_owned()];
    let header = Some(&names[..]);
    let read = |name, content| read_with(name, content, Table { header, ..defaults() });
    let expected = json!([{"question": "a", "answer": "1"}, {"question": "b", "answer": "2"}]);
    for content in [
        "a,1\nb,2",
        "sep=|\r\na|1\r\nb|2",
        "\u{feff}a;1\r\n\r\nb;2\r\n",
        "question,answer\na,1\nb,2",
    ] {
        assert_eq!(cells_of(read("q.csv", content).unwrap()), expected, "{content}");
    }
    assert_refused(read("q.csv", "a,1,x"), &["3 cells, but the header names 2"]);
    assert_eq!(read("q.jsonl", "{}").unwrap_err().keys().unwrap(), ["header"]);
}

#[test]
fn a_row_is_read_alike_wherever_a_piece_of_the_file_ends_in_it() {
    // Spaces at the end of the first row make the first piece end inside the second row: in its line end, in a
    // character of two bytes, after an escape, in a word, or in a number.
    let csv = ("q.csv", "question,answer\r\nx,y", "\r\n\"é\"\"\",12\r\nx,y");
    let json = (
        "q.jsonl",
        "{\"id\": 1}",
        "\r\n{\"n\":NaN,\"question\":\"é\\\"\",\"answer\":12}\r\n{\"id\": 1}",
    );
    for ((name, start, rest), places) in [(csv, [1, 4, 6, 10, 12]), (json, [1, 9, 24, 26, 39])] {
        for place in places {
            let padding = " ".repeat(PIECE - start.len() - place);
            let rows = read_with(name, [start, &padding, rest].concat(), defaults()).unwrap();
            assert_eq!(
                json!(rows[1].cells),
                json!({"question": "é\"", "answer": "12"}),
                "{name} {place}"
            );
            assert_eq!((rows.len(), rows[2].line - rows[0].line), (3, 2), "{name} {place}");
        }
    }
}
