//! Whether a side's new networks replace its current ones.

use aem_game::End;
use aem_semantics::Side;
use clap::ValueEnum;

use crate::episode::Mode;
use crate::self_play::SelfPlay;
use crate::tensors::Weights;

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum Gate {
    /// Not be clearly worse in mean reward
    #[default]
    Value,
    /// Win over 10% more games, with draws counted as the manager's wins, as in the paper
    Paper,
    /// Nothing
    Open,
}

/// How one side did in games from the start.
#[derive(Clone, Copy)]
pub(crate) struct Score {
    pub(crate) mean: f64,
    variance_of_mean: f64,
    wins: usize,
}

impl Score {
    /// For both sides.
    pub(crate) fn measure(
        self_play: &SelfPlay,
        weights: &Weights,
        count: usize,
        seed: u64,
    ) -> [Self; 2] {
        let games =
            self_play.play(weights, &vec![self_play.game.start(); count], Mode::Greedy, seed);
        [Side::Player, Side::Manager].map(|side| {
            let rewards = || games.iter().map(|it| f64::from(it.samples[0].values[side as usize]));
            let mean = rewards().sum::<f64>() / count as f64;
            Self {
                mean,
                variance_of_mean: rewards().map(|it| (it - mean).powi(2)).sum::<f64>()
                    / (count * (count - 1)) as f64,
                wins: games.iter().filter(|it| is_win_for(side, self_play, it.end)).count(),
            }
        })
    }
}

fn is_win_for(side: Side, self_play: &SelfPlay, end: End) -> bool {
    let SelfPlay { game, player, .. } = self_play;
    match side {
        Side::Player => player.payoff(game, end) > 0.0,
        Side::Manager => end == End::Draw || game.is_win(end),
    }
}

impl Gate {
    pub(crate) fn admits(self, new: Score, current: Score) -> bool {
        match self {
            Self::Value => {
                new.mean
                    >= current.mean - 2.0 * (new.variance_of_mean + current.variance_of_mean).sqrt()
            }
            Self::Paper => 10 * new.wins > 11 * current.wins,
            Self::Open => true,
        }
    }
}
