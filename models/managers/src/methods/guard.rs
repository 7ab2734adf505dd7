//! Which replies keep the player from a dead-end.
//!
//! Where the safe region was solved, those are the ones that stay in it. Elsewhere the guard looks a few
//! turns ahead for the dead-ends that were found, and allows the replies that hold out longest.

use std::sync::Arc;

use aem_engine::ActionId;
use aem_game::{Choice, End, Game, Position};
use aem_semantics::ids::IdSet;
use aem_semantics::{SchemaId, Side};
use itertools::Itertools;

/// With no more moves than this, the player's third turn is looked into as well as the first two.
const FEW_MOVES: usize = 9;

/// How well a position stands, with the player to move. The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    DeadEnd,
    /// The player can force one in so many turns.
    Threatened(usize),
    /// It is outside the safe region.
    Unsafe,
    /// Nothing is known against it.
    Clear,
}

#[derive(Clone)]
pub(crate) struct Guard {
    game: Arc<Game>,
    /// Whether to look ahead from a position that is not known to be safe.
    holds_out: bool,
    /// The actions that were found to lead into a dead-end.
    hazards: Arc<IdSet<SchemaId>>,
}

/// Replies that stand better than the one that was proposed.
pub(crate) struct Alternatives {
    /// Passing comes first, and those that end the story badly come last.
    pub(crate) options: Vec<Option<Choice>>,
    /// Whether they only put off a risk, which the story may have to run in the end.
    pub(crate) are_a_respite: bool,
}

impl Guard {
    /// For a manager of its own, which does what it can even where the player could beat it.
    pub(crate) fn holding_out(game: &Arc<Game>) -> Self {
        let mut hazards = IdSet::default();
        for entrance in game.lore.entrances() {
            hazards.insert(entrance.schema);
        }
        Self { game: game.clone(), holds_out: true, hazards: Arc::new(hazards) }
    }

    /// For another manager. Where it is proved that no reply is safe, that one is left to weigh the risks.
    pub(crate) fn as_a_shield(game: &Arc<Game>) -> Self {
        Self { holds_out: !game.knows_the_safe_region(), ..Self::holding_out(game) }
    }

    /// What it goes by, to end a sentence about its manager.
    pub(crate) fn basis(game: &Game) -> &'static str {
        if !game.knows_the_safe_region() {
            "guards against the dead-ends that were found, a few turns ahead: the safe region was not solved"
        } else if game.is_safe(&game.start(), Side::Player) == Some(true) {
            "keeps to the safe region, which was solved"
        } else {
            "keeps to the safe region once play is in it: the story starts outside, so a dead-end can still be reached"
        }
    }

    /// The options that stand best, if they stand better than the result of a `proposed` reply does.
    pub(crate) fn better_than(
        &self,
        position: &Position,
        proposed: &Position,
    ) -> Option<Alternatives> {
        let game = &self.game;
        let turns = if game.choices(position, Side::Player).len() <= FEW_MOVES { 3 } else { 2 };
        let standing = self.standing(proposed, turns);
        if standing == Standing::Clear {
            return None;
        }
        let judge = |option| (option, self.standing(&game.after(position, option), turns));
        let options = game.options(position, Side::Manager).into_iter().map(judge);
        let best = options.max_set_by_key(|(_, standing)| *standing);
        let (_, best_standing) = best[0];
        if best_standing <= standing {
            return None;
        }
        let loses = |option: &Option<Choice>| {
            game.end(&game.after(position, *option)).is_some_and(|end| !game.is_win(end))
        };
        let is_proved = best_standing == Standing::Clear && game.knows_the_safe_region();
        Some(Alternatives {
            options: best.into_iter().map(|(option, _)| option).sorted_by_key(loses).collect(),
            are_a_respite: !is_proved && standing != Standing::DeadEnd,
        })
    }

    fn standing(&self, position: &Position, turns: usize) -> Standing {
        match self.game.end(position) {
            Some(End::DeadEnd) => return Standing::DeadEnd,
            Some(_) => return Standing::Clear,
            None => {}
        }
        let is_safe = self.game.is_safe(position, Side::Player);
        if is_safe == Some(true) {
            return Standing::Clear;
        }
        if self.holds_out
            && let Some(turns) = (1..=turns).find(|&turns| self.player_forces(position, turns))
        {
            return Standing::Threatened(turns);
        }
        if is_safe.is_some() && self.game.knows_the_safe_region() {
            Standing::Unsafe
        } else {
            Standing::Clear
        }
    }

    /// Whether the player, to move, gets into a dead-end within some `turns`, whatever the replies.
    fn player_forces(&self, position: &Position, turns: usize) -> bool {
        let game = &self.game;
        let forces = |action: ActionId| {
            let is_a_hazard = self.hazards.contains(game.task.actions()[action].schema);
            if game.side_of(action) == Side::Manager || (turns == 1 && !is_a_hazard) {
                return false;
            }
            let next = game.position(game.task.apply(&position.state, action));
            match game.end(&next) {
                Some(end) => end == End::DeadEnd,
                None => turns > 1 && self.has_no_defence(&next, turns - 1),
            }
        };
        let mut is_forced = false;
        game.task.for_each_applicable(&position.state, |it| is_forced = is_forced || forces(it));
        is_forced
    }

    fn has_no_defence(&self, position: &Position, turns: usize) -> bool {
        let fails = |reply: Choice| {
            let next = self.game.after(position, Some(reply));
            match self.game.end(&next) {
                Some(end) => end == End::DeadEnd,
                None => self.player_forces(&next, turns),
            }
        };
        // Passing mostly does, and then the replies need not be listed.
        self.player_forces(position, turns)
            && self.game.choices(position, Side::Manager).into_iter().all(fails)
    }
}
