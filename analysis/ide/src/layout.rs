//! The worlds of a workspace, and the part of them that a command line asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use aem_diagnostics::{Diagnostic, FileId};
use aem_semantics::DocumentKind;
use itertools::Itertools;

use crate::Workspace;
use crate::pairing::{self, NamedFiles};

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
        self.domain == file || self.problem == Some(file) || self.story == Some(file)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub worlds: Vec<WorldFiles>,
    pub plans: Vec<(FileId, WorldFiles)>,
    /// The files to report on, whether they are part of a world or not.
    pub files: BTreeSet<FileId>,
    /// The files that found no partner, each with the candidates that tied, if any did.
    pub(crate) unpaired: BTreeMap<FileId, Vec<FileId>>,
    /// The paths in `[[world]]` tables that lead to nothing.
    pub(crate) config_errors: Vec<Diagnostic>,
}

impl Layout {
    /// The worlds that the file is part of, or that it is a plan for. A domain's own problem comes
    /// before others that use it.
    pub fn worlds_of(&self, file: FileId) -> impl Iterator<Item = WorldFiles> {
        let own = self.worlds.iter().filter(move |it| it.problem == Some(file));
        let others =
            self.worlds.iter().filter(move |it| it.contains(file) && it.problem != Some(file));
        let planned = self.plans.iter().filter(move |(plan, _)| *plan == file).map(|it| &it.1);
        own.chain(others).chain(planned).copied()
    }

    /// The domains of the worlds that the files are part of, each with all its worlds.
    pub(crate) fn domains_of(&self, files: &BTreeSet<FileId>) -> BTreeMap<FileId, Vec<WorldFiles>> {
        let mut domains = BTreeMap::new();
        for world in &self.worlds {
            if world.iter().any(|file| files.contains(&file)) {
                domains.insert(world.domain, Vec::new());
            }
        }
        for &world in &self.worlds {
            if let Some(worlds) = domains.get_mut(&world.domain) {
                worlds.push(world);
            }
        }
        domains
    }

    pub fn has_unpaired_file(&self) -> bool {
        !self.unpaired.is_empty()
    }

    pub(crate) fn has_pairing_error(&self, file: FileId) -> bool {
        self.unpaired.contains_key(&file)
            || self.config_errors.iter().any(|it| it.span.file == file)
    }

    pub fn has_world(&self) -> bool {
        self.worlds.iter().any(|world| world.problem.is_some())
    }

    /// A domain stands for all its worlds, unless some of them are chosen by another file.
    fn keep_worlds_of(&mut self, chosen: &BTreeSet<FileId>) {
        self.plans.retain(|(plan, _)| chosen.contains(plan));
        let is_singled_out = |world: &WorldFiles| {
            world.iter().skip(1).any(|file| chosen.contains(&file))
                || self.plans.iter().any(|it| it.1 == *world)
        };
        let narrowed: BTreeSet<FileId> =
            self.worlds.iter().filter(|it| is_singled_out(it)).map(|it| it.domain).collect();
        self.worlds.retain(|it| {
            is_singled_out(it) || (chosen.contains(&it.domain) && !narrowed.contains(&it.domain))
        });
    }
}

impl Workspace {
    /// Of all the files.
    pub fn layout(&self) -> &Layout {
        pairing::layout(&self.db)
    }

    /// The worlds that the `chosen` files are part of. One domain and one problem among the `named`
    /// files are a pair whatever they say.
    pub fn layout_of(&self, chosen: &BTreeSet<FileId>, named: &[FileId]) -> Layout {
        let named = named.iter().unique().map(|&file| self.source(file)).collect();
        let mut layout = pairing::pair(&self.db, &NamedFiles::new(&self.db, named));
        layout.keep_worlds_of(chosen);

        let mut files = chosen.clone();
        files.extend(layout.worlds.iter().flat_map(|world| world.iter()));
        let above = |&file: &FileId| [self.config_above(file), self.baseline_above(file)];
        let settings = files.iter().flat_map(above).flatten().collect_vec();
        files.extend(settings);
        files.extend(self.lost_stories(&layout));
        files.extend(self.broken_partners(chosen, &layout));

        layout.unpaired.retain(|file, _| files.contains(file));
        layout.config_errors.retain(|error| files.contains(&error.span.file));
        Layout { files, ..layout }
    }

    /// A story file that cannot be read or paired may belong to a world beside it, and would change its verdicts.
    fn lost_stories(&self, layout: &Layout) -> Vec<FileId> {
        let folders: BTreeSet<&Path> =
            layout.worlds.iter().filter_map(|it| Some(self.folder(it.problem?))).collect();
        let is_lost_story = |&file: &FileId| {
            self.path(file).extension().is_some_and(|it| it == "story")
                && folders.contains(self.folder(file))
                && (self.kind(file).is_none() || layout.has_pairing_error(file))
        };
        self.files().filter(is_lost_story).collect()
    }

    /// The files that are nothing that aem can read, near a chosen file that is in no world. They may be why.
    fn broken_partners(&self, chosen: &BTreeSet<FileId>, layout: &Layout) -> Vec<FileId> {
        let mut folders = BTreeSet::new();
        for &file in chosen.iter().filter(|&&it| self.kind(it).is_some()) {
            if layout.worlds_of(file).all(|world| world.problem.is_none()) {
                folders.extend(self.folder(file).ancestors().take(2));
            }
        }
        let broken = self.files().filter(|&it| self.source(it).is_broken(&self.db));
        broken.filter(|&it| folders.contains(self.folder(it))).collect()
    }

    /// Whether the problem names another domain than this, which may be in a file that was not loaded.
    pub fn is_guess(&self, world: WorldFiles) -> bool {
        let Some(problem) = world.problem else { return false };
        let name = self.source(world.domain).name_as(&self.db, DocumentKind::Domain);
        name.is_none() || name != self.source(problem).partner_name(&self.db)
    }

    fn folder(&self, file: FileId) -> &Path {
        self.source(file).folder(&self.db)
    }
}
