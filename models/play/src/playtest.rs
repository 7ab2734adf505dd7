//! One playtest as one file. `docs/playtesting.md` describes the format.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 8 << 20;

/// From 1 to 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "u8")]
pub struct Score(u8);

impl TryFrom<u8> for Score {
    type Error = &'static str;

    fn try_from(score: u8) -> Result<Self, Self::Error> {
        match score {
            1..=5 => Ok(Self(score)),
            _ => Err("expected a number from 1 to 5"),
        }
    }
}

impl Score {
    /// From 0 to 1.
    pub(crate) fn share(self) -> f64 {
        f64::from(self.0 - 1) / 4.0
    }
}

/// What is asked before a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Profile {
    pub experience: Score,
    pub times_played: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Rating {
    pub rating: Score,
    pub confidence: Score,
}

/// What is asked after one. Any of it may go unanswered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct Ratings {
    pub overall: Option<Rating>,
    pub plot_points: BTreeMap<String, Rating>,
    pub interventions: BTreeMap<String, Rating>,
}

/// A move of the player's, or an intervention.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct TraceEntry {
    pub name: String,
    /// The action, or the intervention's influence.
    pub kind: String,
    /// Since the last of its sort.
    pub seconds: f64,
    /// That happened from here until the next.
    pub plot_points: Vec<String>,
}

/// It refers to everything by name, so it outlasts edits to its world.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Playtest {
    pub manager: String,
    pub profile: Profile,
    pub outcome: String,
    pub moves: Vec<TraceEntry>,
    pub interventions: Vec<TraceEntry>,
    pub ratings: Ratings,
}

#[derive(Deserialize, Serialize)]
struct Versioned<T> {
    aem_playtest: u32,
    #[serde(flatten)]
    contents: T,
}

/// The playtests of one world, in one folder.
#[derive(Debug, Default)]
pub struct Archive {
    folder: PathBuf,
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
        let mut archive = Self { folder, ..Self::default() };
        for path in paths {
            match read(&path) {
                Ok(playtest) => archive.playtests.push((path, playtest)),
                Err(why) => archive.damaged.push((path, format!("{why:#}"))),
            }
        }
        archive
    }

    /// In one step, into the file at `earlier` or else a new one, whose path it gives.
    pub fn store(&mut self, playtest: Playtest, earlier: Option<&Path>) -> anyhow::Result<PathBuf> {
        fs::create_dir_all(&self.folder)?;
        let mut file =
            tempfile::Builder::new().make_in(&self.folder, |it| fs::File::create_new(it))?;
        let versioned = Versioned { aem_playtest: VERSION, contents: &playtest };
        writeln!(file, "{}", serde_json::to_string_pretty(&versioned)?)?;
        file.as_file().sync_all()?;
        let path = match earlier {
            Some(path) => path.to_owned(),
            // The temporary name is random, so two testers' files do not collide when they are merged.
            None => {
                let temporary = file.path().file_name().unwrap_or_default().to_string_lossy();
                let tag = temporary.trim_start_matches(".tmp").to_lowercase();
                let seconds = std::time::UNIX_EPOCH.elapsed()?.as_secs();
                self.folder.join(format!("{seconds}-{tag}.json"))
            }
        };
        file.persist(&path)?;
        self.playtests.retain(|(other, _)| *other != path);
        self.playtests.push((path.clone(), playtest));
        Ok(path)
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
