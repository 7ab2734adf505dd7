//! A game as a value that its client can keep, and hand back.

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::Session;
use super::journal::{Journal, Step};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedGame {
    aem_save: u32,
    world: String,
    manager: String,
    #[serde(flatten)]
    journal: Journal,
}

impl Session {
    pub fn save(&self) -> SavedGame {
        let mut journal = self.sitting.journal.clone();
        // Times are for playtests. Without them, one game is one save on any machine.
        for step in &mut journal.steps {
            if let Step::Act { at, .. } | Step::Reply { at, .. } = step {
                *at = 0;
            }
        }
        let (world, manager) = (self.setup.world_name.clone(), self.setup.manager.name.to_owned());
        SavedGame { aem_save: VERSION, world, manager, journal }
    }

    /// It is a new game, and no playtest. An error leaves the present one as it is.
    pub fn restore(&mut self, saved: serde_json::Value) -> anyhow::Result<()> {
        let version = saved["aem_save"].as_u64().context("That is not a saved game.")?;
        ensure!(
            version <= VERSION.into(),
            "That game was saved in format {version}, which needs a newer aem."
        );
        let SavedGame { world, manager, journal, .. } =
            serde_json::from_value(saved).context("That saved game is damaged")?;
        ensure!(world == self.setup.world_name, "That game is of the world `{world}`.");
        self.retrace((self.games_begun + 1).to_string(), &manager, &journal, None)?;
        self.games_begun += 1;
        Ok(())
    }
}
