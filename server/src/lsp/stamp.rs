//! Tells whether a file has changed, without reading it.

use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    modified: Option<SystemTime>,
    length: u64,
}

impl Stamp {
    /// `None` where there is no such file.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(|it| it.is_file())?;
        Some(Self { modified: file.modified().ok(), length: file.len() })
    }
}
