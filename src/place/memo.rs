//! Facts by path, each fetched once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

/// So many are searched in turn. Most verdicts need a few, or none.
const MAX_FIRST: usize = 32;
const USUAL_BYTES: usize = 512;

pub(super) struct Memo<T>(RefCell<Known<T>>);

struct Known<T> {
    /// The first paths, one after another.
    paths: Vec<u8>,
    /// With where each of those ends.
    first: Vec<(usize, T)>,
    later: Option<BTreeMap<OsString, T>>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::new(Known { paths: Vec::new(), first: Vec::new(), later: None }))
    }
}

impl<T: Clone> Memo<T> {
    pub fn known(&self, path: &Path) -> Option<T> {
        let (known, mut start) = (self.0.borrow(), 0);
        let is_it = |(end, _): &&(usize, T)| {
            let start = std::mem::replace(&mut start, *end);
            known.paths[start..*end] == *path.as_os_str().as_encoded_bytes()
        };
        let among_first = known.first.iter().find(is_it).map(|(_, fact)| fact);
        among_first.or_else(|| known.later.as_ref()?.get(path.as_os_str())).cloned()
    }

    pub fn get(&self, path: &Path, fetch: impl FnOnce() -> T) -> T {
        self.known(path).unwrap_or_else(|| {
            let fact = fetch();
            let Known { paths, first, later } = &mut *self.0.borrow_mut();
            if first.len() < MAX_FIRST {
                paths.reserve(USUAL_BYTES.saturating_sub(paths.len()));
                paths.extend_from_slice(path.as_os_str().as_encoded_bytes());
                first.push((paths.len(), fact.clone()));
            } else {
                later.get_or_insert_default().insert(path.into(), fact.clone());
            }
            fact
        })
    }
}
