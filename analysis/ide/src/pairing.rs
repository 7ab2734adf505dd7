//! Which files make a world together.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use aem_diagnostics::{Diagnostic, FileId, Rule, Span, wording};
use aem_semantics::{DocumentKind, Name};
use itertools::Itertools;
use toml::Spanned;

use crate::{Workspace, config};

/// With no problem, a domain that is checked by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorldFiles {
    pub domain: FileId,
    pub problem: Option<FileId>,
    pub story: Option<FileId>,
}

impl WorldFiles {
    pub fn iter(self) -> impl Iterator<Item = FileId> {
        [Some(self.domain), self.problem, self.story].into_iter().flatten()
    }

    pub fn contains(self, file: FileId) -> bool {
        self.iter().any(|own| own == file)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub worlds: Vec<WorldFiles>,
    pub plans: Vec<(FileId, WorldFiles)>,
    /// The files to report on, whether they are part of a world or not.
    pub files: BTreeSet<FileId>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Layout {
    /// The worlds that the file is part of, or that it is a plan for.
    pub fn worlds_of(&self, file: FileId) -> impl Iterator<Item = WorldFiles> {
        let planned = self.plans.iter().filter(move |(plan, _)| *plan == file).map(|it| it.1);
        let worlds = self.worlds.iter().copied().filter(move |world| world.contains(file));
        // A domain's own problem comes before others that use it.
        worlds.sorted_by_key(move |world| world.problem != Some(file)).chain(planned)
    }

    pub fn has_unpaired_file(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.rule == Rule::UnpairedFile)
    }

    pub fn has_world(&self) -> bool {
        self.worlds.iter().any(|world| world.problem.is_some())
    }
}

impl Workspace {
    /// Pairs all the files.
    pub fn layout(&self) -> Layout {
        self.pair(None, &[])
    }

    /// The worlds that the `chosen` files are part of. One domain and one problem among the `named`
    /// files are a pair whatever they say.
    pub fn layout_of(&self, chosen: &BTreeSet<FileId>, named: &[FileId]) -> Layout {
        let only = |kind| {
            named
                .iter()
                .copied()
                .unique()
                .filter(|&it| self.kind(it) == Some(kind))
                .exactly_one()
                .ok()
        };
        let pair = only(DocumentKind::Domain).zip(only(DocumentKind::Problem));
        let pair = pair.map(|(domain, problem)| WorldFiles {
            domain,
            problem: Some(problem),
            story: None,
        });
        let mut layout = self.pair(pair, named);
        layout.plans.retain(|(plan, _)| chosen.contains(plan));

        let is_singled_out = |world: &WorldFiles| {
            world.iter().skip(1).any(|file| chosen.contains(&file))
                || layout.plans.iter().any(|it| it.1 == *world)
        };
        let narrowed: BTreeSet<FileId> =
            layout.worlds.iter().filter(|it| is_singled_out(it)).map(|it| it.domain).collect();
        layout.worlds.retain(|it| {
            is_singled_out(it) || (chosen.contains(&it.domain) && !narrowed.contains(&it.domain))
        });

        layout.files = layout
            .worlds
            .iter()
            .flat_map(|world| world.iter())
            .chain(chosen.iter().copied())
            .collect();
        let configs: Vec<FileId> =
            layout.files.iter().filter_map(|&file| self.config_above(file)).collect();
        layout.files.extend(configs);
        // A story file that cannot be read may be this world's, and would change its verdicts.
        let folders: BTreeSet<&Path> =
            layout.worlds.iter().filter_map(|it| Some(self.folder(it.problem?))).collect();
        let is_lost_story = |&file: &FileId| {
            self.path(file).extension().is_some_and(|it| it == "story")
                && folders.contains(self.folder(file))
                && (self.kind(file).is_none()
                    || layout.diagnostics.iter().any(|it| it.span.file == file))
        };
        let lost: Vec<FileId> = self.files().filter(is_lost_story).collect();
        layout.files.extend(lost);
        let broken = self.broken_partners(chosen, &layout);
        layout.files.extend(broken);
        layout.diagnostics.retain(|diagnostic| layout.files.contains(&diagnostic.span.file));
        layout
    }

    /// The files that are nothing that aem can read, near a chosen file that is in no world. They may be why.
    fn broken_partners(&self, chosen: &BTreeSet<FileId>, layout: &Layout) -> Vec<FileId> {
        let mut folders = BTreeSet::new();
        for &file in chosen.iter().filter(|&&it| self.kind(it).is_some()) {
            if layout.worlds_of(file).all(|world| world.problem.is_none()) {
                folders.extend(self.folder(file).ancestors().take(2));
            }
        }
        self.files().filter(|&it| self.is_broken(it) && folders.contains(self.folder(it))).collect()
    }

