//! What training gives.

use aem_semantics::Side;
use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::{Network, Networks, Role, Vocabulary};
use crate::players::Aim;
use crate::{Game, Rules};

const HIDDEN_LAYERS: [usize; 2] = [128, 128];

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub about: About,
    /// The ones that last passed the gate, and that play.
    pub current: Networks,
    /// The ones being trained, from which training goes on.
    pub candidates: Networks,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct About {
    #[serde(flatten)]
    pub vocabulary: Vocabulary,
    pub rules: Rules,
    /// Of the player that it was trained against.
    pub aim: Aim,
    pub seed: u64,
    pub history: Vec<Iteration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Iteration {
    /// Both since training began.
    pub seconds: f64,
    pub games: usize,
    /// The mean rewards at the gate of the new manager, and of the one that was kept.
    pub candidate: f64,
    pub value: f64,
}

impl Aim {
    /// The sides that have networks. A random player has nothing to learn.
    pub fn learners(self) -> &'static [Side] {
        if self == Self::Random { &[Side::Manager] } else { &[Side::Player, Side::Manager] }
    }
}

impl Model {
    /// One with no history, which starts from whatever of `earlier` still applies.
    pub fn new(game: &Game, aim: Aim, seed: u64, earlier: Option<Self>) -> Self {
        let (vocabulary, mut random) =
            (Vocabulary::of(&game.task), crate::seeded((seed, usize::MAX)));
        let mut known = earlier.map_or_else(Networks::new, |mut model| {
            model.translate(vocabulary.clone());
            model.current
        });

        let roles = aim.learners().iter().flat_map(|&side| Role::of(side));
        let mut network = |role: Role| {
            known
                .remove(&role)
                .unwrap_or_else(|| Network::new(role, &vocabulary, &HIDDEN_LAYERS, &mut random))
        };
        let current: Networks = roles.map(|role| (role, network(role))).collect();
        let about = About { vocabulary, rules: game.rules, aim, seed, history: Vec::new() };
        Self { about, candidates: current.clone(), current }
    }

    /// The model made ready to play `game`, or why it is stale there.
    pub fn for_game(mut self, game: &Game) -> anyhow::Result<Self> {
        let (vocabulary, trained) = (Vocabulary::of(&game.task), self.about.rules);
        ensure!(
            self.about.vocabulary.is_of(&game.task),
            "the world has changed since it was trained"
        );
        ensure!(
            game.rules == Rules { horizon: trained.horizon.min(game.rules.horizon), ..trained },
            "it was trained with `--horizon {} --rewards {},{},{}`",
            trained.horizon,
            trained.goal,
            trained.dead_end,
            trained.draw
        );
        self.translate(vocabulary);
        Ok(self)
    }

    /// Carries it over to another version of its world.
    fn translate(&mut self, vocabulary: Vocabulary) {
        for (&role, network) in self.current.iter_mut().chain(&mut self.candidates) {
            network.translate(role, &self.about.vocabulary, &vocabulary);
        }
        self.about.vocabulary = vocabulary;
    }
}
