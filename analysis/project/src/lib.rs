//! Finds the files that some paths stand for, and those that they need.

pub mod disk;

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use aem_diagnostics::{FileId, wording};
use aem_ide::{BASELINE_FILE, CONFIG_FILE, DocumentKind, Layout, Overrides, Workspace, WorldFiles};
use ignore::WalkBuilder;

pub const EXTENSIONS: [&str; 4] = ["pddl", "hddl", "story", "plan"];

/// The nearest of each above a file applies to it.
pub const SETTINGS: [&str; 2] = [CONFIG_FILE, BASELINE_FILE];

/// A domain may lie in a home folder, which is not to be read whole.
const MAX_DEPTH_BELOW_DOMAIN: usize = 3;

pub const COMPILED_MARK: &str = "; Written by `aem compile`, which will replace this file.\n";

pub struct Project {
    pub workspace: Workspace,
    pub layout: Layout,
}

impl Project {
    pub fn load(paths: &[PathBuf], overrides: Overrides) -> std::io::Result<Self> {
        let mut workspace = Workspace::default();
        workspace.overrides = overrides;
        let (mut chosen, named) = load_paths(&mut workspace, paths)?;
        // An `aem.toml` brings its worlds with it, wherever their files are.
        for path in
            workspace.configured_paths(chosen.iter().copied()).iter().filter(|it| it.is_file())
        {
            chosen.insert(load(&mut workspace, path));
        }
        load_surroundings(&mut workspace, &chosen, &named);
        let layout = workspace.layout_of(&chosen, &named);
        Ok(Self { workspace, layout })
    }

    /// For a command that works on one world. `None` where there is none, or a file cannot be read.
    pub fn narrow_to_one_world(&mut self) -> anyhow::Result<Option<WorldFiles>> {
        let Self { workspace, layout } = self;
        layout.plans.clear();
        layout.worlds.retain(|world| world.problem.is_some());
        let is_source = |it: &WorldFiles| !workspace.text(it.domain).starts_with(COMPILED_MARK);
        if layout.worlds.iter().any(is_source) {
            layout.worlds.retain(is_source);
        }
        let problems = layout.worlds.iter().filter_map(|world| world.story.or(world.problem));
        let names = problems.take(5).map(|file| wording::code(shown(workspace.path(file))));
        anyhow::ensure!(
            layout.worlds.len() <= 1,
            "there are {} worlds here: choose one, such as {}",
            layout.worlds.len(),
            wording::series(names, "or")
        );
        Ok(if workspace.is_readable(layout) { layout.worlds.first().copied() } else { None })
    }

    /// Loads the other worlds that an edit could affect: those that share a folder with these, or lie below a domain.
    pub fn load_neighbours(&mut self) {
        let folder_of = |file: FileId| self.workspace.path(file).with_file_name("");
        let folders: BTreeSet<PathBuf> =
            self.layout.files.iter().map(|&it| folder_of(it)).collect();
        let homes: BTreeSet<PathBuf> =
            self.layout.worlds.iter().map(|it| folder_of(it.domain)).collect();
        load_from(&mut self.workspace, folders.iter().map(PathBuf::as_path), |_| true);
        for path in homes.iter().flat_map(|home| walk(home, Some(MAX_DEPTH_BELOW_DOMAIN))) {
            load(&mut self.workspace, &path);
        }
    }
}

/// The files that the paths stand for, and those of them that were named themselves.
pub fn load_paths(
    workspace: &mut Workspace,
    paths: &[PathBuf],
) -> std::io::Result<(BTreeSet<FileId>, Vec<FileId>)> {
    let mut chosen = BTreeSet::new();
    let mut named = Vec::new();
    for path in paths {
        let path = absolute(path)?;
        if path.is_dir() {
            chosen.extend(walk(&path, None).into_iter().map(|it| load(workspace, &it)));
        } else {
            named.push(load(workspace, &path));
        }
    }
    chosen.extend(&named);
    Ok((chosen, named))
}