    /// Whether the problem names another domain than this, which may be in a file that was not loaded.
    pub fn is_guess(&self, world: WorldFiles) -> bool {
        world.problem.is_some_and(|problem| !self.is_wanted_by(world.domain, problem))
    }

    fn pair(&self, pair: Option<WorldFiles>, named: &[FileId]) -> Layout {
        let mut layout = Layout { files: self.files().collect(), ..Layout::default() };
        layout.worlds = self.configured_worlds(&mut layout.diagnostics);
        if let Some(pair) = pair
            .filter(|it| !layout.worlds.iter().any(|old| WorldFiles { story: None, ..*old } == *it))
        {
            layout.worlds.retain(|world| world.problem != pair.problem);
            layout.worlds.push(pair);
        }
        let of_kind =
            |kind| self.files().filter(|&it| self.header(it, kind).is_some()).collect_vec();
        let (domains, problems) = (of_kind(DocumentKind::Domain), of_kind(DocumentKind::Problem));
        let placed: BTreeSet<FileId> =
            layout.worlds.iter().flat_map(|world| world.iter().skip(1)).collect();

        for &problem in problems.iter().filter(|it| !placed.contains(it)) {
            match self.domain_for(problem, &domains) {
                Ok(domain) => {
                    layout.worlds.push(WorldFiles { domain, problem: Some(problem), story: None })
                }
                Err(rivals) => layout.diagnostics.extend(self.unpaired(problem, "domain", &rivals)),
            }
        }
        let problems: Vec<FileId> =
            layout.worlds.iter().filter_map(|world| world.problem).unique().collect();
        let problem_for = |file: FileId| match pair.and_then(|pair| pair.problem) {
            Some(problem) if named.contains(&file) => Ok(problem),
            _ => self.problem_for(file, &problems),
        };
        for story in of_kind(DocumentKind::Story).into_iter().filter(|it| !placed.contains(it)) {
            match problem_for(story) {
                Ok(problem) => add_story(&mut layout.worlds, problem, story),
                Err(rivals) => layout.diagnostics.extend(self.unpaired(story, "problem", &rivals)),
            }
        }
        for plan in of_kind(DocumentKind::Plan) {
            match problem_for(plan) {
                Ok(problem) => {
                    let worlds =
                        layout.worlds.iter().filter(|world| world.problem == Some(problem));
                    let world = worlds
                        .min_by_key(|it| !it.story.is_some_and(|story| named.contains(&story)));
                    layout.plans.extend(world.map(|&world| (plan, world)));
                }
                Err(rivals) => layout.diagnostics.extend(self.unpaired(plan, "problem", &rivals)),
            }
        }

        let used: BTreeSet<FileId> = layout.worlds.iter().map(|world| world.domain).collect();
        let lone = domains.into_iter().filter(|domain| !used.contains(domain));
        layout.worlds.extend(lone.map(|domain| WorldFiles { domain, problem: None, story: None }));
        layout.worlds.sort_by_key(|it| {
            (self.path(it.problem.unwrap_or(it.domain)), it.story.map(|it| self.path(it)))
        });
        layout
    }

    fn configured_worlds(&self, diagnostics: &mut Vec<Diagnostic>) -> Vec<WorldFiles> {
        let mut worlds = Vec::new();
        for file in self.files().filter(|&file| self.is_config(file)) {
            let mut find = |path: &Spanned<PathBuf>, kind: DocumentKind| {
                let found = self.file_id(&self.resolve(file, path.get_ref()));
                let found = found.filter(|&it| self.header(it, kind).is_some());
                if found.is_none() {
                    let message =
                        format!("there is no {} at `{}`", kind.keyword(), path.get_ref().display());
                    diagnostics.push(config::invalid(file, path.span(), message));
                }
                found
            };
            for pairing in &self.config(file).pairings {
                let domain = find(&pairing.domain, DocumentKind::Domain);
                let problem = find(&pairing.problem, DocumentKind::Problem);
                let story = pairing.story.as_ref().and_then(|it| find(it, DocumentKind::Story));
                worlds.extend(domain.filter(|_| problem.is_some()).map(|domain| WorldFiles {
                    domain,
                    problem,
                    story,
                }));
            }
        }
        worlds.into_iter().unique().collect()
    }

