//! A game as a playtest: one file for a sitting, written after every turn.

use std::path::PathBuf;

use aem_game::plot::{Intervention, Taste};
use aem_semantics::{Name, Side};
use anyhow::{Context, ensure};
use serde::Serialize;

use super::{Entry, Occurrence, Outcome, Session, Voice};
use crate::playtest::TraceEntry;
use crate::{Playtest, Profile, Ratings};

const NO_PLAYTEST: &str = "this game was started with no `profile`, so it is not a playtest";

pub(super) struct Recording {
    profile: Profile,
    ratings: Ratings,
    /// Where there is a folder for it.
    path: Option<PathBuf>,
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

    /// Makes a playtest of the present game, with all that has happened in it.
    pub fn record(&mut self, profile: Profile) {
        if let Some(recording) = &mut self.sitting.recording {
            recording.profile = profile;
        } else {
            let (id, path) = self.setup.archive.new_name().unzip();
            self.sitting.id = id.unwrap_or_else(|| self.id().to_owned());
            self.sitting.recording = Some(Recording { profile, ratings: Ratings::default(), path });
        }
        if self.version() > 0 {
            self.keep();
        }
    }

    /// The latest playtest, if it was left unfinished and could be taken up here.
    pub fn unfinished(&self) -> Option<&str> {
        let (id, playtest) = self.setup.archive.latest()?;
        let is_open = playtest.outcome == <&str>::from(Outcome::Playing);
        (is_open && playtest.manager == self.setup.manager.name).then_some(id)
    }

    /// A game that cannot be retraced whole is not taken up, so that its file stays as it is.
    pub(super) fn resume(&mut self, id: &str) -> anyhow::Result<()> {
        let (path, playtest) =
            self.setup.archive.find(id).cloned().context("That game is no longer here.")?;
        let Playtest { manager, profile, ratings, journal, .. } = playtest;
        let journal = journal.context("That playtest was stored without its game.")?;
        let recording = Recording { profile, ratings, path: Some(path) };
        self.retrace(id.to_owned(), &manager, &journal, Some(recording))
    }

    pub fn ratings(&self) -> Option<&Ratings> {
        self.sitting.recording.as_ref().map(|it| &it.ratings)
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

    /// Adds these ratings to those that the playtest has, stores it, and gives its path.
    pub fn rate(&mut self, ratings: Ratings) -> anyhow::Result<Option<PathBuf>> {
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
        self.own_recording()?.ratings.add(ratings);
        self.store()
    }

    /// Stores a playtest, and tells the player if that fails.
    pub(super) fn keep(&mut self) {
        if self.is_playtest()
            && let Err(error) = self.store()
        {
            self.sitting.transcript.tell(Voice::Narrator, format!("{error:#}"));
        }
    }

    /// Where the game has gone on elsewhere, this one becomes a playtest of its own. The ratings so far
    /// stay with the other, so that they count once.
    fn own_recording(&mut self) -> anyhow::Result<&mut Recording> {
        let recording = self.sitting.recording.as_mut().context(NO_PLAYTEST)?;
        if recording.path.as_ref().is_some_and(|it| self.setup.archive.is_overtaken(it)) {
            (recording.path, recording.ratings) =
                (self.setup.archive.new_name().unzip().1, Ratings::default());
        }
        Ok(recording)
    }

    fn store(&mut self) -> anyhow::Result<Option<PathBuf>> {
        let Some(path) = self.own_recording()?.path.clone() else { return Ok(None) };
        let journal = Some(self.sitting.journal.clone());
        let playtest = Playtest { journal, ..self.playtest().context(NO_PLAYTEST)? };
        self.setup.archive.store(playtest, &path).context("The playtest could not be saved")?;
        Ok(Some(path))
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
            journal: None,
        })
    }

    /// The entries to which `describe` gives a name and a kind.
    fn trace(&self, describe: impl Fn(&Entry) -> Option<(String, String)>) -> Vec<TraceEntry> {
        let mut trace = Vec::new();
        let mut last = 0.0;
        for entry in &self.sitting.transcript.entries {
            if let Some((name, kind)) = describe(entry) {
                // Whole seconds: nobody decides faster.
                let seconds = entry.at.round() - last;
                last = entry.at.round();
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