/// From the current folder, where that is near.
pub fn shown(path: &Path) -> String {
    static FOLDER: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    let relative = pathdiff::diff_paths(path, &*FOLDER).filter(|it| !it.starts_with("../.."));
    relative.as_deref().unwrap_or(path).display().to_string()
}

/// Without `..`, so that one file has one path.
fn absolute(path: &Path) -> std::io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let mut resolved = PathBuf::new();
    for component in path.components() {
        resolved.push(component);
        if component == Component::ParentDir {
            resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
        }
    }
    Ok(resolved)
}

pub fn is_ours(path: &Path) -> bool {
    let has_extension =
        |wanted: &&str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    EXTENSIONS.iter().any(has_extension) || is_setting(path)
}

pub fn is_setting(path: &Path) -> bool {
    SETTINGS.iter().any(|name| path.ends_with(name))
}

/// Our files in a folder, less those that are hidden or that `.gitignore` names. One that cannot be
/// listed is given too, so that reading it reports why.
pub fn walk(folder: &Path, depth: Option<usize>) -> Vec<PathBuf> {
    let mut builder = WalkBuilder::new(folder);
    builder.max_depth(depth).require_git(false).git_global(false).sort_by_file_name(Ord::cmp);
    let paths = builder.build().filter_map(|entry| match entry {
        Ok(entry) => {
            Some(entry.into_path()).filter(|it| is_ours(it) && (it.is_file() || !it.exists()))
        }
        Err(ignore::Error::WithPath { path, .. }) => Some(path),
        Err(_) => None,
    });
    paths.collect()
}

fn load(workspace: &mut Workspace, path: &Path) -> FileId {
    workspace.file_id(path).unwrap_or_else(|| workspace.set_file(path, disk::read(path)))
}

/// Loads what the `chosen` files may belong with: their settings, and the files around them.
fn load_surroundings(workspace: &mut Workspace, chosen: &BTreeSet<FileId>, named: &[FileId]) {
    let folder_of = |file: &FileId| workspace.path(*file).parent().map(Path::to_owned);
    let folders: BTreeSet<PathBuf> = chosen.iter().filter_map(folder_of).collect();
    let beside: BTreeSet<PathBuf> = named.iter().filter_map(folder_of).collect();
    let is_named =
        |kind| named.iter().filter(|&&file| workspace.kind(file) == Some(kind)).count() == 1;
    let is_pair = is_named(DocumentKind::Domain) && is_named(DocumentKind::Problem);

    let above: BTreeSet<&Path> = folders.iter().flat_map(|folder| folder.ancestors()).collect();
    let settings = above.iter().flat_map(|folder| SETTINGS.map(|name| folder.join(name)));
    for path in settings.filter(|it| it.is_file()) {
        load(workspace, &path);
    }
    for path in workspace.configured_paths(workspace.files()).iter().filter(|path| path.is_file()) {
        load(workspace, path);
    }
    // A pair lacks nothing but its story file.
    let is_needed = |path: &Path| !is_pair || path.extension().is_some_and(|it| it == "story");
    load_from(workspace, beside.iter().map(PathBuf::as_path), is_needed);
    if is_pair {
        return;
    }
    let layout = workspace.layout_of(chosen, named);
    if layout.has_unpaired_file() || layout.worlds.iter().any(|&it| workspace.is_guess(it)) {
        load_from(workspace, folders.iter().filter_map(|folder| folder.parent()), |_| true);
    }
}

fn load_from<'p>(
    workspace: &mut Workspace,
    folders: impl Iterator<Item = &'p Path>,
    is_needed: impl Fn(&Path) -> bool,
) {
    let entries = folders.flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
    let paths =
        entries.map(|entry| entry.path()).filter(|it| is_ours(it) && is_needed(it) && it.is_file());
    for path in paths.collect::<BTreeSet<_>>() {
        load(workspace, &path);
    }
}
