//! A space with its dead-ends, answering what a diagnosis asks.

use aem_semantics::Side;
use aem_semantics::ids::IdSet;
use itertools::Itertools;

use super::Space;
use super::bdd::Bdd;
use super::classifier::Diagrams;
use super::encoding::Encoding;
use super::game::{Game, GameSolver};
use super::transitions::{Direction, Relation};
use crate::diagnose::{Cube, FatalMove, SolvedSpace, StateSet};
use crate::report::Classifier;
use crate::{ActionId, Budget, State, Stop, Task};

/// Where not every state is reachable, a schema's moves are looked into only until so many that
/// do different things are fatal.
const MAX_FATAL_MOVES: usize = 48;

pub(crate) struct Symbolic<'s, 'a> {
    space: &'s Space<'a>,
    dead: Bdd,
    live: Bdd,
    fatal_moves: Vec<FatalMove>,
    /// The actions that are in those.
    may_be_fatal: IdSet<ActionId>,
}

pub(crate) struct Set<'s, 'a> {
    encoding: &'s Encoding<'a>,
    states: Bdd,
}

impl<'s, 'a> Symbolic<'s, 'a> {
    pub(crate) fn solve(space: &'s Space<'a>, budget: &mut Budget) -> Result<Self, Stop> {
        let dead = space.dead_ends(budget)?;
        let live = space.bdds.and(space.ongoing, !dead, budget)?;
        let mut this =
            Self { space, dead, live, fatal_moves: Vec::new(), may_be_fatal: IdSet::default() };
        let relations =
            space.transitions.relations.iter().sorted_by_key(|it| it.schema).collect_vec();
        for relations in relations.chunk_by(|left, right| left.schema == right.schema) {
            let fatal_moves = this.fatal_moves_of(relations, budget)?;
            this.fatal_moves.extend(fatal_moves.into_iter().sorted_by_key(|fatal| fatal.action));
        }
        this.may_be_fatal = this.fatal_moves.iter().flat_map(FatalMove::actions).collect();
        Ok(this)
    }

    /// For the relations of one schema.
    fn fatal_moves_of(
        &self,
        relations: &[&Relation],
        budget: &mut Budget,
    ) -> Result<Vec<FatalMove>, Stop> {
        let space = self.space;
        let mut fatal_moves = Vec::<FatalMove>::new();
        for relation in relations {
            let mut brink = |diagram: Bdd| {
                let before = space.transitions.step(
                    self.dead,
                    relation,
                    diagram,
                    Direction::Backward,
                    budget,
                )?;
                space.encoding.pick(self.live, before, budget)
            };
            let has_enough = |fatal_moves: &[FatalMove]| {
                !space.is_all_reachable && fatal_moves.len() >= MAX_FATAL_MOVES
            };
            if !has_enough(&fatal_moves) && brink(relation.diagram)?.is_none() {
                continue;
            }
            for &(action, diagram) in &relation.actions {
                let twin =
                    fatal_moves.iter().position(|it| self.task().do_the_same(it.action, action));
                if let Some(twin) = twin
                    && !space.is_all_reachable
                {
                    fatal_moves[twin].others.push(action);
                } else if has_enough(&fatal_moves) {
                    fatal_moves[MAX_FATAL_MOVES - 1].others.push(action);
                } else if let Some(before) = brink(diagram)? {
                    fatal_moves.push(FatalMove { before, action, others: Vec::new() });
                }
            }
        }
        Ok(fatal_moves)
    }

    fn step(
        &self,
        set: Bdd,
        actions: &[ActionId],
        direction: Direction,
        budget: &mut Budget,
    ) -> Result<Bdd, Stop> {
        let chosen: IdSet<ActionId> = actions.iter().copied().collect();
        let tests: [&dyn Fn(ActionId) -> bool; 2] =
            [&|it| chosen.contains(it), &|it| !self.may_be_fatal.contains(it)];
        self.space.transitions.step_some(set, direction, tests, budget)
    }

    /// The live states from which one of the actions enters a dead-end.
    fn brinks(&self, actions: &[ActionId], budget: &mut Budget) -> Result<Bdd, Stop> {
        let before = self.step(self.dead, actions, Direction::Backward, budget)?;
        self.space.bdds.and(before, self.live, budget)
    }
}

impl StateSet for Set<'_, '_> {
    fn pick(&self, cube: &Cube, budget: &mut Budget) -> Result<Option<State>, Stop> {
        self.encoding.pick(self.states, self.encoding.cube(cube, budget)?, budget)
    }

    fn remove(&mut self, cube: &Cube, budget: &mut Budget) -> Result<(), Stop> {
        self.states =
            self.encoding.bdds.and(self.states, !self.encoding.cube(cube, budget)?, budget)?;
        Ok(())
    }
}

impl<'s, 'a> SolvedSpace for Symbolic<'s, 'a> {
    type Set = Set<'s, 'a>;
    type Game = Game;

    fn task(&self) -> &Task {
        self.space.encoding.task
    }

    fn is_dead(&self, state: &[u64]) -> bool {
        self.space.encoding.contains(self.dead, state)
    }

    fn fatal_moves(&self) -> &[FatalMove] {
        &self.fatal_moves
    }

    fn counts_fatal_moves_exactly(&self) -> bool {
        self.space.is_all_reachable
    }

    fn witness(
        &self,
        actions: &[ActionId],
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let task = self.task();
        let Some(mut path) = self.space.path(self.brinks(actions, budget)?, budget)? else {
            return Ok(None);
        };
        let brink = task.trace(&task.initial_state(), &path).swap_remove(path.len());
        let is_fatal =
            |(action, next): &(ActionId, State)| actions.contains(action) && self.is_dead(next);
        path.extend(task.moves(&brink).into_iter().find(is_fatal).map(|(action, _)| action));
        Ok(Some(path))
    }

    fn survivors(&self, budget: &mut Budget) -> Result<Self::Set, Stop> {
        let states = self.space.bdds.any(&[self.live, self.space.wins], budget)?;
        Ok(Set { encoding: &self.space.encoding, states })
    }

    fn landings(&self, actions: &[ActionId], budget: &mut Budget) -> Result<Self::Set, Stop> {
        let after = self.step(self.live, actions, Direction::Forward, budget)?;
        Ok(Set {
            encoding: &self.space.encoding,
            states: self.space.bdds.and(after, self.dead, budget)?,
        })
    }

    fn play(&mut self, threats: &[ActionId], budget: &mut Budget) -> Result<Game, Stop> {
        GameSolver { space: self.space, live: self.live }
            .solve(self.brinks(threats, budget)?, budget)
    }

    fn is_safe(&self, game: &Game, state: &[u64], side: Side) -> bool {
        game.safe.is_some_and(|safe| self.space.encoding.contains(safe[side as usize], state))
    }

    fn turns_to_dead_end(&self, game: &Game, state: &[u64]) -> Option<u32> {
        let misses =
            game.losing.partition_point(|&layer| !self.space.encoding.contains(layer, state));
        (misses < game.losing.len()).then_some(misses as u32 + 1)
    }

    fn counts_exactly(game: &Game) -> bool {
        game.counts_exactly
    }

    fn classifier(&self, game: Option<Game>, max_bytes: usize) -> Option<Box<dyn Classifier>> {
        Some(Box::new(Diagrams::new(self.space, [self.live, self.dead], game.as_ref(), max_bytes)?))
    }
}
