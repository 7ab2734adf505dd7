//! The arguments that choose managers and set them up. The registry says which managers each is for.

use std::path::PathBuf;
use std::time::Duration;

use aem_managers::registry::{self, STORIES_IN_PLAY, USUAL_POSITIONS, USUAL_STORIES};
use aem_managers::{Kind, Options, Setting, Veto};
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
            ..Options::default()
        }
    }
}
