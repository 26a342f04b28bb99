//! Bytes that are needed again after the last row, however many there are.

use std::io::{self, BufRead, BufReader, Seek, Write};

use tempfile::SpooledTempFile;

/// More than this goes to an unnamed temporary file.
const MAX_IN_MEMORY: usize = 1 << 20;

pub(crate) struct Spool(SpooledTempFile);

impl Default for Spool {
    fn default() -> Self {
        Self(SpooledTempFile::new(MAX_IN_MEMORY))
    }
}

impl Spool {
    /// Moves `bytes` to the end.
    pub fn append(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let explain = |error| io::Error::other(format!("cannot write a temporary file: {error}"));
        self.0.write_all(bytes).map_err(explain)?;
        bytes.clear();
        Ok(())
    }

    /// Reads from the start.
    pub fn read(&mut self) -> io::Result<impl BufRead> {
        self.0.rewind()?;
        Ok(BufReader::new(&mut self.0))
    }
}
