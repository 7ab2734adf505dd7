//! Every choice that the player could make, to some depth, with the manager's reply to each.

use aem_engine::ActionId;
use aem_game::plot::SmallSet;
use aem_game::{End, Event, Game, HorizonMode, Manager, Playthrough, Position, random_stream};
use rustc_hash::FxHashMap;

/// How many different situations one depth may have.
pub const MAX_SITUATIONS: usize = 200_000;

/// A branch that has ended still counts at each later depth. The counts outgrow any integer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level {
    pub branches: f64,
    pub dead_ends: f64,
}

impl Level {
    fn add(&mut self, end: End, branches: f64) {
        self.branches += branches;
        if end == End::DeadEnd {
            self.dead_ends += branches;
        }
    }
}

/// Branches that go on alike, and so are followed as one.
struct Situation {
    playthrough: Playthrough,
    manager: Box<dyn Manager>,
    branches: f64,
}

/// What branches must agree on to be one situation.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    position: Position,
    memory: Vec<usize>,
    denied: Vec<ActionId>,
    points_and_interventions: Option<(Vec<usize>, SmallSet)>,
}

impl Situation {
    fn key(&self) -> Key {
        let history = self.playthrough.history();
        Key {
            position: self.playthrough.position().clone(),
            memory: self.manager.memory(),
            denied: self.playthrough.nudges().denied.clone(),
            points_and_interventions: history.map(|it| (it.points().collect(), it.used)),
        }
    }
}

/// One level for each depth from 1, or fewer where there get to be too many situations.
pub fn expand(game: &Game, mut manager: Box<dyn Manager>, depth: usize, seed: u64) -> Vec<Level> {
    let playthrough = Playthrough::new(game, game.start(), HorizonMode::Fixed);
    manager.observe(Event::Began(playthrough.position()));
    let mut ended = Level::default();
    let mut open = Vec::new();
    match playthrough.end() {
        Some(end) => ended.add(end, 1.0),
        None => open.push(Situation { playthrough, manager, branches: 1.0 }),
    }
    let mut random = random_stream(seed, 0);
    let mut choices = Vec::new();
    let mut levels = Vec::new();
    while levels.len() < depth {
        let mut next: Vec<Situation> = Vec::new();
        let mut places = FxHashMap::default();
        for situation in &open {
            situation.playthrough.fill_choices(game, &mut choices);
            for attempt in choices.iter().copied().map(Some).chain([None]) {
                let mut playthrough = situation.playthrough.clone();
                let mut manager = situation.manager.fork();
                playthrough.round(game, &mut *manager, attempt, &mut random, |_, _| {});
                if let Some(end) = playthrough.end() {
                    ended.add(end, situation.branches);
                    continue;
                }
                let child = Situation { playthrough, manager, branches: situation.branches };
                let place = *places.entry(child.key()).or_insert(next.len());
                match next.get_mut(place) {
                    Some(alike) => alike.branches += child.branches,
                    None => next.push(child),
                }
            }
            if next.len() > MAX_SITUATIONS {
                return levels;
            }
        }
        open = next;
        let going_on: f64 = open.iter().map(|it| it.branches).sum();
        levels.push(Level { branches: ended.branches + going_on, ..ended });
    }
    levels
}