    fn folder(&self, file: FileId) -> &Path {
        self.path(file).parent().unwrap_or(Path::new(""))
    }

    fn wanted_by(&self, file: FileId) -> Option<&Name> {
        self.headers(file).last()?.belongs_to.as_ref()
    }

    fn is_wanted_by(&self, candidate: FileId, file: FileId) -> bool {
        let is_problem = self.header(file, DocumentKind::Problem).is_some();
        let wanted = if is_problem { DocumentKind::Domain } else { DocumentKind::Problem };
        let name = self.header(candidate, wanted).and_then(|header| header.name.as_ref());
        name.is_some() && name == self.wanted_by(file)
    }

    /// The domain that the problem names, or else the only one beside it.
    fn domain_for(&self, problem: FileId, domains: &[FileId]) -> Result<FileId, Vec<FileId>> {
        if domains.contains(&problem) && self.is_wanted_by(problem, problem) {
            return Ok(problem);
        }
        let is_beside = |file: &FileId| self.folder(*file) == self.folder(problem);
        let named: Vec<FileId> =
            domains.iter().copied().filter(|&it| self.is_wanted_by(it, problem)).collect();
        if !domains.iter().any(is_beside) && self.has_broken_neighbour(problem) {
            return Err(Vec::new());
        }
        match domains.iter().copied().filter(is_beside).exactly_one() {
            _ if named.is_empty() && domains.contains(&problem) => Ok(problem),
            Ok(only) if named.is_empty() => Ok(only),
            _ => self.closest(problem, &named),
        }
    }

    fn problem_for(&self, file: FileId, problems: &[FileId]) -> Result<FileId, Vec<FileId>> {
        let fits = |problem: &FileId| match self.wanted_by(file) {
            Some(_) => self.is_wanted_by(*problem, file),
            None => self.folder(file).ancestors().take(2).any(|it| it == self.folder(*problem)),
        };
        self.closest(file, &problems.iter().copied().filter(fits).collect_vec())
    }

    /// The nearest by folder and then by file name, or else those that tie.
    fn closest(&self, file: FileId, candidates: &[FileId]) -> Result<FileId, Vec<FileId>> {
        let stem = |file: FileId| self.path(file).file_stem().unwrap_or_default().to_string_lossy();
        let number = |file: FileId| {
            let stem = stem(file);
            stem.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u64>().ok())
        };
        let likeness = |other: &&FileId| {
            let (here, there) = (self.folder(file).components(), self.folder(**other).components());
            let shared = here.zip(there.clone()).take_while(|(left, right)| left == right).count();
            let has_same_number = number(file).is_some() && number(file) == number(**other);
            let (own, others) = (stem(file), stem(**other));
            // `satprob03` goes with `satdom03`, and not with `dom03`.
            let distance = has_same_number.then(|| Reverse(strsim::levenshtein(&own, &others)));
            (shared, Reverse(there.count()), own == others, distance)
        };
        match candidates.iter().max_set_by_key(likeness)[..] {
            [&best] => Ok(best),
            ref tied => Err(tied.iter().map(|&&it| it).collect()),
        }
    }

    /// Such a file has its own error, and is probably the missing partner.
    fn has_broken_neighbour(&self, file: FileId) -> bool {
        let mut neighbours = self.files().filter(|&it| self.folder(it) == self.folder(file));
        neighbours.any(|it| self.is_broken(it))
    }

    fn is_broken(&self, file: FileId) -> bool {
        self.kind(file).is_none() && !self.is_config(file)
    }

    fn unpaired(&self, file: FileId, lacking: &str, rivals: &[FileId]) -> Option<Diagnostic> {
        if rivals.is_empty() && self.has_broken_neighbour(file) {
            return None;
        }
        let message = match (self.wanted_by(file), rivals) {
            (Some(name), []) => format!("no {lacking} named `{name}` was found"),
            (None, []) => format!("no {lacking} was found for this file"),
            _ => {
                let names = rivals.iter().take(4).map(|&it| {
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
        Some(
            Diagnostic::new(
                Rule::UnpairedFile,
                Span::new(file, range.unwrap_or_default()),
                message,
            )
            .note(advice),
        )
    }
}

/// A second story for one problem makes a second world.
fn add_story(worlds: &mut Vec<WorldFiles>, problem: FileId, story: FileId) {
    let Some(world) = worlds.iter_mut().find(|world| world.problem == Some(problem)) else {
        return;
    };
    let told = WorldFiles { story: Some(story), ..*world };
    if world.story.is_none() { *world = told } else { worlds.push(told) }
}
