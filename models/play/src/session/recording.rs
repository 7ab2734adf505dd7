//! A game as a playtest.

use std::path::PathBuf;

use aem_game::plot::{Intervention, Taste};
use aem_semantics::{Name, Side};
use anyhow::{Context, ensure};
use serde::Serialize;

use super::{Entry, Occurrence, Session};
use crate::playtest::TraceEntry;
use crate::{Playtest, Profile, Ratings};

const NO_PLAYTEST: &str = "this game was started with no `profile`, so it is not a playtest";

pub(super) struct Recording {
    pub(super) profile: Profile,
    ratings: Ratings,
    /// Once it has been stored.
    path: Option<PathBuf>,
}

impl Recording {
    pub(super) fn new(profile: Profile) -> Self {
        Self { profile, ratings: Ratings::default(), path: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rateable {
    pub name: String,
    /// How the player knows it.
    pub text: String,
}

/// What the player has seen of the plot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rateables {
    pub plot_points: Vec<Rateable>,
    pub interventions: Vec<Rateable>,
}

impl Session {
    pub fn is_playtest(&self) -> bool {
        self.sitting.recording.is_some()
    }

    pub fn rateables(&self) -> Rateables {
        let mut seen = Rateables::default();
        for entry in &self.sitting.transcript.entries {
            for name in self.plot_points_of(entry) {
                seen.plot_points
                    .push(Rateable { name: name.to_string(), text: name.replace('-', " ") });
            }
            if let Some(Intervention { name, text: Some(text), .. }) = self.intervention_of(entry) {
                seen.interventions.push(Rateable { name: name.clone(), text: text.clone() });
            }
        }
        seen
    }

    /// Stores the playtest with these ratings, and gives its path.
    pub fn rate(&mut self, ratings: Ratings) -> anyhow::Result<PathBuf> {
        let seen = self.rateables();
        for (rated, seen) in
            [(&ratings.plot_points, seen.plot_points), (&ratings.interventions, seen.interventions)]
        {
            for name in rated.keys() {
                ensure!(
                    seen.iter().any(|it| it.name == *name),
                    "`{name}` was not part of this game"
                );
            }
        }
        self.sitting.recording.as_mut().context(NO_PLAYTEST)?.ratings = ratings;
        self.store()
    }

    pub(super) fn store(&mut self) -> anyhow::Result<PathBuf> {
        let playtest = self.playtest().context(NO_PLAYTEST)?;
        let recording = self.sitting.recording.as_mut().context(NO_PLAYTEST)?;
        let stored = self.setup.archive.store(playtest, recording.path.as_deref());
        let path = stored.context("The playtest could not be saved")?;
        recording.path = Some(path.clone());
        Ok(path)
    }

    /// What earlier playtests say of this player, in a story with plot points.
    pub(super) fn predict_taste(&self) -> Option<Taste> {
        self.setup.game.plot.as_ref()?;
        self.setup.archive.predict(&self.setup.game, &self.playtest()?)
    }

    fn playtest(&self) -> Option<Playtest> {
        let recording = self.sitting.recording.as_ref()?;
        let players_move = |entry: &Entry| {
            let (Occurrence::Move(action), Side::Player) = (entry.what, entry.side) else {
                return None;
            };
            let step = self.setup.game.task.name_move(action);
            Some((step.to_string(), step.name.to_string()))
        };
        let intervention = |entry: &Entry| {
            let Intervention { name, influence, .. } = self.intervention_of(entry)?;
            Some((name.clone(), influence.keyword().trim_start_matches(':').to_owned()))
        };
        Some(Playtest {
            profile: recording.profile,
            manager: self.setup.manager.name.to_owned(),
            outcome: <&str>::from(self.outcome()).to_owned(),
            moves: self.trace(players_move),
            interventions: self.trace(intervention),
            ratings: recording.ratings.clone(),
        })
    }

    /// The entries to which `describe` gives a name and a kind.
    fn trace(&self, describe: impl Fn(&Entry) -> Option<(String, String)>) -> Vec<TraceEntry> {
        let mut trace = Vec::new();
        let mut last = self.sitting.transcript.began;
        for entry in &self.sitting.transcript.entries {
            if let Some((name, kind)) = describe(entry) {
                // Whole seconds: nobody decides faster.
                let seconds = (entry.at - last).as_secs_f64().round();
                last = entry.at;
                trace.push(TraceEntry { name, kind, seconds, plot_points: Vec::new() });
            }
            if let Some(latest) = trace.last_mut() {
                latest.plot_points.extend(self.plot_points_of(entry).map(Name::to_string));
            }
        }
        trace
    }

    fn plot_points_of(&self, entry: &Entry) -> impl Iterator<Item = &Name> {
        entry.plot_points.iter().map(|&it| &self.setup.game.task.world.drama.points[it].name)
    }

    fn intervention_of(&self, entry: &Entry) -> Option<&Intervention> {
        let Occurrence::Intervention(id) = entry.what else { return None };
        Some(&self.setup.game.plot.as_ref()?[id])
    }
}
