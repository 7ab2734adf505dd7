//! The files, by path. A clone is a snapshot, which another thread can query until the next change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aem_diagnostics::{Edit, FileId};
use aem_semantics::link::Linked;
use aem_semantics::lower::{Domain, Problem, Story};
use aem_semantics::wording::Wording;
use aem_semantics::{Document, DocumentKind, Header};
use aem_syntax::{Parse, TextRange, TextSize};
use line_index::LineIndex;
use salsa::Setter;

use crate::db::{self, RootDatabase, WorldKey};
use crate::source::{self, FileList, SourceFile, Status};
use crate::{Overrides, WorldFiles, lines};

/// The largest file that aem reads.
pub const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(Clone, Default)]
pub struct Workspace {
    pub(crate) db: RootDatabase,
    /// By id.
    sources: Arc<Vec<SourceFile>>,
    /// The files that have been set or removed since a [`crate::Tracker`] last looked.
    pub(crate) edited: BTreeSet<FileId>,
    pub overrides: Overrides,
}

impl Workspace {
    /// An empty workspace that calls `log` with the name of each query that it runs, and with
    /// `kept NAME` for each whose old result it looks at and finds still good.
    pub fn observed(log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { db: RootDatabase::observed(log), ..Self::default() }
    }

    /// Gives a file its text, or the reason that it has none.
    pub fn set_file(&mut self, path: &Path, contents: Result<String, String>) -> FileId {
        match contents {
            Ok(text) if text.len() > MAX_FILE_BYTES => self.set_file(path, Err(Self::too_large())),
            Ok(text) => self.update(path, text, Status::Read),
            Err(reason) => self.update(path, String::new(), Status::Unreadable(reason)),
        }
    }

    /// The reason for not reading a file of more than [`MAX_FILE_BYTES`].
    pub fn too_large() -> String {
        format!("it is larger than the limit of {} MB", MAX_FILE_BYTES >> 20)
    }

    pub fn remove_file(&mut self, path: &Path) {
        if self.file_id(path).is_some() {
            self.update(path, String::new(), Status::Removed);
        }
    }

    /// One that shares nothing with this, and has the files that are `wanted` under the same ids.
    pub(crate) fn copy(&self, wanted: impl Fn(FileId) -> bool) -> Self {
        let mut copy = Self { overrides: self.overrides.clone(), ..Self::default() };
        for source in self.sources.iter() {
            let path = source.path(&self.db);
            if wanted(source.id(&self.db)) {
                copy.update(
                    path,
                    source.text(&self.db).to_owned(),
                    source.status(&self.db).clone(),
                );
            } else {
                copy.update(path, String::new(), Status::Removed);
            }
        }
        copy
    }

    /// Sets only what differs, since salsa takes every write for a change.
    fn update(&mut self, path: &Path, text: String, status: Status) -> FileId {
        let known = FileList::get(&self.db).by_path(&self.db).get(path).copied();
        let file = known.unwrap_or_else(|| self.add_file(path));
        let db = &mut self.db;
        if file.text(db) != text {
            file.set_text(db).to(text);
        }
        if *file.status(db) != status {
            file.set_status(db).to(status);
        }
        let headers = file.read_headers(db);
        if file.headers(db) != headers {
            file.set_headers(db).to(headers);
        }
        self.edited.insert(file.id(db));
        file.id(db)
    }

    fn add_file(&mut self, path: &Path) -> SourceFile {
        let id = FileId(self.sources.len() as u32);
        let db = &mut self.db;
        let file =
            SourceFile::new(db, id, path.to_owned(), Status::Read, String::new(), Vec::new());
        // Taken out and put back, so that loading many files does not copy the list for each.
        let list = FileList::get(db);
        let mut by_path = list.set_by_path(db).to(BTreeMap::new());
        by_path.insert(path.to_owned(), file);
        list.set_by_path(db).to(by_path);
        Arc::make_mut(&mut self.sources).push(file);
        file
    }

    pub(crate) fn source(&self, file: FileId) -> SourceFile {
        self.sources[file.0 as usize]
    }

    pub fn file_id(&self, path: &Path) -> Option<FileId> {
        source::file_at(&self.db, path).map(|file| file.id(&self.db))
    }

