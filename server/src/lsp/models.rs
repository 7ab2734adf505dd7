//! The trained managers that lie beside the open worlds, and what they say of a position.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use aem_ide::WorldFiles;
use aem_managers::learned::Model;
use aem_managers::managers::{Learned, Options};
use aem_managers::players::Aim;
use aem_managers::{Game, Position};
use aem_semantics::Side;

use super::state::State;

pub(super) enum Trained {
    Current(Box<Model>),
    /// With the reason.
    Stale(String),
    Unusable(String),
}

/// A model's file, as it was when it was read.
pub(super) type Stamp = (PathBuf, Option<SystemTime>, u64);

impl State {
    /// `None` where there is no model, or the world has not been studied yet.
    pub(super) fn trained(&self, world: WorldFiles) -> Option<Arc<Trained>> {
        let path = self.workspace.model_path(world);
        let file = path.metadata().ok().filter(|it| it.is_file())?;
        let stamp = (path, file.modified().ok(), file.len());
        let mut studies = self.studies.borrow_mut();
        let study = studies.get_mut(self.workspace.fingerprint(world)?)?;
        if study.trained.as_ref().is_none_or(|(known, _)| *known != stamp) {
            let trained =
                match Model::load(&stamp.0).map(|model| model.for_game(&study.adviser.game)) {
                    Ok(Ok(model)) => Trained::Current(model.into()),
                    Ok(Err(why)) => Trained::Stale(why.to_string()),
                    Err(why) => Trained::Unusable(why.to_string()),
                };
            study.trained = Some((stamp, trained.into()));
        }
        study.trained.as_ref().map(|(_, trained)| trained.clone())
    }
}

pub(super) struct Opinion {
    /// With where it is from.
    pub(super) figure: String,
    /// `None` is a pass.
    pub(super) reply: Option<String>,
}

impl Trained {
    /// Only a current model has one, and only where the game goes on.
    pub(super) fn opinion(
        &self,
        game: &Game,
        position: &Position,
        to_move: Side,
    ) -> Option<Opinion> {
        let (Self::Current(model), None) = (self, game.end(position)) else { return None };
        let learned = Learned::new(game, model, Options::default().simulations);
        let against = match model.about.aim {
            Aim::Random => String::new(),
            aim => format!(", against the {} player", aim.name()),
        };
        Some(Opinion {
            figure: format!("{:.1} (learned{against})", 100.0 * learned.value(position, to_move)),
            reply: learned
                .best_reply(position)
                .map(|it| game.task.name_move(it.action()).to_string()),
        })
    }

    /// Why it has no opinions.
    pub(super) fn excuse(&self) -> Option<String> {
        match self {
            Self::Current(_) => None,
            Self::Stale(why) => {
                Some(format!("The trained model is stale, and is not used: {why}."))
            }
            Self::Unusable(why) => Some(format!("The trained model cannot be read: {why}.")),
        }
    }
}
