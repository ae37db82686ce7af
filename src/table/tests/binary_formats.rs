//! Excel workbooks and Parquet files, and damage to any compressed file.

use std::io::{Cursor, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, DataType, FloatType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use zip::write::SimpleFileOptions;

use super::streams::gzip;
use super::{assert_refused, cells, cells_of, defaults, read_with};
use crate::table::Table;

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// A workbook with a hidden sheet, then the sheet `Main` with these rows, then the sheet `Extra`.
fn workbook(rows: impl AsRef<[u8]>) -> Vec<u8> {
    let sheet = |rows: &[u8]| [b"<worksheet><sheetData>", rows, b"</sheetData></worksheet>"].concat();
    let relation = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
    };
    let relations = |all: &[String]| format!("<Relationships>{}</Relationships>", all.concat()).into_bytes();
    let sheets = ["1", "2", "3"].map(|n| relation(&format!("r{n}"), "worksheet", &format!("worksheets/sheet{n}.xml")));
    let book = format!(
        r#"<workbook xmlns:r="{RELATIONS}"><sheets><sheet name="Old" sheetId="1" state="hidden" r:id="r1"/>
           <sheet name="Main" sheetId="2" r:id="r2"/><sheet name="Extra" sheetId="3" r:id="r3"/></sheets></workbook>"#
    );
    // The styles 1, 2 and 3 are a date, a date with a time, and a time.
    let styles = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="22"/><xf numFmtId="21"/>
                    </cellXfs></styleSheet>"#;
    let other_rows = |question| row(1, &[text("question")]) + &row(2, &[text(question)]);
    let members = [
        (
            "_rels/.rels",
            relations(&[relation("r0", "officeDocument", "xl/workbook.xml")]),
        ),
        ("xl/workbook.xml", book.into_bytes()),
        ("xl/_rels/workbook.xml.rels", relations(&sheets)),
        ("xl/styles.xml", styles.into()),
        ("xl/worksheets/sheet1.xml", sheet(other_rows("old").as_bytes())),
        ("xl/worksheets/sheet2.xml", sheet(rows.as_ref())),
        ("xl/worksheets/sheet3.xml", sheet(other_rows("extra").as_bytes())),
    ];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file(name, options).unwrap();
        zip.write_all(&content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each cell is what follows its address in the XML.
fn row(number: u32, cells: &[String]) -> String {
    let cell = |(column, cell): (char, &String)| format!(r#"<c r="{column}{number}" {cell}</c>"#);
    format!(
        r#"<row r="{number}">{}</row>"#,
        ('A'..).zip(cells).map(cell).collect::<String>()
    )
}

fn text(text: &str) -> String {
    format!(r#"t="inlineStr"><is><t>{text}</t></is>"#)
}

fn with_answer(cell: &str) -> String {
    row(1, &[text("question"), text("answer")]) + &row(2, &[text("q"), cell.to_owned()])
}

#[test]
fn a_cell_of_a_workbook_is_read_as_excel_shows_it() {
    for (cell, expected) in [
        ("><v>42</v>", json!("42")),
        ("><f>0.1+0.2</f><v>0.30000000000000004</v>", json!("0.3")),
        (r#"t="b"><v>1</v>"#, json!(true)),
        // Day 25,569 is 1 January 1970.
        (r#"s="1"><v>25569</v>"#, json!("1970-01-01")),
        (r#"s="2"><v>25569.5</v>"#, json!("1970-01-01T12:00:00")),
        (r#"s="3"><v>0.75</v>"#, json!("18:00:00")),
        (&text("007"), json!("007")),
        (">", json!("")),
    ] {
        assert_eq!(
            cells("q.xlsx", workbook(with_answer(cell)))[0]["answer"],
            expected,
            "{cell}"
        );
    }
}

#[test]
fn a_cell_with_no_value_is_refused_where_it_would_be_read() {
    let failed = r#"t="e"><f>1/0</f><v>#DIV/0!</v>"#;
    let read = |rows: String| read_with("q.xlsx", workbook(rows), defaults());
    assert_refused(read(with_answer(failed)), &["#DIV/0!", "line 2"]);
    assert_refused(read(with_answer("><f>1+1</f><v></v>")), &["no stored value", "line 2"]);
    let in_notes = with_answer(failed).replace("answer", "notes");
    assert_eq!(cells_of(read(in_notes).unwrap()), json!([{"question": "q"}]));
}

#[test]
fn titles_above_the_header_and_empty_rows_of_a_sheet_are_skipped() {
    let rows = [
        row(1, &[text("Questions for March")]),
        row(3, &[text(""), text("Question "), text("ANSWER")]),
        row(4, &[text(""), text("")]),
        row(9, &[text("1"), text("q"), text("a")]),
    ];
    let rows = read_with("q.xlsx", workbook(rows.concat()), defaults()).unwrap();
    assert_eq!(rows[0].line, 9);
    assert_eq!(cells_of(rows), json!([{"question": "q", "answer": "a"}]));
}

#[test]
fn sheet_names_another_than_the_first_visible_one() {
    let read = |sheet| read_with("q.xlsx", workbook(""), Table { sheet, ..defaults() });
    assert_eq!(cells_of(read(Some("extra")).unwrap()), json!([{"question": "extra"}]));
    assert_refused(read(Some("third")), &["`Main` and `Extra`"]);
}

#[test]
fn a_first_sheet_that_is_a_cover_is_refused_with_the_names_of_the_others() {
    for cover in [String::new(), row(1, &[text("Questions for March")])] {
        assert_refused(
            read_with("q.xlsx", workbook(cover), defaults()),
            &["`Main`, holds no table", "`Extra`"],
        );
    }
}

fn parquet(compression: Compression) -> Vec<u8> {
    fn write<T: DataType>(
        group: &mut SerializedRowGroupWriter<'_, Vec<u8>>,
        values: &[T::T],
        defined: Option<&[i16]>,
        repeated: Option<&[i16]>,
    ) {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<T>().write_batch(values, defined, repeated).unwrap();
        column.close().unwrap();
    }
    let schema = "message questions {
        optional binary Question (UTF8);
        required float answer;
        required int32 day (DATE);
        required int64 at (TIMESTAMP(NANOS,false));
        required group meta { required int64 rung; required binary image; }
        required group options (LIST) { repeated group list { required int32 element; } }
    }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let properties = Arc::new(WriterProperties::builder().set_compression(compression).build());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, properties).unwrap();
    let mut group = writer.next_row_group().unwrap();
    write::<ByteArrayType>(&mut group, &["Why?".into()], Some(&[1, 0]), None);
    write::<FloatType>(&mut group, &[0.1, f32::NAN], None, None);
    write::<Int32Type>(&mut group, &[0, 365], None, None);
    write::<Int64Type>(&mut group, &[0, 61_000_000_000], None, None);
    write::<Int64Type>(&mut group, &[1, 2], None, None);
    write::<ByteArrayType>(&mut group, &[vec![0xff].into(), vec![0xff].into()], None, None);
    write::<Int32Type>(&mut group, &[7, 8], Some(&[1, 1, 0]), Some(&[0, 1, 0]));
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn parquet_gives_the_same_rows_in_each_compression() {
    let expected = json!([
        {"question": "Why?", "answer": "0.1", "day": "1970-01-01", "at": "1970-01-01", "meta": {"rung": 1}, "options": ["7", "8"]},
        {"day": "1971-01-01", "at": "1970-01-01T00:01:01", "meta": {"rung": 2}, "options": []},
    ]);
    for compression in [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::ZSTD(Default::default()),
    ] {
        assert_eq!(cells("q.parquet", parquet(compression)), expected, "{compression}");
    }
}

/// A Parquet file with no rows, whose one column lies inside so many groups. The library's writer would overflow too.
fn nested_parquet(groups: usize) -> Vec<u8> {
    let fields = groups + 2;
    let mut footer = vec![
        0x15,
        0x02,
        0x19,
        0xfc,
        (fields & 0x7f) as u8 | 0x80,
        (fields >> 7) as u8,
    ];
    footer.extend(b"\x48\x01r\x15\x02\x00");
    footer.extend(b"\x35\x00\x18\x01g\x15\x02\x00".repeat(groups));
    footer.extend(b"\x15\x02\x25\x00\x18\x01c\x00\x16\x00\x19\x0c\x00");
    [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn a_parquet_schema_that_would_overflow_the_stack_is_refused() {
    assert_eq!(cells("q.parquet", nested_parquet(200)), json!([]));
    assert_refused(
        read_with("q.parquet", nested_parquet(16_000), defaults()),
        &["limit of 1,000 columns"],
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 600, ..Config::default() })]

    #[test]
    fn a_file_with_any_bytes_changed_gives_rows_or_a_message_that_names_it(
        kind in 0..5_usize,
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), b'0'..=b'9']), 1..4),
    ) {
        let damage = |mut content: Vec<u8>| {
            for (at, byte) in &changes {
                *at.get_mut(&mut content) = *byte;
            }
            content
        };
        let rows = with_answer(r#"s="2"><v>25569.5</v>"#);
        let (name, content) = match kind {
            0 => ("q.parquet", damage(parquet(Compression::UNCOMPRESSED))),
            1 => ("q.parquet", damage(parquet(Compression::SNAPPY))),
            2 => ("q.xlsx", damage(workbook(rows))),
            // Damage inside a sheet, under a checksum that is right.
            3 => ("q.xlsx", workbook(damage(rows.into_bytes()))),
            _ => ("q.csv.gz", damage(gzip("question,answer\na,1\n"))),
        };
        if let Err(mistake) = read_with(name, content, defaults()) {
            prop_assert!(mistake.to_string().contains(name) && !mistake.fix().is_empty());
        }
    }
}