    /// In the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        source::all_files(&self.db).map(|file| file.id(&self.db))
    }

    pub fn path(&self, file: FileId) -> &Path {
        self.source(file).path(&self.db)
    }

    pub fn text(&self, file: FileId) -> &str {
        self.source(file).text(&self.db)
    }

    pub fn line_index(&self, file: FileId) -> &LineIndex {
        self.source(file).line_index(&self.db)
    }

    /// With its line ending.
    pub(crate) fn line_at(&self, file: FileId, offset: TextSize) -> TextRange {
        self.source(file).line_at(&self.db, offset)
    }

    pub fn unreadable(&self, file: FileId) -> Option<&str> {
        match self.source(file).status(&self.db) {
            Status::Unreadable(reason) => Some(reason),
            Status::Read | Status::Removed => None,
        }
    }

    /// What the file holds, if it is one of ours. A domain may have its problem with it.
    pub fn kind(&self, file: FileId) -> Option<DocumentKind> {
        self.source(file).kind(&self.db)
    }

    pub(crate) fn header(&self, file: FileId, kind: DocumentKind) -> Option<&Header> {
        self.source(file).header(&self.db, kind)
    }

    pub(crate) fn documents(&self, file: FileId) -> Vec<Document> {
        self.source(file).documents(&self.db)
    }

    pub(crate) fn document(&self, file: FileId, kind: DocumentKind) -> Option<Document> {
        self.source(file).document(&self.db, kind)
    }

    pub(crate) fn parse(&self, file: FileId) -> &Parse {
        self.source(file).parse(&self.db)
    }

    pub(crate) fn key(&self, world: WorldFiles) -> WorldKey<'_> {
        let source = |file: Option<FileId>| file.map(|file| self.source(file));
        WorldKey::new(
            &self.db,
            self.source(world.domain),
            source(world.problem),
            source(world.story),
        )
    }

    pub(crate) fn lowered(&self, files: WorldFiles) -> Lowered<'_> {
        let key = self.key(files);
        Lowered {
            domain: db::domain(&self.db, self.source(files.domain)),
            problem: db::problem(&self.db, key),
            story: db::story(&self.db, key),
            linked: db::linked(&self.db, key),
        }
    }

    /// The file as the formatter would write it, unless it has syntax errors.
    pub fn formatted(&self, file: FileId) -> Option<String> {
        self.kind(file)?;
        if self.parse(file).is_transcript {
            // Its lines tell the steps from the rest.
            return Some(self.text(file).to_owned());
        }
        let mark = if self.text(file).starts_with('\u{feff}') { "\u{feff}" } else { "" };
        Some(mark.to_owned() + &aem_syntax::format(self.parse(file), self.line_ending(file))?)
    }

    /// The name of its problem.
    pub fn world_name(&self, world: WorldFiles) -> String {
        self.lowered(world).problem.and_then(|it| it.name.as_deref()).unwrap_or_default().to_owned()
    }

    /// Where its trained manager is kept: beside the problem, and named after the story file if it has one.
    pub fn model_path(&self, world: WorldFiles) -> PathBuf {
        self.beside(world, ".manager.safetensors")
    }

    /// The folder of its playtests, named in the same way.
    pub fn playtests_path(&self, world: WorldFiles) -> PathBuf {
        self.beside(world, ".playtests")
    }

    /// False where its story file says `(:manager none)`.
    pub fn runs_a_manager(&self, world: WorldFiles) -> bool {
        self.lowered(world).story.is_none_or(|story| story.has_manager)
    }

    pub fn wording(&self, world: WorldFiles) -> Wording {
        self.lowered(world).story.map(|it| it.wording.wording.clone()).unwrap_or_default()
    }

    fn beside(&self, world: WorldFiles, suffix: &str) -> PathBuf {
        let problem = world.problem.unwrap_or(world.domain);
        let mut name =
            self.path(world.story.unwrap_or(problem)).file_stem().unwrap_or_default().to_owned();
        name.push(suffix);
        self.path(problem).with_file_name(name)
    }

    /// The name of the world's story file.
    pub fn story_name(&self, world: WorldFiles) -> Option<String> {
        Some(self.path(world.story?).file_name()?.display().to_string())
    }

    /// How the file ends its lines.
    pub fn line_ending(&self, file: FileId) -> &'static str {
        lines::line_ending(self.text(file))
    }

    pub(crate) fn match_line_ending(&self, edit: &mut Edit) {
        if edit.text.contains('\n') {
            let line_ending = self.line_ending(edit.span.file);
            edit.text = edit.text.replace("\r\n", "\n").replace('\n', line_ending);
        }
    }
}

/// A world's files as lowered and linked.
#[derive(Clone, Copy)]
pub(crate) struct Lowered<'a> {
    pub(crate) domain: &'a Domain,
    pub(crate) problem: Option<&'a Problem>,
    pub(crate) story: Option<&'a Story>,
    pub(crate) linked: &'a Linked,
}

impl<'a> Lowered<'a> {
    pub(crate) fn notes(
        self,
    ) -> impl DoubleEndedIterator<Item = (FileId, &'a aem_semantics::Notes)> {
        let problem = self.problem.map(|it| (it.file, &it.notes));
        let story = self.story.map(|it| (it.file, &it.notes));
        [Some((self.domain.file, &self.domain.notes)), problem, story].into_iter().flatten()
    }
}
