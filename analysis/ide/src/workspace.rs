//! The files, by path. A clone is a snapshot, which another thread can query until the next change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aem_diagnostics::FileId;
use aem_semantics::link::Linked;
use aem_semantics::lower::{Domain, Problem, Story};
use aem_semantics::wording::Wording;
use aem_semantics::{Document, DocumentKind, Header};
use line_index::LineIndex;
use salsa::Setter;

use crate::db::{self, RootDatabase, SourceFile, WorldKey};
use crate::{Overrides, WorldFiles, lines};

/// The largest file that aem reads.
pub const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(Clone, Default)]
pub struct Workspace {
    pub(crate) db: RootDatabase,
    files: Arc<Files>,
    pub overrides: Overrides,
}

#[derive(Clone, Default)]
struct Files {
    /// By id. A removed file keeps its place, since salsa never frees an input.
    entries: Vec<Entry>,
    ids: BTreeMap<PathBuf, FileId>,
}

#[derive(Clone)]
struct Entry {
    path: PathBuf,
    source: SourceFile,
    status: Status,
}

#[derive(Clone, PartialEq, Eq)]
enum Status {
    Read,
    Unreadable(String),
    Removed,
}

impl Workspace {
    /// An empty workspace that calls `log` with the name of each query that it runs.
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

    fn update(&mut self, path: &Path, text: String, status: Status) -> FileId {
        let Some(&id) = self.files.ids.get(path) else {
            let files = Arc::make_mut(&mut self.files);
            let id = FileId(files.entries.len() as u32);
            // Fast Downward calls its plans `sas_plan`.
            let is_plan = !["pddl", "hddl", "story"].iter().any(|it| has_extension(path, it));
            let source = SourceFile::new(&self.db, id, is_plan, text);
            files.entries.push(Entry { path: path.to_owned(), source, status });
            files.ids.insert(path.to_owned(), id);
            return id;
        };
        if self.text(id) != text {
            self.source(id).set_text(&mut self.db).to(text);
        }
        if self.entry(id).status != status {
            Arc::make_mut(&mut self.files).entries[id.0 as usize].status = status;
        }
        id
    }

    fn entry(&self, file: FileId) -> &Entry {
        &self.files.entries[file.0 as usize]
    }

    pub fn file_id(&self, path: &Path) -> Option<FileId> {
        self.files.ids.get(path).copied().filter(|&id| self.entry(id).status != Status::Removed)
    }

    /// In the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.files.ids.values().copied().filter(|&id| self.entry(id).status != Status::Removed)
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.entry(file).path
    }

    pub fn text(&self, file: FileId) -> &str {
        self.source(file).text(&self.db)
    }

    pub fn line_index(&self, file: FileId) -> &LineIndex {
        db::lines(&self.db, self.source(file))
    }

    pub fn unreadable(&self, file: FileId) -> Option<&str> {
        if let Status::Unreadable(reason) = &self.entry(file).status { Some(reason) } else { None }
    }

    /// What the file holds, if it is one of ours. A domain may have its problem with it.
    pub fn kind(&self, file: FileId) -> Option<DocumentKind> {
        self.headers(file).first().map(|header| header.kind)
    }

    pub(crate) fn headers(&self, file: FileId) -> &[Header] {
        let is_pddl = self.unreadable(file).is_none() && !self.is_config(file);
        if is_pddl { db::headers(&self.db, self.source(file)) } else { &[] }
    }

    pub(crate) fn header(&self, file: FileId, kind: DocumentKind) -> Option<&Header> {
        self.headers(file).iter().find(|header| header.kind == kind)
    }

    pub(crate) fn documents(&self, file: FileId) -> Vec<Document> {
        db::documents(&self.db, self.source(file))
    }

    pub(crate) fn document(&self, file: FileId, kind: DocumentKind) -> Option<Document> {
        db::document(&self.db, self.source(file), kind)
    }

    pub(crate) fn source(&self, file: FileId) -> SourceFile {
        self.entry(file).source
    }

    pub(crate) fn parse(&self, file: FileId) -> &aem_syntax::Parse {
        db::parse(&self.db, self.source(file))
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

    pub(crate) fn pieces(&self, files: WorldFiles) -> Pieces<'_> {
        let key = self.key(files);
        Pieces {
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
        self.pieces(world).problem.and_then(|it| it.name.as_deref()).unwrap_or_default().to_owned()
    }

    /// Where its trained manager is kept: beside the problem, and named after the story file if it has one.
    pub fn model_path(&self, world: WorldFiles) -> PathBuf {
        self.beside(world, ".manager.safetensors")
    }

    /// The folder of its playtests, named in the same way.
    pub fn playtests_path(&self, world: WorldFiles) -> PathBuf {
        self.beside(world, ".playtests")
    }

    pub fn wording(&self, world: WorldFiles) -> Wording {
        self.pieces(world).story.map(|it| it.wording.wording.clone()).unwrap_or_default()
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
}

/// A world's files as lowered and linked.
#[derive(Clone, Copy)]
pub(crate) struct Pieces<'a> {
    pub(crate) domain: &'a Domain,
    pub(crate) problem: Option<&'a Problem>,
    pub(crate) story: Option<&'a Story>,
    pub(crate) linked: &'a Linked,
}

impl<'a> Pieces<'a> {
    pub(crate) fn notes(
        self,
    ) -> impl DoubleEndedIterator<Item = (FileId, &'a aem_semantics::Notes)> {
        let problem = self.problem.map(|it| (it.file, &it.notes));
        let story = self.story.map(|it| (it.file, &it.notes));
        [Some((self.domain.file, &self.domain.notes)), problem, story].into_iter().flatten()
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
