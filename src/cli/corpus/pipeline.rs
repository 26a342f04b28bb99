//! Runs a consumer over a corpus on several threads, and collects its results in input order.
//!
//! All threads do the same: take the next chunk, work through it, and hand the result in. Whoever
//! hands in the earliest one that is due collects it, and those that waited for it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use indicatif::ProgressBar;

use super::chunk::{BadRow, Chunk, Row};
use super::reader::Corpus;

/// No chunk is read while those under way are larger than this, in bytes.
const MAX_BYTES_UNDER_WAY: usize = 8 << 20;
/// How many chunks a thread may be ahead of the slowest.
const LEAD_PER_THREAD: usize = 3;
const MAX_THREADS: usize = 64;
/// How many bad rows are told on standard error.
const MAX_COMPLAINTS: u64 = 100;

/// Something to do with each row.
pub(crate) trait Consumer: Sync {
    /// The result for a run of rows.
    type Part: Default + Send;

    /// Sees the first rows before the work starts.
    fn preview(&mut self, _row: &Row) {}

    fn row(&self, row: &Row, part: &mut Self::Part);

    fn bad_row(&self, _row: &BadRow, _part: &mut Self::Part) {}

    /// Whether the part has grown so large that it must be collected before it grows further.
    fn is_full(&self, _part: &Self::Part) -> bool {
        false
    }
}

/// How the reading went.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct Reading {
    pub files: u64,
    pub skipped_files: u64,
    pub bad_rows: u64,
    /// Broken records in transcripts.
    pub skipped_records: u64,
}

impl Reading {
    fn complain(&mut self, complaints: &mut Vec<(String, bool)>, progress: &ProgressBar) {
        for (complaint, is_warning) in complaints.drain(..) {
            let count = if is_warning { &mut self.skipped_records } else { &mut self.bad_rows };
            *count += 1;
            let level = if is_warning { "warning" } else { "error" };
            let text = match *count {
                ..=MAX_COMPLAINTS => &*complaint,
                count if count == MAX_COMPLAINTS + 1 => "further ones are only counted",
                _ => continue,
            };
            // There is nowhere left to report a failure to write to standard error.
            let _ = progress.suspend(|| writeln!(io::stderr(), "{level}: {text}"));
        }
    }
}

#[derive(Default)]
struct Work<P> {
    part: P,
    complaints: Vec<(String, bool)>,
    /// The size of the chunk that it came from.
    bytes: usize,
}

struct Queue<P, F> {
    collect: F,
    reading: Reading,
    /// The number of the chunk whose result is due, and of the next to be read.
    due: usize,
    started: usize,
    bytes_under_way: usize,
    early: BTreeMap<usize, Work<P>>,
    /// Emptied parts, kept for their buffers.
    spare: Vec<Work<P>>,
    outcome: io::Result<()>,
}

struct Pipeline<'a, C: Consumer, F> {
    consumer: &'a C,
    /// The corpus, and the chunk that was read for the preview.
    source: Mutex<(Corpus, Option<Chunk>)>,
    queue: Mutex<Queue<C::Part, F>>,
    moved: Condvar,
    progress: ProgressBar,
    max_lead: usize,
}

