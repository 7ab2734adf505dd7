//! The playtests of one world, a file each.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Playtest;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Deserialize, Serialize)]
struct Versioned<T> {
    aem_playtest: u32,
    #[serde(flatten)]
    contents: T,
}

/// The default has no folder. It stores nothing, and touches no file and no clock.
#[derive(Debug, Default)]
pub struct Archive {
    folder: Option<PathBuf>,
    pub playtests: Vec<(PathBuf, Playtest)>,
    /// Each file that was skipped, and why.
    pub damaged: Vec<(PathBuf, String)>,
}

fn read(path: &Path) -> anyhow::Result<Playtest> {
    ensure!(path.metadata()?.len() <= MAX_BYTES, "it is too large to be a playtest");
    let bytes = fs::read(path)?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let Versioned { aem_playtest: version, contents } =
        serde_json::from_slice::<Versioned<serde_json::Value>>(bytes)
            .context("it is damaged, or is not a playtest")?;
    ensure!(version <= VERSION, "it is in format {version}, which needs a newer aem");
    serde_json::from_value(contents).context("it is damaged")
}

impl Archive {
    pub fn open(folder: PathBuf) -> Self {
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let paths = paths
            .filter(|path| path.extension().is_some_and(|it| it == "json") && path.is_file())
            .sorted();
        let mut archive = Self { folder: Some(folder), ..Self::default() };
        for path in paths {
            match read(&path) {
                Ok(playtest) => archive.playtests.push((path, playtest)),
                Err(why) => archive.damaged.push((path, format!("{why:#}"))),
            }
        }
        archive
    }

    pub(crate) fn has_folder(&self) -> bool {
        self.folder.is_some()
    }

    /// For a new playtest, with its path. It is partly random, so that two testers' files can be merged.
    pub(crate) fn new_name(&self) -> Option<(String, PathBuf)> {
        let folder = self.folder.as_ref()?;
        let seconds = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let name = format!("{seconds}-{:08x}", RandomState::new().hash_one(seconds) as u32);
        let path = folder.join(format!("{name}.json"));
        Some((name, path))
    }

    pub(crate) fn find(&self, name: &str) -> Option<&(PathBuf, Playtest)> {
        self.playtests.iter().find(|(path, _)| path.file_stem().is_some_and(|it| it == name))
    }

    /// Of those that can be resumed, with its name.
    pub(crate) fn latest(&self) -> Option<(&str, &Playtest)> {
        let (path, playtest) = self.playtests.iter().rfind(|(_, it)| it.journal.is_some())?;
        Some((path.file_stem()?.to_str()?, playtest))
    }

    /// Whether another `aem play` has gone on with the game since this one read or wrote it.
    pub(crate) fn is_overtaken(&self, path: &Path) -> bool {
        let known = self.playtests.iter().find(|(other, _)| other == path);
        known.zip(read(path).ok()).is_some_and(|((_, known), now)| *known != now)
    }

    /// In one step.
    pub(crate) fn store(&mut self, playtest: Playtest, path: &Path) -> anyhow::Result<()> {
        let folder = path.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::Builder::new().make_in(&folder, |it| fs::File::create_new(it))?;
        let versioned = Versioned { aem_playtest: VERSION, contents: &playtest };
        writeln!(file, "{}", serde_json::to_string_pretty(&versioned)?)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        self.playtests.retain(|(other, _)| other != path);
        self.playtests.push((path.to_owned(), playtest));
        Ok(())
    }

    /// The mean from 1 to 5, and how many there are.
    pub fn rating_of(&self, plot_point: &str) -> Option<(f64, usize)> {
        let ratings = self
            .playtests
            .iter()
            .filter_map(|(_, it)| it.ratings.plot_points.get(plot_point))
            .collect_vec();
        if ratings.is_empty() {
            return None;
        }
        let total: f64 = ratings.iter().map(|it| f64::from(it.rating.0)).sum();
        Some((total / ratings.len() as f64, ratings.len()))
    }
}
