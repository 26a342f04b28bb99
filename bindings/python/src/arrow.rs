//! Columns in and tables out, through Arrow's PyCapsule interface.

use std::ffi::CStr;
use std::num::NonZero;
use std::{iter, panic, thread};

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator, make_array};
use arrow_schema::{ArrowError, SchemaRef};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::{column, value_error};

const STREAM: &CStr = c"arrow_array_stream";
/// A thread's share of work between two looks at Ctrl-C.
const SLICE_ROWS: usize = 1 << 15;

type Chunks = Box<dyn Iterator<Item = Result<ArrayRef, ArrowError>> + Send>;

/// Borrows the producer's buffers.
fn import(column: &Bound<'_, PyAny>) -> PyResult<Chunks> {
    if let Some(export) = column.getattr_opt("__arrow_c_stream__")? {
        let capsule = export.call0()?.cast_into::<PyCapsule>()?;
        let stream = capsule.pointer_checked(Some(STREAM))?.cast().as_ptr();
        // SAFETY: A capsule of this name holds a stream, which a consumer may move out.
        let reader = unsafe { ArrayStreamReader::from_raw(stream) };
        return Ok(Box::new(reader.map_err(value_error)?));
    }
    let Some(export) = column.getattr_opt("__arrow_c_array__")? else {
        let found = column.get_type().name()?;
        let message = format!("expected an Arrow column, such as pyarrow.array(...), not {found}");
        return Err(PyTypeError::new_err(message));
    };
    let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) = export.call0()?.extract()?;
    let schema_pointer = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
    let array_pointer = array.pointer_checked(Some(c"arrow_array"))?.cast().as_ptr();
    // SAFETY: Capsules of these names hold an array, which a consumer may move out, and its schema.
    // Both are alive until this function returns.
    let data =
        unsafe { from_ffi(FFI_ArrowArray::from_raw(array_pointer), schema_pointer.as_ref()) };
    Ok(Box::new(iter::once(data.map(make_array))))
}

fn slices(chunk: Result<ArrayRef, ArrowError>) -> Vec<Result<ArrayRef, ArrowError>> {
    let chunk = match chunk {
        Ok(chunk) => chunk,
        Err(error) => return vec![Err(error)],
    };
    let slice = |start: usize| Ok(chunk.slice(start, SLICE_ROWS.min(chunk.len() - start)));
    (0..chunk.len()).step_by(SLICE_ROWS).map(slice).collect()
}

#[pyclass(frozen, module = "shell_classify._native")]
pub struct Scorer(column::Scorer);

impl Scorer {
    /// Scores each slice on a thread of its own, the first on this one.
    fn score_together(&self, slices: &[ArrayRef]) -> PyResult<Vec<RecordBatch>> {
        let score = |slice: &ArrayRef| self.0.score(slice).map_err(PyTypeError::new_err);
        thread::scope(|scope| {
            let others = slices.iter().skip(1).map(|slice| scope.spawn(move || score(slice)));
            let others = others.collect::<Vec<_>>().into_iter();
            let joined = others
                .map(|other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            slices.first().map(score).into_iter().chain(joined).collect()
        })
    }
}

#[pymethods]
impl Scorer {
    #[new]
    fn new(options: &str, fields: Vec<String>) -> PyResult<Self> {
        column::Scorer::new(options, &fields).map(Self).map_err(value_error)
    }

    fn score(&self, column: &Bound<'_, PyAny>, threads: Option<usize>) -> PyResult<Table> {
        let threads = match threads.map(NonZero::new) {
            None => thread::available_parallelism().map_or(1, NonZero::get),
            Some(count) => count.ok_or_else(|| value_error("threads must be at least 1"))?.get(),
        };
        let mut slices = import(column)?.flat_map(slices);
        let mut batches = Vec::new();
        loop {
            let scored = column.py().detach(|| {
                let next: Result<Vec<_>, _> = slices.by_ref().take(threads).collect();
                self.score_together(&next.map_err(value_error)?)
            })?;
            if scored.is_empty() {
                return Ok(Table { schema: self.0.schema.clone(), batches });
            }
            batches.extend(scored);
            column.py().check_signals()?;
        }
    }
}

/// Verdicts, a row for each command, that any Arrow library reads without copying.
#[pyclass(frozen, module = "shell_classify._native")]
pub struct Table {
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

#[pymethods]
impl Table {
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The protocol lets a producer keep its own schema.
        drop(requested_schema);
        let batches = self.batches.clone().into_iter().map(Ok);
        let reader = RecordBatchIterator::new(batches, self.schema.clone());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM)
    }

    fn __len__(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }
}
