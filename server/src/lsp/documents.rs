//! The text of each file: from the editor's buffer, saved or not, and otherwise from the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use aem_diagnostics::FileId;
use aem_ide::{WideEncoding, Workspace, WorldFiles, index_lines};
use aem_project::disk;
use itertools::Itertools;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use super::convert;
use super::scanner::{Listing, Scope};

const MAX_WORLDS_PER_FILE: usize = 5;

fn path_on_disk(url: &Url) -> Option<PathBuf> {
    let path = url.to_file_path().ok()?;
    // Neovim's address for a buffer with no name is `file://`.
    (url.scheme() == "file" && path.file_name().is_some()).then_some(path)
}

/// A buffer that has not been saved yet gets a path in a folder that does not exist. Any other with no
/// file, such as the `git:` side of a diff, is a copy that would compete with the original, and gets none.
fn path_of_new_buffer(url: &Url, language: &str) -> Option<PathBuf> {
    if !["untitled", "file"].contains(&url.scheme()) {
        return None;
    }
    let name = Some(url.path().trim_start_matches('/')).filter(|it| !it.is_empty());
    let mut path = Path::new("/untitled:").join(name.unwrap_or("untitled"));
    if !aem_project::is_ours(&path) {
        path.add_extension(if language == "plan" { "plan" } else { "pddl" });
    }
    Some(path)
}

struct OpenDocument {
    url: Url,
    version: i32,
}

/// The file that was last opened or edited. Its worlds are searched first.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub(super) file: FileId,
    pub(super) since: Instant,
}

#[derive(Default)]
pub(super) struct Documents {
    pub(super) workspace: Workspace,
    /// How the editor counts columns. `None` for UTF-8.
    pub(super) encoding: Option<WideEncoding>,
    pub(super) focus: Option<Focus>,
    pub(super) roots: BTreeSet<PathBuf>,
    /// Folders that are read without their subfolders, for the sake of a file outside the roots.
    stray_folders: BTreeSet<PathBuf>,
    pub(super) on_disk: Listing,
    open: BTreeMap<PathBuf, OpenDocument>,
}

impl Documents {
    pub(super) fn open_files(&self) -> impl Iterator<Item = FileId> {
        self.open.keys().filter_map(|path| self.workspace.file_id(path))
    }

    /// The first few of those that each open file belongs to.
    pub(super) fn open_worlds(&self) -> impl Iterator<Item = WorldFiles> {
        let worlds_of = |file| self.workspace.layout().worlds_of(file).take(MAX_WORLDS_PER_FILE);
        self.open_files().flat_map(worlds_of).unique()
    }

    fn path(&self, url: &Url) -> Option<PathBuf> {
        let buffer = || self.open.iter().find(|(_, document)| document.url == *url);
        path_on_disk(url).or_else(|| Some(buffer()?.0.clone()))
    }

    pub(super) fn file(&self, url: &Url) -> Option<FileId> {
        self.workspace.file_id(&self.path(url)?)
    }

    /// As the editor spells it, if it has the file open.
    pub(super) fn url(&self, file: FileId) -> Url {
        let path = self.workspace.path(file);
        match self.open.get(path) {
            Some(document) => document.url.clone(),
            None => Url::from_file_path(path).expect("a file from the disk has an absolute path"),
        }
    }

    pub(super) fn version(&self, file: FileId) -> Option<i32> {
        self.open.get(self.workspace.path(file)).map(|document| document.version)
    }

    fn set_text(&mut self, path: &Path, text: String) {
        let file = self.workspace.set_file(path, Ok(text));
        self.focus = Some(Focus { file, since: Instant::now() });
    }

    pub(super) fn open(&mut self, document: TextDocumentItem) {
        let TextDocumentItem { uri, language_id, version, text } = document;
        let saved = path_on_disk(&uri);
        let is_saved = saved.is_some();
        let Some(path) = saved.or_else(|| path_of_new_buffer(&uri, &language_id)) else { return };
        self.open.insert(path.clone(), OpenDocument { url: uri, version });
        self.set_text(&path, text);
        if !is_saved || self.on_disk.contains_key(&path) {
            return;
        }
        // A new file or one outside the roots: look for its partners as `aem check FILE` would.
        for folder in path.ancestors().skip(1).take(2) {
            if !self.roots.contains(folder) {
                self.stray_folders.insert(folder.to_owned());
            }
            self.rescan();
            let file = self.workspace.file_id(&path);
            let layout = self.workspace.layout();
            let world = file.and_then(|file| layout.worlds_of(file).next());
            if world.is_some_and(|world| !self.workspace.is_guess(world)) {
                break;
            }
        }
    }

    pub(super) fn change(
        &mut self,
        url: &Url,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) {
        let Some(path) = self.path(url) else { return };
        let Some(file) = self.workspace.file_id(&path) else { return };
        let Some(document) = self.open.get_mut(&path) else { return };
        document.version = version;
        let is_lost = self.workspace.unreadable(file).is_some();
        if is_lost && changes.iter().all(|change| change.range.is_some()) {
            return;
        }
        let mut text = self.workspace.text(file).to_owned();
        for (position, change) in changes.into_iter().enumerate() {
            let Some(range) = change.range else {
                text = change.text;
                continue;
            };
            let index =
                if position == 0 { self.workspace.line_index(file) } else { &index_lines(&text) };
            let range = convert::text_range(&text, index, self.encoding, range);
            text.replace_range(std::ops::Range::<usize>::from(range), &change.text);
        }
        self.set_text(&path, text);
    }

    pub(super) fn close(&mut self, url: &Url) {
        let Some(path) = self.path(url) else { return };
        if self.open.remove(&path).is_some() {
            let open = &self.open;
            self.stray_folders.retain(|folder| {
                open.keys().any(|path| path.ancestors().take(3).any(|it| it == folder))
            });
            self.rescan();
            self.reload(&path);
        }
    }

    pub(super) fn changed_on_disk(&mut self, urls: impl Iterator<Item = Url>) {
        self.rescan();
        // A change can be too quick to show in a file's time.
        for path in urls.filter_map(|url| path_on_disk(&url)) {
            self.reload(&path);
        }
    }

    pub(super) fn scope(&self) -> Scope {
        Scope {
            roots: self.roots.clone(),
            stray_folders: self.stray_folders.clone(),
            configured: self.workspace.configured_paths(self.workspace.files()),
        }
    }

    pub(super) fn rescan(&mut self) {
        let mut scope = self.scope();
        loop {
            let listing = scope.list();
            let before = std::mem::replace(&mut self.on_disk, listing.clone());
            for path in before.keys().filter(|path| !listing.contains_key(*path)) {
                self.reload(path);
            }
            for (path, stamp) in &listing {
                if before.get(path) != Some(stamp) {
                    self.reload(path);
                }
            }
            // A config that has just been read may name more files.
            if std::mem::replace(&mut scope, self.scope()) == scope {
                return;
            }
        }
    }

    /// Takes a file's text from the disk, unless the editor has it.
    fn reload(&mut self, path: &Path) {
        if self.open.contains_key(path) {
            return;
        }
        if self.on_disk.contains_key(path) {
            self.workspace.set_file(path, disk::read(path));
        } else {
            self.workspace.remove_file(path);
        }
    }
}
