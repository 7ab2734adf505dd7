//! Keeps the workspace in step with the disk.
//!
//! Not every editor reports changes (Neovim on Linux does not), so the folders are also listed
//! again from time to time: the longer that takes, the less often.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use aem_ide::CONFIG_FILE;

use super::state::{Shared, State};
use aem_project::{self as project, disk};

const SHORTEST_REST: Duration = Duration::from_millis(750);
const REST_PER_SCAN: u32 = 50;

/// Each file with its time and size.
pub(super) type Listing = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

#[derive(PartialEq, Eq)]
struct Scope {
    roots: BTreeSet<PathBuf>,
    outposts: BTreeSet<PathBuf>,
    configured: Vec<PathBuf>,
}

impl Scope {
    fn of(state: &State) -> Self {
        Self {
            roots: state.roots.clone(),
            outposts: state.outposts.clone(),
            configured: state.workspace.configured_paths(state.workspace.files()),
        }
    }

    fn list(&self) -> Listing {
        let deep = self.roots.iter().flat_map(|root| project::walk(root, None));
        let shallow = self.outposts.iter().flat_map(|folder| project::walk(folder, Some(1)));
        let above = self.roots.iter().chain(&self.outposts).flat_map(|folder| folder.ancestors());
        let named =
            above.map(|folder| folder.join(CONFIG_FILE)).chain(self.configured.iter().cloned());
        let stamped = |path: PathBuf| {
            let stamp = path.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len())));
            (path, stamp)
        };
        let found = deep.chain(shallow).filter(|path| project::is_ours(path));
        found.chain(named.filter(|path| path.is_file())).map(stamped).collect()
    }
}

pub(super) fn run(shared: &Shared) {
    loop {
        let scope = Scope::of(&shared.state.lock());
        let started = Instant::now();
        let listing = scope.list();
        let rest = SHORTEST_REST.max(started.elapsed() * REST_PER_SCAN);
        if shared.state.lock().on_disk != listing {
            // The listing may be out of date by now, and changes are rare: list again, under the lock.
            shared.announce(State::rescan);
        }
        std::thread::sleep(rest);
    }
}

impl State {
    pub(super) fn rescan(&mut self) {
        // A config that has just been read may name more files.
        let mut scope = None;
        while scope.as_ref() != Some(&Scope::of(self)) {
            let listing = scope.insert(Scope::of(self)).list();
            let before = std::mem::replace(&mut self.on_disk, listing.clone());
            for path in before.keys().filter(|path| !listing.contains_key(*path)) {
                self.reload(path);
            }
            for (path, _) in listing.iter().filter(|(path, stamp)| before.get(*path) != Some(stamp))
            {
                self.reload(path);
            }
        }
    }

    /// Takes a file's text from the disk, unless the editor has it.
    pub(super) fn reload(&mut self, path: &Path) {
        match (self.open.contains_key(path), self.on_disk.contains_key(path)) {
            (true, _) => {}
            (false, true) => {
                self.edit(|workspace| workspace.set_file(path, disk::read(path)));
            }
            (false, false) => self.edit(|workspace| workspace.remove_file(path)),
        }
    }
}
