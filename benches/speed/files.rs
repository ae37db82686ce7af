//! Compressed question files are read as streams, so memory must not grow with the text that they hold.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use flate2::write::GzEncoder;
use itertools::Itertools;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::json;

use crate::project::Project;
use crate::setup::Setup;

const BYTES_PER_ROW: usize = 10_000;

type WriteRows = fn(&Path, usize);

pub fn run(setup: &Setup) {
    let rows = setup.size(20_000);
    let formats: [(&str, WriteRows); 2] = [("sums.jsonl.gz", write_gzip), ("sums.parquet", write_parquet)];
    for (file, write_rows) in formats {
        let seal = |rows: usize| {
            let suite = json!({"kind": "questions", "file": file, "score": "number"});
            let track = json!({"suite": suite, "n": 10, "seeds": {"dev": 1, "held_out": 2}});
            let project = Project::new(json!({"kind": "command", "run": ["cat"]}), track);
            write_rows(&project.path(file), rows);
            project.measure(&setup.binary, "seal T")
        };
        let tenth = seal(rows / 10);
        let whole = seal(rows);
        println!(
            "sealing from {file}, {} MB unpacked: {:.0} MB of memory and {:.1} s of CPU; a tenth as much takes {:.0} MB",
            rows * BYTES_PER_ROW / 1_000_000,
            whole.megabytes,
            whole.cpu,
            tenth.megabytes
        );
    }
}

fn question(row: usize) -> String {
    format!("What is {row} + 7? {}", "Say. ".repeat(BYTES_PER_ROW / 5))
}

fn answer(row: usize) -> String {
    (row + 7).to_string()
}

fn write_gzip(file: &Path, rows: usize) {
    let mut out = GzEncoder::new(File::create(file).unwrap(), flate2::Compression::fast());
    for row in 0..rows {
        let line = json!({"question": question(row), "answer": answer(row)}).to_string();
        writeln!(out, "{line}").unwrap();
    }
    out.finish().unwrap();
}

/// In row groups of 1 MB, since a child's peak memory starts at its parent's.
fn write_parquet(file: &Path, rows: usize) {
    let schema = "message sums { required binary question (UTF8); required binary answer (UTF8); }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut out = SerializedFileWriter::new(File::create(file).unwrap(), schema, Arc::new(properties)).unwrap();
    for group_rows in &(0..rows).chunks(100) {
        let group_rows: Vec<usize> = group_rows.collect();
        let mut group = out.next_row_group().unwrap();
        for cell in [question, answer] {
            let cells: Vec<ByteArray> = group_rows.iter().map(|row| cell(*row).as_str().into()).collect();
            let mut column = group.next_column().unwrap().unwrap();
            column.typed::<ByteArrayType>().write_batch(&cells, None, None).unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    out.close().unwrap();
}
