//! The game on sets of states; see `explicit::game` for its fixpoints.
//!
//! Turn by turn they cost far more than reachability, mostly to record how far each character is
//! from where it could interfere. Where that is too dear, the manager is given more than it has: the
//! variables that only it changes may have any value at any time. A player who wins even so wins.

use aem_semantics::Side;
use fixedbitset::FixedBitSet;

use super::Space;
use super::bdd::Bdd;
use super::transitions::Direction;
use crate::task::{Action, Fact};
use crate::{Budget, Stop};

#[derive(Clone)]
pub(crate) struct Game {
    /// The states in which the player, to move, forces a loss within 1, 2, ... turns.
    pub(super) losing: Vec<Bdd>,
    pub(super) counts_exactly: bool,
    /// For the player and the manager to move. Not worked out where the start is lost.
    pub(super) safe: Option<[Bdd; 2]>,
}

pub(super) struct GameSolver<'s, 'a> {
    pub(super) space: &'s Space<'a>,
    /// The states in which the story goes on and can be won.
    pub(super) live: Bdd,
}

impl GameSolver<'_, '_> {
    pub(super) fn solve(&self, brinks: Bdd, budget: &mut Budget) -> Result<Game, Stop> {
        budget.keeping(0.6, |budget| self.solve_exactly(brinks, budget)).or_else(|_| {
            let managed = self.managed_levels(budget)?;
            let losing = budget
                .keeping(0.3, |budget| self.attract(brinks, Bdd::FALSE, managed, true, budget));
            match losing {
                Ok(losing) if self.has_start(&losing) => {
                    Ok(Game { losing, counts_exactly: false, safe: None })
                }
                _ => self.solve_exactly(brinks, budget),
            }
        })
    }

    fn solve_exactly(&self, brinks: Bdd, budget: &mut Budget) -> Result<Game, Stop> {
        let space = self.space;
        let bdds = self.space.bdds;
        let losing = self.attract(brinks, Bdd::FALSE, Bdd::TRUE, true, budget)?;
        let mut game = Game { counts_exactly: true, safe: None, losing };
        let mut fallen = game.losing.last().copied().unwrap_or(Bdd::FALSE);
        let ends = bdds.or(space.wins, space.losses, budget)?;
        let mut stalled_for_manager = Bdd::FALSE;
        while !self.has_start(&game.losing) {
            let player = bdds.and(self.live, !fallen, budget)?;
            let lost =
                bdds.or(self.without_escape(fallen, budget)?, stalled_for_manager, budget)?;
            let manager = bdds.and(self.live, !lost, budget)?;
            let hopeful = self.hopeful([player, manager], budget)?;
            if hopeful == [player, manager] {
                game.safe = Some([bdds.or(player, ends, budget)?, bdds.or(manager, ends, budget)?]);
                break;
            }
            stalled_for_manager = bdds.and(self.live, !hopeful[1], budget)?;
            let stalled = bdds.and(self.live, !hopeful[0], budget)?;
            fallen = self
                .attract(stalled, stalled_for_manager, Bdd::TRUE, false, budget)?
                .pop()
                .unwrap_or(stalled);
        }
        Ok(game)
    }

    fn has_start(&self, layers: &[Bdd]) -> bool {
        layers.last().is_some_and(|&last| self.space.has_start(last))
    }

    fn before(&self, set: Bdd, side: Side, budget: &mut Budget) -> Result<Bdd, Stop> {
        self.space.transitions.step_all(set, Direction::Backward, |it| it.side == side, budget)
    }

    /// The `fallen` states that the manager cannot leave but for a dead-end.
    fn without_escape(&self, fallen: Bdd, budget: &mut Budget) -> Result<Bdd, Stop> {
        let space = self.space;
        let bdds = self.space.bdds;
        let refuges =
            bdds.any(&[space.wins, space.losses, bdds.and(self.live, !fallen, budget)?], budget)?;
        bdds.and(fallen, !self.before(refuges, Side::Manager, budget)?, budget)
    }

    /// The growing sets of the player's fallen positions, given some of the manager's. The levels
    /// in `conceded` may have any value on the manager's turn.
    fn attract(
        &self,
        mut fallen: Bdd,
        of_manager: Bdd,
        conceded: Bdd,
        stops_at_start: bool,
        budget: &mut Budget,
    ) -> Result<Vec<Bdd>, Stop> {
        let bdds = self.space.bdds;
        let mut layers = Vec::new();
        while layers.last() != Some(&fallen) {
            layers.push(fallen);
            if stops_at_start && self.has_start(&layers) {
                break;
            }
            let mut lost = bdds.or(self.without_escape(fallen, budget)?, of_manager, budget)?;
            if conceded != Bdd::TRUE {
                let not_lost = bdds.and(self.live, !lost, budget)?;
                lost = bdds.and(self.live, !bdds.exists(not_lost, conceded, budget)?, budget)?;
            }
            let before = bdds.and(self.before(lost, Side::Player, budget)?, self.live, budget)?;
            fallen = bdds.any(&[fallen, lost, before], budget)?;
        }
        Ok(layers)
    }

    /// Those of each side's `safe` positions from which a win can be reached through safe ones.
    fn hopeful(&self, [player, manager]: [Bdd; 2], budget: &mut Budget) -> Result<[Bdd; 2], Stop> {
        let space = self.space;
        let bdds = self.space.bdds;
        let mut reaching = space.wins;
        loop {
            // Where the player may safely be to move, either side can pass, so turns do not matter.
            reaching = space.transitions.saturate(reaching, player, Direction::Backward, budget)?;
            let by_reply =
                bdds.and(self.before(reaching, Side::Manager, budget)?, manager, budget)?;
            let of_manager = bdds.or(reaching, by_reply, budget)?;
            let before =
                bdds.or(self.before(of_manager, Side::Player, budget)?, of_manager, budget)?;
            let wider = bdds.or(reaching, bdds.and(before, player, budget)?, budget)?;
            if wider == reaching {
                return Ok([
                    bdds.and(reaching, player, budget)?,
                    bdds.and(of_manager, manager, budget)?,
                ]);
            }
            reaching = wider;
        }
    }

    /// The levels of the variables that no move of the player's changes, as a conjunction.
    fn managed_levels(&self, budget: &mut Budget) -> Result<Bdd, Stop> {
        let encoding = &self.space.encoding;
        let task = self.space.encoding.task;
        let own = task.actions().iter().filter(|it| it.side == Side::Player);
        let changed: FixedBitSet = own.flat_map(Action::writes).map(|it| it.0).collect();
        let managed = task.basic_variables().filter(|&it| !changed.contains(it));
        let all_ones = managed
            .map(|it| encoding.value(Fact { variable: it as u32, value: u32::MAX }, false, budget));
        encoding.all(all_ones.collect::<Result<_, _>>()?, budget)
    }
}
