//! Parquet files, read a few rows at a time.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::TimeZone;
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;
use serde_json::Value;

use super::cell::with_numbers_as_text;
use super::packed::{UnpackedSize, guarded};
use super::row::{Visit, check_count};
use super::text::open_regular;
use super::{Row, cell_text};
use crate::diagnostic::Diagnostic;
use crate::words::count;

const FORMAT: &str = "a Parquet file";

/// How many rows the library decodes at once. Its default would hold 1,024 long documents in memory.
const BATCH_ROWS: usize = 64;
/// The library reads a schema by recursion, and offers no limit on its depth. This one counts nested fields too.
const MOST_FIELDS: u64 = 1000;

pub(super) fn each_row(file: &Path, visit: Visit) -> Result<(), Diagnostic> {
    let opened = open_regular(file)?;
    if fields_in_schema(&opened).is_some_and(|fields| fields > MOST_FIELDS) {
        let problem = format!("this file is past the limit of {}", count(MOST_FIELDS, "column|s"));
        return Err(Diagnostic::new(problem, "keep only the columns that the plan needs"));
    }
    let reader = guarded(FORMAT, || SerializedFileReader::new(opened))?;
    check_metadata(&reader)?;
    let columns = reader.metadata().file_metadata().schema().get_fields();

    let mut rows = guarded(FORMAT, || reader.get_row_iter(None))?.with_batch_size(BATCH_ROWS);
    let mut unpacked = UnpackedSize::default();
    let mut number = 0;
    while let Some(cells) = guarded(FORMAT, || {
        rows.next().transpose().map(|row| row.map(|row| cells(row, columns)))
    })? {
        number += 1;
        // The metadata counts a repeated value once, so what the rows really hold is counted too.
        let bytes = cells.iter().map(|(_, cell)| json_size(cell)).sum();
        unpacked.add(bytes as u64)?;
        visit(Row::keyed(number, bytes, cells)?)?;
    }
    Ok(())
}

/// How many fields the footer says that the schema has. `None` for fewer than 15, and for a footer that is damaged.
///
/// A file ends with its footer, the footer's length and `PAR1`. The footer opens with the format's version, and then
/// the length of the schema's list, in Thrift's compact protocol.
fn fields_in_schema(file: &File) -> Option<u64> {
    let footer_end = file.metadata().ok()?.len().checked_sub(8)?;
    let mut footer_length = [0; 4];
    file.read_exact_at(&mut footer_length, footer_end).ok()?;
    let footer_start = footer_end.checked_sub(u32::from_le_bytes(footer_length).into())?;
    let mut opening = [0; 9];
    file.read_exact_at(&mut opening, footer_start).ok()?;
    let [0x15, _version, 0x19, 0xfc, length @ ..] = opening else {
        return None;
    };
    // Seven bits in each byte, the lowest first. The high bit says that another byte follows.
    let last = length.iter().position(|byte| byte & 0x80 == 0)?;
    let bytes = length[..=last].iter().rev();
    Some(bytes.fold(0, |fields, byte| fields << 7 | u64::from(byte & 0x7f)))
}

fn check_metadata(reader: &SerializedFileReader<File>) -> Result<(), Diagnostic> {
    use parquet::basic::Compression::{GZIP, SNAPPY, UNCOMPRESSED, ZSTD};

    let mut unpacked = UnpackedSize::default();
    let mut rows = 0_u64;
    for group in reader.metadata().row_groups() {
        rows = rows.saturating_add(group.num_rows().unsigned_abs());
        for column in group.columns() {
            unpacked.add(column.uncompressed_size().unsigned_abs())?;
            if !matches!(column.compression(), UNCOMPRESSED | SNAPPY | GZIP(_) | ZSTD(_)) {
                let problem = format!(
                    "this file is compressed with {}, which cannot be read",
                    column.compression()
                );
                return Err(Diagnostic::new(problem, "write it again with Snappy, gzip or zstd"));
            }
        }
    }
    check_count(rows)
}

fn cells(row: parquet::record::Row, columns: &[impl AsRef<Type>]) -> Vec<(String, Value)> {
    let mut cells = Vec::new();
    for ((name, field), column) in row.into_columns().into_iter().zip(columns) {
        // The library gives these two types as plain numbers and bytes.
        let value = match (column.as_ref().get_basic_info().logical_type_ref(), &field) {
            (Some(LogicalType::Timestamp(time)), Field::Long(nanoseconds)) if time.unit == TimeUnit::NANOS => {
                iso_time(i128::from(*nanoseconds))
            }
            (Some(LogicalType::Uuid), Field::Bytes(bytes)) => Some(hex::encode(bytes.data()).into()),
            _ => value(&field),
        };
        cells.extend(value.map(|value| (name, with_numbers_as_text(value))));
    }
    cells
}

/// `None` for what has no form in JSON, such as the bytes of an image. Its key is left out, so that a template which
/// reads it is refused.
fn value(field: &Field) -> Option<Value> {
    Some(match field {
        Field::Null => Value::Null,
        Field::Bool(flag) => (*flag).into(),
        Field::Byte(number) => (*number).into(),
        Field::Short(number) => (*number).into(),
        Field::Int(number) => (*number).into(),
        Field::Long(number) => (*number).into(),
        Field::UByte(number) => (*number).into(),
        Field::UShort(number) => (*number).into(),
        Field::UInt(number) => (*number).into(),
        Field::ULong(number) => (*number).into(),
        Field::Double(number) => (*number).into(),
        // By way of its digits, or 0.1 would become 0.10000000149011612.
        Field::Float16(_) | Field::Float(_) => field.to_string().parse::<f64>().ok()?.into(),
        Field::Decimal(_) => field.to_string().trim_end_matches('.').into(),
        Field::Str(text) => text.as_str().into(),
        Field::Bytes(bytes) => str::from_utf8(bytes.data()).ok()?.into(),
        Field::Date(_) | Field::TimeMillis(_) | Field::TimeMicros(_) => field.to_string().into(),
        Field::TimestampMillis(milliseconds) => iso_time(i128::from(*milliseconds) * 1_000_000)?,
        Field::TimestampMicros(microseconds) => iso_time(i128::from(*microseconds) * 1000)?,
        Field::ListInternal(list) => list.elements().iter().map(value).collect::<Option<_>>()?,
        Field::Group(fields) => {
            let fields = fields.get_column_iter();
            fields
                .filter_map(|(key, inner)| Some((key.clone(), value(inner)?)))
                .collect()
        }
        Field::MapInternal(map) => {
            let entry = |(key, inner): &(Field, Field)| Some((cell_text(&value(key)?)?, value(inner)?));
            map.entries().iter().filter_map(entry).collect()
        }
    })
}

/// A time in UTC. Midnight is written as its date alone, because data frames store dates that way.
fn iso_time(nanoseconds: i128) -> Option<Value> {
    let time = TimeZone::UTC.to_datetime(Timestamp::from_nanosecond(nanoseconds).ok()?);
    if time.time() == Time::midnight() {
        return Some(time.date().to_string().into());
    }
    Some(time.to_string().into())
}

/// About as many bytes as the value takes as JSON.
fn json_size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 2,
        Value::Array(entries) => entries.iter().map(json_size).sum(),
        Value::Object(fields) => fields.iter().map(|(key, inner)| key.len() + json_size(inner)).sum(),
        Value::Null | Value::Bool(_) | Value::Number(_) => 4,
    }
}
