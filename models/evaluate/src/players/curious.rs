//! A player who makes progress but tries whatever is new, as people do.
//!
//! It is tempted by kinds of move and not by single moves, or twenty things to drop would outweigh the
//! one to eat. Each action with a move that it has not yet made has the same small odds against its next step.

use aem_engine::ActionId;
use aem_game::{Choice, Game, PlayerModel, Playthrough, Position, Random};
use aem_semantics::ids::IdSet;
use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::{Aim, Compass, with_a_pass};

/// The odds of each kind of move that is new, where those of the next step are 1.
const TEMPTATION: f32 = 0.1;

/// A copy shares all that is costly to make.
#[derive(Clone)]
pub struct Curious<'g> {
    game: &'g Game,
    compass: Compass<'g>,
    tried: IdSet<ActionId>,
}

impl<'g> Curious<'g> {
    pub fn new(game: &'g Game) -> Self {
        Self { game, compass: Compass::new(game, Aim::Win), tried: IdSet::default() }
    }

    /// The chances of passing, and then of each of the `choices`, which are in the order of their actions.
    pub fn chances(
        &mut self,
        position: &Position,
        choices: &[Choice],
        random: &mut Random,
    ) -> Vec<f32> {
        let schema = |choice: &Choice| self.game.task.actions()[choice.action()].schema;
        let is_new = |choice: &Choice| !self.tried.contains(choice.action());
        let mut odds = vec![0.0];
        for kind in choices.chunk_by(|left, right| schema(left) == schema(right)) {
            let share = TEMPTATION / kind.iter().filter(|it| is_new(it)).count() as f32;
            odds.extend(kind.iter().map(|it| if is_new(it) { share } else { 0.0 }));
        }
        // Where it has lost its way, it wanders.
        let step = self.compass.step(position, choices, random);
        let wandering = 1.0 / odds.len() as f32;
        let options = [None].into_iter().chain(choices.iter().copied().map(Some));
        for (own, option) in odds.iter_mut().zip(options) {
            *own += step.map_or(wandering, |step| f32::from(step == option));
        }
        let total: f32 = odds.iter().sum();
        odds.into_iter().map(|own| own / total).collect()
    }

    /// Takes note of what it has chosen.
    pub fn attempt(&mut self, position: &Position, option: Option<Choice>) {
        self.compass.follow(position, option);
        if let Some(choice) = option {
            self.tried.insert(choice.action());
        }
    }
}

impl PlayerModel for Curious<'_> {
    fn begin(&mut self) {
        self.compass.reset();
        self.tried = IdSet::default();
    }

    fn choose(
        &mut self,
        playthrough: &Playthrough,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Choice> {
        let mut chances = self.chances(playthrough.position(), choices, random);
        chances.rotate_left(1);
        let weight = |&(option, chance): &(Option<Choice>, f32)| {
            f64::from(chance)
                * option.map_or(1.0, |it| playthrough.nudges().strength_of(it.action()))
        };
        let options = with_a_pass(choices).zip(chances).collect_vec();
        let option = options.choose_weighted(random, weight).ok()?.0;
        self.attempt(playthrough.position(), option);
        option
    }
}
