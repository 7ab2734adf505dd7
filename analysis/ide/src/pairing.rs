//! Which files make a world together.
//!
//! Pairing reads paths, headers and `aem.toml`, and its result has no span in a file that an author
//! types PDDL in. So nearly every edit leaves it as it is.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aem_diagnostics::{Diagnostic, FileId, Rule, wording};
use aem_semantics::{DocumentKind, Name};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Database;
use toml::Spanned;

use crate::source::{SourceFile, all_files, file_at};
use crate::{Layout, Workspace, WorldFiles, config};

#[salsa::tracked]
pub(crate) fn layout(db: &dyn Database) -> Arc<Layout> {
    Arc::new(pair(db, &NamedFiles::default()))
}

/// The files that a command line names one by one.
#[derive(Default)]
pub(crate) struct NamedFiles {
    all: Vec<SourceFile>,
    /// The domain and the problem, where there is just one of each.
    pair: Option<(SourceFile, SourceFile)>,
}

impl NamedFiles {
    pub(crate) fn new(db: &dyn Database, all: Vec<SourceFile>) -> Self {
        let only =
            |kind| all.iter().copied().filter(|it| it.kind(db) == Some(kind)).exactly_one().ok();
        let pair = only(DocumentKind::Domain).zip(only(DocumentKind::Problem));
        Self { all, pair }
    }
}

pub(crate) fn pair(db: &dyn Database, named: &NamedFiles) -> Layout {
    let files = all_files(db).collect_vec();
    let broken = files.iter().filter(|file| file.is_broken(db));
    let mut pairer = Pairer {
        db,
        named,
        files: &files,
        broken_folders: broken.map(|file| file.folder(db)).collect(),
        worlds: Vec::new(),
        layout: Layout { files: files.iter().map(|it| it.id(db)).collect(), ..Layout::default() },
    };
    pairer.add_configured_worlds();
    pairer.add_named_pair();
    let placed = pairer.worlds.iter().flat_map(|it| [it.problem, it.story]).flatten().collect();
    pairer.add_problems(&placed);
    pairer.add_stories_and_plans(&placed);
    pairer.add_lone_domains();
    pairer.finish()
}

/// A file's partner, or else the candidates that tie.
type Choice = Result<SourceFile, Vec<SourceFile>>;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Group {
    domain: SourceFile,
    problem: Option<SourceFile>,
    story: Option<SourceFile>,
}

impl Group {
    fn ids(self, db: &dyn Database) -> WorldFiles {
        WorldFiles {
            domain: self.domain.id(db),
            problem: self.problem.map(|file| file.id(db)),
            story: self.story.map(|file| file.id(db)),
        }
    }
}

struct Pairer<'a> {
    db: &'a dyn Database,
    named: &'a NamedFiles,
    files: &'a [SourceFile],
    /// A broken file has its own error, and is probably the partner that one beside it lacks.
    broken_folders: FxHashSet<&'a Path>,
    worlds: Vec<Group>,
    layout: Layout,
}

