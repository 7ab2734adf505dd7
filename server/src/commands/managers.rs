//! The arguments that choose managers and set them up. The registry says which managers each is for.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use aem_game::Game;
use aem_managers::model::Model;
use aem_managers::registry::{self, FOR_MODEL, STORIES_IN_PLAY, USUAL_POSITIONS, USUAL_STORIES};
use aem_managers::{Kind, Options, Setting, Veto};
use anyhow::{Context, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, value_parser};

#[derive(Args)]
pub(super) struct ManagerArgs {
    #[arg(
        long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all",
        help = format!("Let {} make exceptional moves fail: all, or only those that lose", who(Setting::Veto))
    )]
    intervene: Option<Which>,
    #[arg(
        long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..=1_000_000),
        help = format!(
            "For each decision, the positions that {} may value [default: {USUAL_POSITIONS}], or the stories that {} may sample [default: {USUAL_STORIES}, or {STORIES_IN_PLAY} in play]",
            who(Setting::Positions),
            who(Setting::Stories)
        )
    )]
    simulations: Option<u32>,
    #[arg(
        long, value_name = "MILLISECONDS", value_parser = value_parser!(u64).range(1..=600_000),
        help = format!("Give {} this long for each decision; results then vary from run to run", who(Setting::Stories))
    )]
    think: Option<u64>,
    #[arg(
        long, value_name = "POINTS", value_parser = value_parser!(u8).range(1..),
        help = format!("How many plot points ahead {} may search before it samples", who(Setting::Stories))
    )]
    depth: Option<u8>,
    #[arg(
        long, value_name = "FILE",
        help = format!("What {} plays by [default: the one beside the problem]", who(Setting::Model))
    )]
    pub(super) model: Option<PathBuf>,
    #[arg(
        long,
        help = format!("Overrule any reply that would endanger the player, as is the default for `{FOR_MODEL}`")
    )]
    shield: bool,
    #[arg(long, conflicts_with = "shield", help = format!("Let `{FOR_MODEL}` take a risk where one pays"))]
    no_shield: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Which {
    All,
    Fatal,
}

fn who(setting: Setting) -> String {
    registry::readers_of(setting, " or ")
}

pub(super) fn manager_name() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(registry::ALL.map(|kind| kind.name)).try_map(|name| name.parse())
}

impl ManagerArgs {
    /// With no model: that needs the game.
    pub(super) fn options(&self) -> Options {
        Options {
            veto: match self.intervene {
                None => Veto::Never,
                Some(Which::Fatal) => Veto::Fatal,
                Some(Which::All) => Veto::Always,
            },
            simulations: self.simulations.map(|count| count as usize),
            time: self.think.map(Duration::from_millis),
            depth: self.depth.map(usize::from),
            shield: (self.shield || self.no_shield).then_some(self.shield),
            ..Options::default()
        }
    }
}

/// A model that has been read, and not yet fitted to a game.
pub(super) struct StoredModel {
    name: String,
    model: Model,
}

impl StoredModel {
    pub(super) fn load(path: &Path) -> anyhow::Result<Self> {
        let name = aem_project::shown(path);
        ensure!(
            path.exists(),
            "`{FOR_MODEL}` needs a model, and there is no `{name}`: `aem train` makes it"
        );
        Ok(Self { model: Model::load(path).with_context(|| format!("cannot use `{name}`"))?, name })
    }

    /// The one that it was trained for.
    pub(super) fn horizon(&self) -> usize {
        self.model.about.scoring.horizon
    }

    pub(super) fn for_game(self, game: &Game) -> anyhow::Result<Arc<Model>> {
        let Self { name, model } = self;
        let stale = |why| anyhow!("`{name}` is stale: {why}. `aem train` brings it up to date");
        model.for_game(game).map(Arc::new).map_err(stale)
    }
}
