//! Every choice that the player could make, to some depth, with the manager's reply to each.

use rustc_hash::FxHashMap;

use crate::arena::Table;
use crate::{End, Game, Manager};

/// How many different situations one depth may have.
pub const MAX_SITUATIONS: usize = 200_000;

/// A branch that has ended still counts at each later depth. The counts outgrow any integer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level {
    pub branches: f64,
    pub dead_ends: f64,
}

/// One level for each depth from 1, or fewer where there get to be too many situations.
pub fn expand<'g>(
    game: &Game,
    mut manager: Box<dyn Manager<'g> + 'g>,
    depth: usize,
    seed: u64,
) -> Vec<Level> {
    let table = Table::new(game, game.start());
    manager.begin(&table.position);
    let (mut ended, mut levels, mut choices) = (Level::default(), Vec::new(), Vec::new());
    let mut frontier = vec![(table, manager, 1.0)];
    let mut random = crate::seeded((seed, 0));
    frontier.retain(|(table, ..)| table.end(game).inspect(|&end| ended.add(end, 1.0)).is_none());
    while levels.len() < depth {
        // Branches that agree on the state and on what the manager remembers go on alike.
        let (mut next, mut places) = (Vec::new(), FxHashMap::default());
        for (table, manager, count) in &frontier {
            table.fill_choices(game, &mut choices);
            for attempt in choices.iter().copied().map(Some).chain([None]) {
                let (mut table, mut manager) = (table.clone(), manager.fork());
                if let Some(end) = table.round(game, &mut *manager, attempt, &mut random) {
                    ended.add(end, *count);
                    continue;
                }
                let denied: Vec<_> =
                    table.nudges.iter().filter(|it| it.weight == 0.0).map(|it| it.action).collect();
                let place = *places
                    .entry((
                        table.position.clone(),
                        manager.memory(),
                        denied,
                        table.telling.as_ref().map(|it| (it.sequence.clone(), it.used)),
                    ))
                    .or_insert(next.len());
                if place == next.len() {
                    next.push((table, manager, 0.0));
                }
                next[place].2 += count;
            }
            if next.len() > MAX_SITUATIONS {
                return levels;
            }
        }
        frontier = next;
        levels.push(Level {
            branches: ended.branches + frontier.iter().map(|it| it.2).sum::<f64>(),
            ..ended
        });
    }
    levels
}

impl Level {
    fn add(&mut self, end: End, count: f64) {
        self.branches += count;
        self.dead_ends += if end == End::DeadEnd { count } else { 0.0 };
    }
}
