//! A space with its dead-ends, answering what a diagnosis asks.

use std::collections::BTreeMap;

use aem_semantics::Side;

use super::Space;
use super::encoding::Encoding;
use super::forest::Bdd;
use super::game::{Board, Game};
use super::transitions::{Direction, Relation};
use crate::diagnose::{Cube, Door, Solution, StateSet};
use crate::{ActionId, Budget, State, Stop, Task};

pub(crate) struct Symbolic<'s, 'a, 'id> {
    space: &'s Space<'a, 'id>,
    dead: Bdd,
    live: Bdd,
    doors: Vec<Door>,
}

pub(crate) struct Set<'s, 'a, 'id> {
    encoding: &'s Encoding<'a, 'id>,
    states: Bdd,
}

impl<'s, 'a, 'id> Symbolic<'s, 'a, 'id> {
    pub(crate) fn solve(space: &'s Space<'a, 'id>, budget: &mut Budget) -> Result<Self, Stop> {
        let (forest, transitions) = (space.forest, &space.transitions);
        let dead = space.dead_ends(budget)?;
        let live = forest.and(space.ongoing, !dead, budget)?;
        let mut this = Self { space, dead, live, doors: Vec::new() };
        let mut instances: BTreeMap<(usize, Side), usize> = BTreeMap::new();
        for relation in &transitions.relations {
            let mut can_enter = |diagram: Bdd| {
                let before =
                    transitions.step(dead, relation, diagram, Direction::Backward, budget)?;
                Ok(!forest.are_disjoint(before, live, budget)?)
            };
            let key = (relation.schema, relation.side);
            if (space.is_exact || !instances.contains_key(&key)) && can_enter(relation.diagram)? {
                let count = instances.entry(key).or_default();
                for &diagram in relation.actions.iter().filter(|_| space.is_exact) {
                    *count += usize::from(can_enter(diagram)?);
                }
            }
        }
        for ((schema, side), instances) in instances {
            if let Some(witness) = this.find_witness(schema, side, budget)? {
                let instances = space.is_exact.then_some(instances);
                this.doors.push(Door { schema, side, instances, witness });
            }
        }
        Ok(this)
    }

    fn find_witness(
        &self,
        schema: usize,
        side: Side,
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let task = self.task();
        let Some(mut path) = self.space.path(self.brinks(&[schema], side, budget)?, budget)? else {
            return Ok(None);
        };
        let brink = task.trace(&task.initial_state(), &path).swap_remove(path.len());
        let is_fatal = |(action, next): &(ActionId, State)| {
            let action = &task.actions()[*action];
            (action.schema, action.side) == (schema, side) && self.is_dead(next)
        };
        path.extend(task.moves(&brink).into_iter().find(is_fatal).map(|(action, _)| action));
        Ok(Some(path))
    }

    /// The live states from which one of the schemas enters a dead-end.
    fn brinks(&self, schemas: &[usize], side: Side, budget: &mut Budget) -> Result<Bdd, Stop> {
        let accepts = |it: &Relation| schemas.contains(&it.schema) && it.side == side;
        let before =
            self.space.transitions.step_all(self.dead, Direction::Backward, accepts, budget)?;
        self.space.forest.and(before, self.live, budget)
    }
}

impl StateSet for Set<'_, '_, '_> {
    fn pick(&self, cube: &Cube, budget: &mut Budget) -> Result<Option<State>, Stop> {
        self.encoding.pick(self.states, self.encoding.cube(cube, budget)?, budget)
    }

    fn remove(&mut self, cube: &Cube, budget: &mut Budget) -> Result<(), Stop> {
        self.states =
            self.encoding.forest.and(self.states, !self.encoding.cube(cube, budget)?, budget)?;
        Ok(())
    }
}

impl<'s, 'a, 'id> Solution for Symbolic<'s, 'a, 'id> {
    type Set = Set<'s, 'a, 'id>;
    type Game = Game;

    fn task(&self) -> &Task {
        self.space.encoding.task
    }

    fn is_dead(&self, state: &[u64]) -> bool {
        self.space.encoding.contains(self.dead, state)
    }

    fn doors(&self) -> Vec<Door> {
        self.doors.clone()
    }

    fn survivors(&self, budget: &mut Budget) -> Result<Self::Set, Stop> {
        let states =
            self.space.forest.any(&[self.live, self.space.wins, self.space.losses], budget)?;
        Ok(Set { encoding: &self.space.encoding, states })
    }

    fn landings(&self, schema: usize, budget: &mut Budget) -> Result<Self::Set, Stop> {
        let after = self.space.transitions.step_all(
            self.live,
            Direction::Forward,
            |it| it.schema == schema,
            budget,
        )?;
        Ok(Set {
            encoding: &self.space.encoding,
            states: self.space.forest.and(after, self.dead, budget)?,
        })
    }

    fn play(&mut self, threats: &[usize], budget: &mut Budget) -> Result<Game, Stop> {
        Board { space: self.space, live: self.live }
            .solve(self.brinks(threats, Side::Player, budget)?, budget)
    }

    fn is_safe(&self, game: &Game, state: &[u64], side: Side) -> bool {
        self.space.encoding.contains(game.safe[side as usize], state)
    }

    fn turns_to_loss(&self, game: &Game, state: &[u64]) -> Option<u32> {
        let misses =
            game.losing.partition_point(|&layer| !self.space.encoding.contains(layer, state));
        (misses < game.losing.len()).then_some(misses as u32 + 1)
    }

    fn counts_exactly(game: &Game) -> bool {
        game.is_exact
    }
}
