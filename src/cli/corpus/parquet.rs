//! Parquet, read as JSON lines so that nested fields and lists need no code of their own.

use std::io::{self, Cursor, Read};
use std::panic::{self, AssertUnwindSafe};

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use serde_json::Value;

use super::files::Stream;
use super::names::{listing, same_name};

/// Few enough rows at a time that wide ones do not add up.
const BATCH_ROWS: usize = 256;

/// The rows of a Parquet file, one JSON object a line.
pub(super) fn as_json(mut stream: Stream, wanted: Option<&str>) -> Result<Stream, String> {
    // The index is at the end of the file, and a stream may come from a pipe.
    let mut file = tempfile::tempfile().map_err(|error| error.to_string())?;
    io::copy(&mut stream, &mut file).map_err(|error| error.to_string())?;
    let reader = guarded(|| SerializedFileReader::new(file)).map_err(|error| error.to_string())?;
    let columns = reader.metadata().file_metadata().schema().get_fields();
    let names = columns.iter().map(|column| column.name());
    let is_wanted = |wanted: &str, name| {
        same_name(wanted, name) || wanted.split(['.', '[', '/']).any(|step| same_name(step, name))
    };
    if let Some(wanted) = wanted.filter(|wanted| !names.clone().any(|name| is_wanted(wanted, name)))
    {
        return Err(format!("no column `{wanted}`. The columns are {}", listing(names)));
    }
    let has_command = |name| super::names::command_rank(name).is_some();
    if wanted.is_none()
        && columns.iter().all(|column| column.is_primitive() && !has_command(column.name()))
    {
        let problem = "no column is called `command`; name one with --column";
        return Err(format!("{problem}. The columns are {}", listing(names)));
    }
    let rows = RowIter::from_file_into(Box::new(reader)).with_batch_size(BATCH_ROWS);
    Ok(Box::new(JsonLines { rows, line: Cursor::default() }))
}

/// The row reader panics on some damaged files and unusual types.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> io::Result<T> {
    let damaged = |_| Err(ParquetError::General("the file is damaged or not supported".into()));
    panic::catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(damaged).map_err(io::Error::other)
}

fn to_json(row: Row) -> Value {
    let members = row.into_columns().into_iter().map(|(name, field)| match field {
        Field::Str(text) => (name, text.into()),
        // Some writers do not mark text as such, and it would come out as Base64.
        Field::Bytes(bytes) => (name, String::from_utf8_lossy(bytes.data()).into()),
        field => (name, field.to_json_value()),
    });
    Value::Object(members.collect())
}

struct JsonLines {
    rows: RowIter<'static>,
    line: Cursor<Vec<u8>>,
}

impl Read for JsonLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 {
            let Some(row) = guarded(|| self.rows.next().transpose())? else { return Ok(0) };
            self.line.set_position(0);
            let line = self.line.get_mut();
            line.clear();
            serde_json::to_writer(&mut *line, &guarded(|| Ok(to_json(row)))?)?;
            line.push(b'\n');
        }
        self.line.read(buffer)
    }
}