impl<'a> Pairer<'a> {
    fn files_with(&self, kind: DocumentKind) -> impl Iterator<Item = SourceFile> + use<'a> {
        let db = self.db;
        self.files.iter().copied().filter(move |file| file.header(db, kind).is_some())
    }

    fn add_configured_worlds(&mut self) {
        let db = self.db;
        for &file in self.files.iter().filter(|file| file.is_config(db)) {
            for pairing in &config::config(db, file).pairings {
                let domain = self.configured(file, &pairing.domain, DocumentKind::Domain);
                let problem = self.configured(file, &pairing.problem, DocumentKind::Problem);
                let story = pairing.story.as_ref();
                let story = story.and_then(|it| self.configured(file, it, DocumentKind::Story));
                let (Some(domain), Some(_)) = (domain, problem) else { continue };
                let world = Group { domain, problem, story };
                if !self.worlds.contains(&world) {
                    self.worlds.push(world);
                }
            }
        }
    }

    /// Reports it if there is none.
    fn configured(
        &mut self,
        config: SourceFile,
        path: &Spanned<PathBuf>,
        kind: DocumentKind,
    ) -> Option<SourceFile> {
        let db = self.db;
        let found = file_at(db, &config::resolve(config.folder(db), path.get_ref()));
        let found = found.filter(|file| file.header(db, kind).is_some());
        if found.is_none() {
            let message =
                format!("there is no {} at `{}`", kind.keyword(), path.get_ref().display());
            self.layout.config_errors.push(config::invalid(config.id(db), path.span(), message));
        }
        found
    }

    fn add_named_pair(&mut self) {
        let Some((domain, problem)) = self.named.pair else { return };
        let problem = Some(problem);
        if !self.worlds.iter().any(|it| it.domain == domain && it.problem == problem) {
            self.worlds.retain(|world| world.problem != problem);
            self.worlds.push(Group { domain, problem, story: None });
        }
    }

    fn add_problems(&mut self, placed: &FxHashSet<SourceFile>) {
        let kind = DocumentKind::Domain;
        let domains = Candidates::new(self.db, kind, self.files_with(kind));
        for problem in self.files_with(DocumentKind::Problem).filter(|it| !placed.contains(it)) {
            match self.domain_for(problem, &domains) {
                Ok(domain) => {
                    self.worlds.push(Group { domain, problem: Some(problem), story: None });
                }
                Err(tied) => self.leave_unpaired(problem, &tied),
            }
        }
    }

    fn add_stories_and_plans(&mut self, placed: &FxHashSet<SourceFile>) {
        let problems = self.worlds.iter().filter_map(|world| world.problem).unique();
        let problems = Candidates::new(self.db, DocumentKind::Problem, problems);
        for story in self.files_with(DocumentKind::Story).filter(|it| !placed.contains(it)) {
            match self.problem_for(story, &problems) {
                Ok(problem) => self.add_story(problem, story),
                Err(tied) => self.leave_unpaired(story, &tied),
            }
        }
        for plan in self.files_with(DocumentKind::Plan) {
            match self.problem_for(plan, &problems) {
                Ok(problem) => self.add_plan(problem, plan),
                Err(tied) => self.leave_unpaired(plan, &tied),
            }
        }
    }

    /// A second story for one problem makes a second world.
    fn add_story(&mut self, problem: SourceFile, story: SourceFile) {
        let Some(world) = self.worlds.iter_mut().find(|it| it.problem == Some(problem)) else {
            return;
        };
        let told = Group { story: Some(story), ..*world };
        if world.story.is_none() { *world = told } else { self.worlds.push(told) }
    }

    /// Of the problem's worlds, one whose story file was named comes first.
    fn add_plan(&mut self, problem: SourceFile, plan: SourceFile) {
        let worlds = self.worlds.iter().filter(|world| world.problem == Some(problem));
        let is_named = |world: &Group| world.story.is_some_and(|it| self.named.all.contains(&it));
        if let Some(world) = worlds.min_by_key(|world| !is_named(world)) {
            self.layout.plans.push((plan.id(self.db), world.ids(self.db)));
        }
    }

    fn add_lone_domains(&mut self) {
        let used: FxHashSet<SourceFile> = self.worlds.iter().map(|world| world.domain).collect();
        for domain in self.files_with(DocumentKind::Domain).filter(|it| !used.contains(it)) {
            self.worlds.push(Group { domain, problem: None, story: None });
        }
    }

    fn finish(mut self) -> Layout {
        let db = self.db;
        self.worlds.sort_by_key(|world| {
            (world.problem.unwrap_or(world.domain).path(db), world.story.map(|it| it.path(db)))
        });
        Layout { worlds: self.worlds.iter().map(|world| world.ids(db)).collect(), ..self.layout }
    }

    fn leave_unpaired(&mut self, file: SourceFile, tied: &[SourceFile]) {
        let db = self.db;
        if !tied.is_empty() || !self.broken_folders.contains(file.folder(db)) {
            self.layout.unpaired.insert(file.id(db), tied.iter().map(|it| it.id(db)).collect());
        }
    }

    /// The domain that the problem names, or else the only one beside it.
    fn domain_for(&self, problem: SourceFile, domains: &Candidates<'_>) -> Choice {
        let db = self.db;
        let named = domains.named(problem.partner_name(db));
        let beside = domains.in_folder(problem.folder(db));
        let has_own_domain = problem.header(db, DocumentKind::Domain).is_some();
        if has_own_domain && (named.is_empty() || named.contains(&problem)) {
            return Ok(problem);
        }
        match (named, beside) {
            (_, []) if self.broken_folders.contains(problem.folder(db)) => Err(Vec::new()),
            ([], &[only]) => Ok(only),
            _ => domains.closest_named(problem),
        }
    }

    fn problem_for(&self, file: SourceFile, problems: &Candidates<'_>) -> Choice {
        if let Some((_, problem)) = self.named.pair
            && self.named.all.contains(&file)
        {
            return Ok(problem);
        }
        if file.partner_name(self.db).is_some() {
            return problems.closest_named(file);
        }
        let folders = file.folder(self.db).ancestors().take(2);
        closest(
            self.db,
            file,
            &folders.flat_map(|it| problems.in_folder(it)).copied().collect_vec(),
        )
    }
}

