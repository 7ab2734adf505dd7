//! A trained model: its networks, what they read, how they are stored, and the search that they guide.
//!
//! `aem-train` fits the networks with libtorch. Everything here runs without it.

mod encoder;
mod file;
mod network;
mod predictor;
mod search;
mod vocabulary;

use aem_game::{Game, PlayerKind, Scoring, Terms, random_stream};
use aem_semantics::Side;
use anyhow::ensure;
use serde::{Deserialize, Serialize};

pub use self::encoder::{CLOCK_HEIGHT, CLOCKS, Encoder, NO_FACT, Query};
pub use self::file::Unusable;
pub use self::network::{Evaluator, Head, Layer, Network, NetworkId, Networks};
pub use self::predictor::Predictor;
pub use self::search::{Branch, GuidedSearch, Step, Tree};
pub use self::vocabulary::Vocabulary;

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
    #[serde(rename = "rules")]
    pub scoring: Scoring,
    /// Whom it was trained against.
    #[serde(rename = "aim")]
    pub player: PlayerKind,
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

/// The sides that learn to play better. A random or a curious player plays as it always does.
pub fn learners(player: PlayerKind) -> &'static [Side] {
    match player {
        PlayerKind::Random | PlayerKind::Curious => &[Side::Manager],
        _ => &[Side::Player, Side::Manager],
    }
}

/// A curious player's choices depend on what it has tried, which a search cannot see. So a policy imitates it.
fn network_ids(player: PlayerKind) -> impl Iterator<Item = NetworkId> {
    let imitator = NetworkId { side: Side::Player, head: Head::Policy };
    let imitator = (player == PlayerKind::Curious).then_some(imitator);
    learners(player).iter().flat_map(|&side| NetworkId::of(side)).chain(imitator)
}

impl Model {
    /// One with no history, which starts from whatever of `earlier` still applies. A network that is new has
    /// two hidden layers of this `width`.
    pub fn new(
        game: &Game,
        player: PlayerKind,
        width: usize,
        seed: u64,
        earlier: Option<Self>,
    ) -> Self {
        let vocabulary = Vocabulary::of(&game.task);
        let mut known = Networks::new();
        if let Some(mut earlier) = earlier {
            earlier.translate(vocabulary.clone());
            known = earlier.current;
        }
        let mut random = random_stream(seed, usize::MAX);
        let mut current = Networks::new();
        for id in network_ids(player) {
            let fresh = || Network::new(id, &vocabulary, &[width; 2], &mut random);
            current.insert(id, known.remove(&id).unwrap_or_else(fresh));
        }
        let about = About { vocabulary, scoring: game.scoring, player, seed, history: Vec::new() };
        Self { about, candidates: current.clone(), current }
    }

    /// The model made ready to play `game`, or why it is stale there.
    pub fn for_game(mut self, game: &Game) -> anyhow::Result<Self> {
        let trained = self.about.scoring;
        ensure!(
            self.about.vocabulary.is_of(&game.task),
            "the world has changed since it was trained"
        );
        ensure!(
            game.scoring == Scoring { horizon: game.scoring.horizon, ..trained },
            "it was trained with `--rewards {}`",
            Terms::from(trained).rewards
        );
        self.translate(Vocabulary::of(&game.task));
        Ok(self)
    }

    /// Carries it over to another version of its world.
    fn translate(&mut self, vocabulary: Vocabulary) {
        for (&id, network) in self.current.iter_mut().chain(&mut self.candidates) {
            network.translate(id, &self.about.vocabulary, &vocabulary);
        }
        self.about.vocabulary = vocabulary;
    }
}
