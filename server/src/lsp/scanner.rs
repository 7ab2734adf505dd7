//! Keeps the workspace in step with the disk.
//!
//! Not every editor reports changes (Neovim on Linux does not), so the folders are also listed
//! again from time to time: the longer that takes, the less often.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use aem_project as project;

use super::documents::Documents;
use super::stamp::Stamp;
use super::state::Shared;

const SHORTEST_REST: Duration = Duration::from_millis(750);
const REST_PER_SCAN: u32 = 50;

pub(super) type Listing = BTreeMap<PathBuf, Option<Stamp>>;

/// Where the workspace's files are looked for.
#[derive(PartialEq, Eq)]
pub(super) struct Scope {
    pub(super) roots: BTreeSet<PathBuf>,
    /// Without their subfolders.
    pub(super) stray_folders: BTreeSet<PathBuf>,
    /// The files that an `aem.toml` names.
    pub(super) configured: Vec<PathBuf>,
}

impl Scope {
    pub(super) fn list(&self) -> Listing {
        let deep = self.roots.iter().flat_map(|root| project::walk(root, None));
        let shallow = self.stray_folders.iter().flat_map(|folder| project::walk(folder, Some(1)));
        let above =
            self.roots.iter().chain(&self.stray_folders).flat_map(|folder| folder.ancestors());
        let settings = above.flat_map(|folder| project::SETTINGS.map(|name| folder.join(name)));
        let named = settings.chain(self.configured.iter().cloned());
        let stamped = |path: PathBuf| {
            let stamp = Stamp::of(&path);
            (path, stamp)
        };
        let found = deep.chain(shallow).filter(|path| project::is_ours(path));
        found.chain(named.filter(|path| path.is_file())).map(stamped).collect()
    }
}

pub(super) fn run(shared: &Shared) {
    loop {
        let scope = shared.state.lock().documents.scope();
        let started = Instant::now();
        let listing = scope.list();
        let rest = SHORTEST_REST.max(started.elapsed() * REST_PER_SCAN);
        if shared.state.lock().documents.on_disk != listing {
            // The listing may be out of date by now, and changes are rare: list again, under the lock.
            shared.announce(|state| state.edit(Documents::rescan));
        }
        std::thread::sleep(rest);
    }
}
