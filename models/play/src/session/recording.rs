//! A game as a playtest.

use std::path::PathBuf;

use aem_semantics::Side;
use anyhow::{Context, ensure};

use super::{Entry, Session};
use crate::playtest::Deed;
use crate::{Playtest, Ratings};

impl Session<'_> {
    /// The plot points that happened, and the interventions that the player could see, each with its text.
    pub fn to_rate(&self) -> [Vec<(String, String)>; 2] {
        let points = self
            .entries
            .iter()
            .flat_map(|it| &it.plot_points)
            .map(|&it| &self.game.task.world.drama.points[it].name);
        let levers =
            self.entries.iter().filter_map(|it| Some(&self.game.plot.as_ref()?.levers[it.lever?]));
        [
            points.map(|it| (it.to_string(), it.replace('-', " "))).collect(),
            levers.filter_map(|it| Some((it.name.clone(), it.text.clone()?))).collect(),
        ]
    }

    pub fn rate(&mut self, ratings: Ratings) -> anyhow::Result<PathBuf> {
        let [points, levers] = self.to_rate();
        for (rated, seen) in [(&ratings.plot_points, points), (&ratings.interventions, levers)] {
            for name in rated.keys() {
                ensure!(seen.iter().any(|it| it.0 == *name), "`{name}` was not part of this game");
            }
        }
        self.ratings = ratings;
        self.store()
    }

    pub(super) fn store(&mut self) -> anyhow::Result<PathBuf> {
        let playtest = self
            .playtest()
            .context("this game was started with no `profile`, so it is not a playtest")?;
        let path = self
            .archive
            .store(playtest, self.stored.as_deref())
            .context("The playtest could not be saved")?;
        Ok(self.stored.insert(path).clone())
    }

    pub(super) fn playtest(&self) -> Option<Playtest> {
        let task = &self.game.task;
        let deeds = |describe: &dyn Fn(&Entry) -> Option<(String, String)>| {
            let (mut deeds, mut last) = (Vec::<Deed>::new(), self.began);
            for entry in &self.entries {
                if let Some((name, kind)) = describe(entry) {
                    // Whole seconds: nobody decides faster.
                    deeds.push(Deed {
                        name,
                        kind,
                        seconds: (entry.at - std::mem::replace(&mut last, entry.at))
                            .as_secs_f64()
                            .round(),
                        plot_points: Vec::new(),
                    });
                }
                let names = entry
                    .plot_points
                    .iter()
                    .map(|&it| task.world.drama.points[it].name.to_string());
                deeds
                    .last_mut()
                    .into_iter()
                    .for_each(|deed| deed.plot_points.extend(names.clone()));
            }
            deeds
        };
        let own = |entry: &Entry| {
            entry
                .action
                .filter(|_| entry.side == Side::Player)
                .map(|it| task.name_move(it))
                .map(|it| (it.to_string(), it.name.to_string()))
        };
        let lever = |entry: &Entry| {
            self.game
                .plot
                .as_ref()
                .zip(entry.lever)
                .map(|(plot, it)| &plot.levers[it])
                .map(|it| (it.name.clone(), it.influence.keyword()[1..].to_owned()))
        };
        Some(Playtest {
            profile: self.profile?,
            manager: self.kind.name().to_owned(),
            outcome: serde_json::to_value(self.outcome()).ok()?.as_str()?.to_owned(),
            moves: deeds(&own),
            interventions: deeds(&lever),
            ratings: self.ratings.clone(),
        })
    }
}
