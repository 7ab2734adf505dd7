//! Simulated players. Those who want something ask a [`Compass`] for their next step.

mod compass;
mod curious;
mod distances;
mod follower;
mod plot;

use std::sync::Arc;

use aem_game::{
    Choice, Game, PlayerKind, PlayerModel, Playthrough, Position, Random, random_stream,
};
use aem_semantics::Side;
use itertools::Itertools;
use rand::Rng;
use rand::seq::IndexedRandom;

use self::compass::{Aim, Compass};
pub use self::curious::Curious;
use self::plot::PlotPlayer;

/// A random player that wins no game in so many rounds, all told, is taken never to.
const TRIAL_ROUNDS: usize = 50_000;

pub fn simulate(kind: PlayerKind, game: &Arc<Game>) -> Box<dyn PlayerModel + '_> {
    let seeker = |aim| Box::new(Seeker { compass: Compass::new(game, aim), noise: kind.noise() });
    match (kind, &game.plot) {
        (PlayerKind::Random, _) | (PlayerKind::Plot, None) => Box::new(RandomPlayer),
        (PlayerKind::Cooperative, _) => seeker(Aim::Win),
        (PlayerKind::Adversarial, _) => seeker(Aim::DeadEnd),
        (PlayerKind::Curious, _) => Box::new(Curious::new(game)),
        (PlayerKind::Plot, Some(plot)) => Box::new(PlotPlayer::new(game, plot)),
        (PlayerKind::Spectator, _) => Box::new(Spectator),
    }
}

/// The one whose games say most about a world: the random player, unless it never wins where a plan does.
pub fn usual(game: &Game) -> PlayerKind {
    let mut trials =
        (0..TRIAL_ROUNDS.div_ceil(game.story_horizon())).map(|number| random_stream(0, number));
    if game.shortest_known_win().is_none() || trials.any(|mut it| wins_at_random(game, &mut it)) {
        PlayerKind::Random
    } else {
        PlayerKind::Curious
    }
}

/// With every chance that a manager could give it: it makes no move that loses, and is helped along where
/// the states are listed.
fn wins_at_random(game: &Game, random: &mut Random) -> bool {
    let mut position = game.start();
    for _ in 0..game.story_horizon() {
        let attempt = game.options(&position, Side::Player).choose(random).copied();
        let mut next = game.after(&position, attempt.flatten());
        if let (None, Some(distances)) = (game.end(&next), game.distances_to_win()) {
            let distance = |it: &Position| game.locate(it).and_then(|(_, id)| distances[id]);
            let replies = game.options(&next, Side::Manager).into_iter();
            let best = replies
                .map(|it| game.after(&next, it))
                .min_by_key(|it| distance(it).unwrap_or(u32::MAX));
            next = best.unwrap_or(next);
        }
        match game.end(&next) {
            Some(end) if game.is_win(end) => return true,
            Some(_) => {}
            None => position = next,
        }
    }
    false
}

fn with_a_pass(choices: &[Choice]) -> impl Iterator<Item = Option<Choice>> {
    choices.iter().copied().map(Some).chain([None])
}

struct Spectator;

impl PlayerModel for Spectator {
    fn choose(&mut self, _: &Playthrough, _: &[Choice], _: &mut Random) -> Option<Choice> {
        None
    }
}

/// Picks among its moves and passing, uniformly except where it is hinted.
pub struct RandomPlayer;

impl PlayerModel for RandomPlayer {
    #[inline]
    fn choose(
        &mut self,
        playthrough: &Playthrough,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Choice> {
        let nudges = playthrough.nudges();
        if nudges.is_empty() {
            return choices.get(random.random_range(0..=choices.len() as u32) as usize).copied();
        }
        let weight =
            |option: &Option<Choice>| option.map_or(1.0, |it| nudges.strength_of(it.action()));
        *with_a_pass(choices).collect_vec().choose_weighted(random, weight).ok()?
    }
}

/// Goes where its compass points, except when it slips.
struct Seeker<'g> {
    compass: Compass<'g>,
    /// How often it moves at random.
    noise: f64,
}

impl PlayerModel for Seeker<'_> {
    fn begin(&mut self) {
        self.compass.reset();
    }

    fn choose(
        &mut self,
        playthrough: &Playthrough,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Choice> {
        let position = playthrough.position();
        let step = self.compass.step(position, choices, random);
        let option = match step {
            Some(option) if !random.random_bool(self.noise) => option,
            _ => RandomPlayer.choose(playthrough, choices, random),
        };
        self.compass.follow(position, option);
        option
    }
}
