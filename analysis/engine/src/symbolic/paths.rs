//! A path from the start into a set of reachable states.
//!
//! Saturation keeps no distances, and sets of equal distance are far larger as diagrams. So a
//! breadth-first search gets only a share of the budget, and after it any path will do.

use super::Space;
use super::bdd::Bdd;
use super::transitions::Direction;
use crate::diagnose::Cube;
use crate::search::Search;
use crate::task::Formula;
use crate::{ActionId, Budget, State, Stop};

impl Space<'_> {
    pub(crate) fn plan(&self, budget: &mut Budget) -> Result<Vec<ActionId>, Stop> {
        budget
            .keeping(0.6, |budget| self.shortest_plan(budget))
            .or_else(|_| self.chained_path(self.wins, budget))
    }

    pub(crate) fn shortest_plan(&self, budget: &mut Budget) -> Result<Vec<ActionId>, Stop> {
        self.shortest_path(self.wins, budget)
    }

    /// `None` where none of the target's states is reachable.
    pub(super) fn path(
        &self,
        target: Bdd,
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let mut quickly = |search: fn(&Self, Bdd, &mut Budget) -> _, share| {
            budget
                .share(share, |budget| budget.keeping(0.75, |budget| search(self, target, budget)))
        };
        let quick =
            quickly(Self::shortest_path, 0.01).or_else(|_| quickly(Self::searched_path, 0.01));
        if quick.is_err()
            && !self.is_all_reachable
            && !self.has_start(self.leading_to(target, budget)?)
        {
            return Ok(None);
        }
        let path =
            quick.or_else(|_| budget.keeping(0.5, |budget| self.searched_path(target, budget)));
        path.or_else(|_| self.chained_path(target, budget)).map(Some)
    }

    /// Fails where the target is not reachable.
    fn shortest_path(&self, target: Bdd, budget: &mut Budget) -> Result<Vec<ActionId>, Stop> {
        let mut layers = Vec::new();
        let mut reached = self.start;
        while self.bdds.are_disjoint(reached, target, budget)? {
            let open = self.bdds.and(reached, self.ongoing, budget)?;
            if layers.last() == Some(&open) {
                return Err(Stop::Work);
            }
            layers.push(open);
            reached = self.bdds.or(
                reached,
                self.transitions.step_all(open, Direction::Forward, |_| true, budget)?,
                budget,
            )?;
        }
        self.walk_back(&layers, reached, target, budget)
    }

    /// Each relation builds on what the one before has just added.
    fn chained_path(&self, target: Bdd, budget: &mut Budget) -> Result<Vec<ActionId>, Stop> {
        let mut layers = Vec::new();
        let mut reached = self.start;
        for relation in self.transitions.relations.iter().rev().cycle() {
            if !self.bdds.are_disjoint(reached, target, budget)? {
                break;
            }
            let open = self.bdds.and(reached, self.ongoing, budget)?;
            if layers.last() != Some(&open) {
                layers.push(open);
            }
            let next = self.transitions.step(
                open,
                relation,
                relation.diagram,
                Direction::Forward,
                budget,
            )?;
            reached = self.bdds.or(reached, next, budget)?;
        }
        self.walk_back(&layers, reached, target, budget)
    }

    /// The `layers` grow, and each state that was reached has a predecessor in an earlier one.
    fn walk_back(
        &self,
        layers: &[Bdd],
        reached: Bdd,
        target: Bdd,
        budget: &mut Budget,
    ) -> Result<Vec<ActionId>, Stop> {
        let task = self.encoding.task;
        let mut path = Vec::new();
        let start = task.initial_state();
        let mut current = self.encoding.pick(reached, target, budget)?;
        while let Some(state) = current.take().filter(|state| *state != start) {
            let before = self.transitions.step_all(
                self.encoding.state(&state, budget)?,
                Direction::Backward,
                |_| true,
                budget,
            )?;
            let (mut low, mut high) = (0, layers.len() - 1);
            while low < high {
                let middle = (low + high) / 2;
                if self.bdds.are_disjoint(layers[middle], before, budget)? {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            current = self.encoding.pick(layers[low], before, budget)?;
            let moves = current.iter().flat_map(|previous| task.moves(previous));
            path.extend(moves.filter(|(_, next)| *next == state).map(|(action, _)| action).next());
        }
        path.reverse();
        Ok(path)
    }

    /// A heuristic search for what matters about one of the target's states.
    fn searched_path(&self, target: Bdd, budget: &mut Budget) -> Result<Vec<ActionId>, Stop> {
        let task = self.encoding.task;
        let outside = self.bdds.and(self.ongoing, !target, budget)?;
        let example: State = self.encoding.pick(target, Bdd::TRUE, budget)?.ok_or(Stop::Work)?;
        let mut facts: Vec<_> =
            task.basic_variables().map(|it| task.fact_of(&example, it)).collect();
        let start = task.initial_state();
        // What already holds at the start is the cheapest to keep.
        facts.sort_by_key(|&fact| !task.has(&start, fact));
        for position in (0..facts.len()).rev() {
            let fact = facts.remove(position);
            let cube = self.encoding.cube(&Cube::of_facts(task, facts.iter().copied()), budget)?;
            if !self.bdds.are_disjoint(cube, outside, budget)? {
                facts.insert(position, fact);
            }
        }
        let is_going_on = [task.win.negated(), task.loss.negated()];
        let formula = Formula::all(facts.into_iter().map(Formula::is).chain(is_going_on));
        let mut path =
            Search::new(task, formula, budget)?.run(&start, budget)?.ok_or(Stop::Work)?;
        let trace = task.trace(&start, &path);
        path.truncate(
            trace.iter().position(|it| self.encoding.contains(target, it)).ok_or(Stop::Work)?,
        );
        Ok(path)
    }
}