impl Corpus {
    /// Passes every row to `consumer`, and its parts to `collect`, which must leave them empty.
    /// Bad rows are also told on standard error. An error from `collect` ends the run.
    pub fn run<C: Consumer>(
        mut self,
        consumer: &mut C,
        collect: impl FnMut(&C, &mut C::Part) -> io::Result<()> + Send,
    ) -> io::Result<Reading> {
        let first = self.next_chunk();
        match &first {
            Some(chunk) => chunk.rows(&mut |row| row.iter().for_each(|row| consumer.preview(row))),
            None => self.progress.suspend(|| anstream::eprintln!("warning: found no commands")),
        }
        let jobs = self.options.jobs.or_else(|| thread::available_parallelism().ok());
        let jobs = jobs.map_or(1, NonZeroUsize::get).min(MAX_THREADS);
        let pipeline = Pipeline {
            consumer,
            progress: self.progress.clone(),
            source: Mutex::new((self, first)),
            queue: Mutex::new(Queue {
                collect,
                reading: Reading::default(),
                due: 0,
                started: 0,
                bytes_under_way: 0,
                early: BTreeMap::new(),
                spare: Vec::new(),
                outcome: Ok(()),
            }),
            moved: Condvar::new(),
            max_lead: jobs * LEAD_PER_THREAD,
        };
        thread::scope(|scope| {
            for _ in 1..jobs {
                // Where a thread cannot be had, the others do its share.
                let _ = thread::Builder::new().spawn_scoped(scope, || pipeline.work());
            }
            pipeline.work();
        });
        pipeline.progress.finish_and_clear();
        let (corpus, _) = &*lock(&pipeline.source);
        let queue = pipeline.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (files, skipped_files) = (corpus.files_read, corpus.files_skipped);
        queue.outcome.map(|()| Reading { files, skipped_files, ..queue.reading })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<C: Consumer, F: FnMut(&C, &mut C::Part) -> io::Result<()>> Pipeline<'_, C, F> {
    fn work(&self) {
        let _alarm = Alarm(self);
        while let Some((number, chunk, mut work)) = self.take() {
            chunk.rows(&mut |row| {
                match row {
                    Ok(row) => self.consumer.row(&row, &mut work.part),
                    Err(row) => {
                        work.complaints.push((row.to_string(), row.is_warning));
                        if !row.is_warning {
                            self.consumer.bad_row(&row, &mut work.part);
                        }
                    }
                }
                // One record may hold any number of rows.
                if self.consumer.is_full(&work.part) || work.complaints.len() > 4096 {
                    self.collect(&mut self.wait_until(|queue| queue.due == number), &mut work);
                }
            });
            drop(chunk);
            self.hand_in(number, work);
        }
    }

    /// Waits until the queue is `ready`, or the run has failed.
    fn wait_until(
        &self,
        ready: impl Fn(&Queue<C::Part, F>) -> bool,
    ) -> MutexGuard<'_, Queue<C::Part, F>> {
        let waited = self
            .moved
            .wait_while(lock(&self.queue), |queue| queue.outcome.is_ok() && !ready(queue));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self) -> Option<(usize, Chunk, Work<C::Part>)> {
        let (corpus, first) = &mut *lock(&self.source);
        let has_room = |queue: &Queue<C::Part, F>| {
            queue.started - queue.due < self.max_lead && queue.bytes_under_way < MAX_BYTES_UNDER_WAY
        };
        self.wait_until(has_room).outcome.as_ref().ok()?;
        let chunk = first.take().or_else(|| corpus.next_chunk())?;
        let mut queue = lock(&self.queue);
        let work = Work { bytes: chunk.bytes.len(), ..queue.spare.pop().unwrap_or_default() };
        queue.bytes_under_way += work.bytes;
        queue.started += 1;
        Some((queue.started - 1, chunk, work))
    }

    fn hand_in(&self, number: usize, work: Work<C::Part>) {
        let queue = &mut *lock(&self.queue);
        queue.early.insert(number, work);
        while let Some(mut work) = queue.early.remove(&queue.due) {
            self.collect(queue, &mut work);
            queue.due += 1;
            queue.bytes_under_way -= work.bytes;
            // The buffers for one huge row are not worth keeping.
            if work.bytes < MAX_BYTES_UNDER_WAY / 16 {
                queue.spare.push(work);
            }
        }
        self.moved.notify_all();
    }

    fn collect(&self, queue: &mut Queue<C::Part, F>, work: &mut Work<C::Part>) {
        if queue.outcome.is_ok() {
            queue.reading.complain(&mut work.complaints, &self.progress);
            queue.outcome = (queue.collect)(self.consumer, &mut work.part);
        } else {
            (work.part, work.complaints) = Default::default();
        }
    }
}

/// Releases the other threads if this one panics, as they would wait for its chunk for ever.
struct Alarm<'a, 'c, C: Consumer, F>(&'a Pipeline<'c, C, F>);

impl<C: Consumer, F> Drop for Alarm<'_, '_, C, F> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(&self.0.queue).outcome = Err(io::Error::other("a thread failed"));
            self.0.moved.notify_all();
        }
    }
}
