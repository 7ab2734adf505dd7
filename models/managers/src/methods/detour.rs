//! What the manager can do first, so that a move of its own becomes safe.
//!
//! The smith is wanted at the forge, and cannot leave the mill unwatched until he has locked the sluice. This
//! is a breadth-first search of the manager's moves within the safe region. It keeps only the states that
//! show a new pair of facts, so that it does not try every way of placing the other characters.

use std::collections::VecDeque;

use aem_engine::ActionId;
use aem_game::{Game, Position};
use aem_semantics::Side;
use rustc_hash::FxHashSet;

const MAX_EXPANSIONS: usize = 2000;

/// Safe moves of the manager's, of which the last is the `wanted` one.
pub(crate) fn detour(game: &Game, start: &Position, wanted: ActionId) -> Option<Vec<ActionId>> {
    let mut pairs = FxHashSet::default();
    let mut queue = VecDeque::from([(start.clone(), Vec::new())]);
    for _ in 0..MAX_EXPANSIONS {
        let (position, path) = queue.pop_front()?;
        for choice in game.choices(&position, Side::Manager) {
            let next = game.after(&position, Some(choice));
            if game.is_safe(&next, Side::Player) != Some(true) {
                continue;
            }
            let longer = [&path[..], &[choice.action()]].concat();
            if choice.action() == wanted {
                return Some(longer);
            }
            if game.end(&next).is_none() && shows_a_new_pair(game, &position, &next, &mut pairs) {
                queue.push_back((next, longer));
            }
        }
    }
    None
}

fn shows_a_new_pair(
    game: &Game,
    before: &Position,
    after: &Position,
    seen: &mut FxHashSet<(usize, usize)>,
) -> bool {
    let task = &game.task;
    let facts = || task.basic_variables().map(|variable| task.fact_of(&after.state, variable));
    let mut is_new = false;
    for changed in facts().filter(|&fact| !task.has(&before.state, fact)) {
        for other in facts() {
            is_new |= seen.insert((task.fact_index(changed), task.fact_index(other)));
        }
    }
    is_new
}
