//! The options of the managers.

use std::time::Duration;

use aem_managers::drama::Effort;
use aem_managers::managers::{Intervention, Options};
use clap::{Args, ValueEnum, value_parser};

#[derive(Args)]
pub(super) struct ManagerArgs {
    /// Let `mediation` make exceptional moves fail: all, or only those that lose
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    intervene: Option<Which>,
    /// For each decision, the positions that `mcts` or `learned` may value [default: 400], or the
    /// stories that `drama` or `ttd` may sample [default: 2000, or 250 in play]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..=1_000_000))]
    simulations: Option<u32>,
    /// Give `drama` or `ttd` this long for each decision; results then vary from run to run
    #[arg(long, value_name = "MILLISECONDS", value_parser = value_parser!(u64).range(1..=600_000))]
    think: Option<u64>,
    /// How many plot points ahead `drama` or `ttd` may search before it samples
    #[arg(long, value_name = "POINTS", value_parser = value_parser!(u8).range(1..))]
    depth: Option<u8>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Which {
    All,
    Fatal,
}

impl ManagerArgs {
    pub(super) fn options(&self, effort: Effort) -> Options<'static> {
        let (usual, simulations) =
            (Options { effort, ..Options::default() }, self.simulations.map(|it| it as usize));
        Options {
            intervention: match self.intervene {
                None => Intervention::Never,
                Some(Which::Fatal) => Intervention::Fatal,
                Some(Which::All) => Intervention::Always,
            },
            simulations: simulations.unwrap_or(usual.simulations),
            effort: Effort {
                samples: simulations.unwrap_or(if self.think.is_some() {
                    usize::MAX
                } else {
                    usual.effort.samples
                }),
                time: self.think.map(Duration::from_millis),
                depth: self.depth.map_or(usual.effort.depth, usize::from),
            },
            ..usual
        }
    }
}