/// The domains or the problems that another file can belong to.
struct Candidates<'a> {
    db: &'a dyn Database,
    kind: DocumentKind,
    by_name: FxHashMap<&'a Name, Vec<SourceFile>>,
    by_folder: BTreeMap<&'a Path, Vec<SourceFile>>,
}

impl<'a> Candidates<'a> {
    fn new(
        db: &'a dyn Database,
        kind: DocumentKind,
        files: impl Iterator<Item = SourceFile>,
    ) -> Self {
        let mut all = Self { db, kind, by_name: FxHashMap::default(), by_folder: BTreeMap::new() };
        for file in files {
            all.by_folder.entry(file.folder(db)).or_default().push(file);
            if let Some(name) = file.name_as(db, kind) {
                all.by_name.entry(name).or_default().push(file);
            }
        }
        all
    }

    fn named(&self, name: Option<&Name>) -> &[SourceFile] {
        name.and_then(|name| self.by_name.get(name)).map_or(&[], Vec::as_slice)
    }

    fn in_folder(&self, folder: &Path) -> &[SourceFile] {
        self.by_folder.get(folder).map_or(&[], Vec::as_slice)
    }

    /// Of those that have the name which `file` asks for.
    fn closest_named(&self, file: SourceFile) -> Choice {
        let Some(name) = file.partner_name(self.db) else { return Err(Vec::new()) };
        // None is closer than one beside it, and there may be a namesake in every folder.
        let mut beside = self.in_folder(file.folder(self.db)).to_vec();
        beside.retain(|it| it.name_as(self.db, self.kind) == Some(name));
        closest(self.db, file, if beside.is_empty() { self.named(Some(name)) } else { &beside })
    }
}

/// The nearest by folder, and then by file name.
fn closest(db: &dyn Database, file: SourceFile, candidates: &[SourceFile]) -> Choice {
    let stem = |file: SourceFile| file.path(db).file_stem().unwrap_or_default().to_string_lossy();
    let number_in = |stem: &str| {
        stem.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u64>().ok())
    };
    let own_stem = stem(file);
    let own_number = number_in(&own_stem);
    let likeness = |other: &SourceFile| {
        let there = other.folder(db).components();
        let steps = file.folder(db).components().zip(there.clone());
        let shared = steps.take_while(|(left, right)| left == right).count();
        let other_stem = stem(*other);
        // `satprob03` goes with `satdom03`, and not with `dom03`.
        let has_same_number = own_number.is_some() && own_number == number_in(&other_stem);
        let distance =
            has_same_number.then(|| Reverse(strsim::levenshtein(&own_stem, &other_stem)));
        (shared, Reverse(there.count()), own_stem == other_stem, distance)
    };
    let best = candidates.iter().copied().max_set_by_key(likeness);
    if let [only] = best[..] { Ok(only) } else { Err(best) }
}

impl SourceFile {
    pub(crate) fn name_as(self, db: &dyn Database, kind: DocumentKind) -> Option<&Name> {
        self.header(db, kind)?.name.as_ref()
    }

    /// The domain that a problem asks for, or the problem that a story or a plan does.
    pub(crate) fn partner_name(self, db: &dyn Database) -> Option<&Name> {
        self.headers(db).last()?.belongs_to.as_ref()
    }

    /// Whether it is nothing that aem can read.
    pub(crate) fn is_broken(self, db: &dyn Database) -> bool {
        self.kind(db).is_none() && !self.is_setting(db)
    }
}

impl Workspace {
    pub(crate) fn unpaired_file(&self, file: FileId, tied: &[FileId]) -> Diagnostic {
        let source = self.source(file);
        let is_problem = self.header(file, DocumentKind::Problem).is_some();
        let lacking = if is_problem { "domain" } else { "problem" };
        let message = match (source.partner_name(&self.db), tied) {
            (Some(name), []) => format!("no {lacking} named `{name}` was found"),
            (None, []) => format!("no {lacking} was found for this file"),
            _ => {
                let names = tied.iter().take(4).map(|&it| {
                    let name: PathBuf = self.path(it).iter().tail(2).collect();
                    wording::code(name.display())
                });
                format!("this file's {lacking} could be {}", wording::series(names, "or"))
            }
        };
        let advice = match self.kind(file) {
            Some(DocumentKind::Plan) => "Name it in a first line: `;;!problem: NAME`.",
            _ => "Give the files together on the command line, or add a `[[world]]` to `aem.toml`.",
        };
        let document = self.documents(file).pop();
        let range =
            document.map(|it| it.belongs_to().map_or(it.title.focus(), |word| word.range()));
        let span = source.span(&self.db, range.unwrap_or_default());
        Diagnostic::new(Rule::UnpairedFile, span, message).note(advice)
    }
}
