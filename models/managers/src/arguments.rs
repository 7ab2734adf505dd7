//! The command-line arguments that `aem` and `aem-train` share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};

use crate::Rules;
use crate::players::Aim;

#[derive(Args)]
pub struct GameArgs {
    /// What the player wants [default: random, or plot against a drama manager]
    #[arg(long, value_parser = named(Aim::ALL, Aim::name))]
    pub player: Option<Aim>,
    /// The rounds after which a game is a draw [default: 50, or 1000 for a plot]
    #[arg(long, value_name = "ROUNDS", value_parser = value_parser!(u16).range(1..=10_000))]
    horizon: Option<u16>,
    /// For the goal, a dead-end and a draw
    #[arg(long, value_name = "G,D,D", default_value = "1,-1,0.5", allow_hyphen_values = true, value_parser = rewards)]
    rewards: [f64; 3],
}

impl GameArgs {
    pub fn rules(&self, is_for_plot: bool) -> Rules {
        let usual = if is_for_plot { Rules::PLOT_HORIZON } else { Rules::default().horizon };
        let [goal, dead_end, draw] = self.rewards;
        Rules { horizon: self.horizon.map_or(usual, usize::from), goal, dead_end, draw }
    }
}

/// Parses one of `all` by its name.
pub fn named<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name))
        .try_map(move |given| all.into_iter().find(|it| name(*it) == given).ok_or("no such name"))
}

/// Parses a number above 0 and at most `most`.
pub fn positive(most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|&it| 0.0 < it && it <= most);
        number.ok_or_else(|| format!("expected a number above 0 and at most {most}"))
    }
}

fn rewards(text: &str) -> Result<[f64; 3], &'static str> {
    let numbers =
        text.split(',').map(|it| it.trim().parse().ok().filter(|it: &f64| it.abs() <= 1e6));
    numbers
        .collect::<Option<Vec<f64>>>()
        .and_then(|it| it.try_into().ok())
        .ok_or("expected three numbers within a million of 0, such as 1,-1,0.5")
}
