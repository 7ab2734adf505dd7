//! Plans one milestone at a time.
//!
//! With a carry limit, a heuristic for the whole story wants more things in hand than fit, and drowns
//! in ways to put them down. A milestone is a fact of the relaxed plan that cannot be lost again, and
//! on the way to just one, whatever it does not need can be dropped. So search best-first over
//! milestones, with a short search for each: greedy, then by leaps, and then each for longer.
//!
//! Such a search may well go down the chute without the oar. The detector sees that, and its cube
//! becomes a guard on the fatal move in the relaxation, which then fetches the oar first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Request, Restrictions, Search, Target, bystanders, shorten};
use crate::detect::{Detector, Precision};
use crate::task::{Components, Fact};
use crate::{ActionId, Budget, Outcome, State, Stop, Task};

/// The states that the first search for a milestone may expand. It doubles with each try.
const FIRST_ALLOWANCE: usize = 150;
/// A leap costs about so many steps.
const STEPS_PER_LEAP: usize = 10;
/// What so many actions need is a thing in hand, and not a thing in its place.
const MIN_READERS: u32 = 4;
/// What a search is ranked down by, in milestones, for each earlier node with the same ones left, and
/// for each that must come before its own.
const DOUBT: usize = 2;

pub(crate) struct Planner<'t> {
    task: &'t Task,
    components: Components,
    restrictions: Restrictions,
    search: Search<'t>,
    /// The paths into dead states that the last search met, from where it started.
    pub(crate) conflicts: Vec<Vec<ActionId>>,
}

/// A state in which a milestone has just been reached.
struct Node {
    state: State,
    /// From the start of the search.
    path: Vec<ActionId>,
    /// What holds here that the relaxed plan for the target needs.
    protected: Vec<Fact>,
    /// Whether the stronger detectors have been tried on it.
    is_examined: bool,
}

/// A search that is still to be made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    /// The milestones left, and more for each reason to doubt that it is worth making.
    rank: usize,
    estimate: usize,
    order: usize,
    node: usize,
    /// `None` for the target itself.
    milestone: Option<Fact>,
    tries: usize,
}

struct Agenda<'a> {
    target: &'a Target,
    nodes: Vec<Node>,
    steps: BinaryHeap<Reverse<Step>>,
    /// How many nodes have had each set of milestones left.
    visits: FxHashMap<Vec<Fact>, usize>,
    known: FxHashSet<State>,
}

impl<'t> Planner<'t> {
    pub(crate) fn new(task: &'t Task, budget: &mut Budget) -> Result<Self, Stop> {
        Self::restricted(task, Restrictions::default(), budget)
    }

    /// `None` where there are none to speak of.
    pub(crate) fn without_bystanders(
        task: &'t Task,
        budget: &mut Budget,
    ) -> Result<Option<Self>, Stop> {
        let Some(excluded) = bystanders::excluded(task, budget)? else { return Ok(None) };
        Self::restricted(task, Restrictions { excluded, ..Restrictions::default() }, budget)
            .map(Some)
    }

    fn restricted(
        task: &'t Task,
        mut restrictions: Restrictions,
        budget: &mut Budget,
    ) -> Result<Self, Stop> {
        restrictions.guard_against_losing(task);
        let search = Search::restricted(task, task.win.clone(), &restrictions, budget)?;
        budget.spend(50 * task.actions().len())?;
        Ok(Self {
            task,
            components: Components::new(task),
            restrictions,
            search,
            conflicts: Vec::new(),
        })
    }

    pub(crate) fn search(&mut self) -> &mut Search<'t> {
        &mut self.search
    }

    pub(crate) fn excludes_any(&self) -> bool {
        !self.restrictions.excluded.is_empty()
    }

    pub(crate) fn may_take(&self, action: ActionId) -> bool {
        !self.restrictions.excluded.contains(action)
    }

    /// Those of some facts that the relaxed plan from a state to a target needs, if there is one.
    pub(crate) fn needs(
        &mut self,
        state: &[u64],
        target: &Target,
        mut facts: Vec<Fact>,
        budget: &mut Budget,
    ) -> Result<Vec<Fact>, Stop> {
        let relaxation = self.search.relaxation();
        let mut work = 0;
        relaxation.aim_at(target);
        let needed = relaxation
            .estimate(state, &mut work)
            .map(|_| relaxation.needed_nodes())
            .unwrap_or_default();
        facts.retain(|&fact| needed.contains(relaxation.node(fact) as usize));
        budget.spend(2 * work).map(|()| facts)
    }

    /// The variables that the relaxed plan for the goal changes, in the order in which it does.
    pub(crate) fn variables_to_change(
        &mut self,
        state: &[u64],
        budget: &mut Budget,
    ) -> Result<Vec<usize>, Stop> {
        let relaxation = self.search.relaxation();
        let mut work = 0;
        relaxation.aim_at(&Target::Goal);
        let facts =
            relaxation.estimate(state, &mut work).map(|_| relaxation.facts_by_depth(|_| true));
        budget.spend(2 * work + 20_000)?;
        Ok(facts.into_iter().flatten().map(|(_, fact)| fact.variable()).unique().collect())
    }

    /// Has it keep out of a cube, which an action entered from `before`.
    pub(crate) fn guard_against(
        &mut self,
        fatal: ActionId,
        before: &[u64],
        cube: &crate::diagnose::Cube,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        self.restrictions.guard_against(self.task, fatal, before, cube);
        self.search =
            Search::restricted(self.task, self.task.win.clone(), &self.restrictions, budget)?;
        Ok(())
    }

    /// A path to the target on which the detector has seen no dead state. `None` where it has no
    /// more ideas, which proves nothing.
    pub(crate) fn reach(
        &mut self,
        start: &[u64],
        target: &Target,
        detector: &mut Detector<'_>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let task = self.task;
        self.conflicts.clear();
        let mut agenda = Agenda {
            target,
            nodes: Vec::new(),
            steps: BinaryHeap::new(),
            visits: FxHashMap::default(),
            known: FxHashSet::default(),
        };
        self.add_node(&mut agenda, State::from_slice(start), Vec::new(), budget)?;
        while let Some(Reverse(step)) = agenda.steps.pop() {
            let node = &mut agenda.nodes[step.node];
            if detector.recall(&node.state).is_some() {
                continue;
            }
            let found = self.make_search(node, step, target, detector, budget);
            budget.spend(0)?;
            let has_learned = match found {
                Ok(Some(leg)) => {
                    let end = task.trace(&node.state, &leg).swap_remove(leg.len());
                    let path = [&node.path[..], &leg].concat();
                    if self.examine(start, &path, Precision::Relaxed, detector, budget)? {
                        true
                    } else if self.search.has_reached(&end, target) {
                        let is_done = |state: &[u64]| self.search.has_reached(state, target);
                        return Ok(Some(shorten(
                            task,
                            start,
                            path,
                            &is_done,
                            &|it| detector.recall(it).is_some(),
                            budget,
                        )));
                    } else {
                        self.add_node(&mut agenda, end, path, budget)?;
                        false
                    }
                }
                Ok(None) => self.examine_failure(start, node, detector, budget)?,
                Err(_) => {
                    let retry = Step { rank: step.rank + 1, tries: step.tries + 1, ..step };
                    agenda.steps.push(Reverse(retry));
                    self.examine_failure(start, node, detector, budget)?
                }
            };
            if has_learned {
                self.reconsider(&mut agenda, step.node, detector, budget)?;
            }
        }
        Ok(None)
    }

    fn make_search(
        &mut self,
        node: &Node,
        step: Step,
        target: &Target,
        detector: &Detector<'_>,
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop> {
        let milestone = step.milestone.map(|it| Target::Facts(vec![it]));
        let mut request = Request {
            target: milestone.as_ref().unwrap_or(target),
            avoid: &|state| detector.recall(state).is_some(),
            protected: &node.protected,
            allowance: FIRST_ALLOWANCE << step.tries.min(32),
        };
        if step.tries.is_multiple_of(2) {
            return self.search.run_to(&node.state, &request, budget);
        }
        request.allowance /= STEPS_PER_LEAP;
        self.search.leap_to(&node.state, &request, budget)?.ok_or(Stop::Work).map(Some)
    }

    /// A search that fails has often begun in a dead-end, or been lured into one.
    fn examine_failure(
        &mut self,
        start: &[u64],
        node: &mut Node,
        detector: &mut Detector<'_>,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let closest = std::mem::take(&mut self.search.closest);
        if let Some(fall) = closest.fall
            && self.examine(
                start,
                &[&node.path[..], &fall].concat(),
                Precision::Relaxed,
                detector,
                budget,
            )?
        {
            return Ok(true);
        }
        if std::mem::replace(&mut node.is_examined, true) {
            return Ok(false);
        }
        self.examine(
            start,
            &[&node.path[..], &closest.path].concat(),
            Precision::Refined,
            detector,
            budget,
        )
    }

    /// Says whether a path ends in a dead state, and learns from the first that it has.
    fn examine(
        &mut self,
        start: &[u64],
        path: &[ActionId],
        precision: Precision,
        detector: &mut Detector<'_>,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        let states = self.task.trace(start, path);
        budget.spend(path.len() * (50 + self.task.work_per_move()))?;
        let end = &states[path.len()];
        if self.task.outcome(end) != Outcome::Ongoing
            || !detector.is_dead(end, precision, budget)?
        {
            return Ok(false);
        }
        let Some((fall, cube)) = detector.trace_back(&states, budget)? else {
            return Ok(false);
        };
        if let Some(&fatal) = path[..fall].last() {
            self.guard_against(fatal, &states[fall - 1], &cube, budget)?;
        }
        self.conflicts.push(path[..fall].to_vec());
        Ok(true)
    }

    /// With a new guard there is a new relaxed plan, from the last node on the way that is not dead.
    fn reconsider(
        &mut self,
        agenda: &mut Agenda<'_>,
        from: usize,
        detector: &Detector<'_>,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let path = &agenda.nodes[from].path;
        let is_on_the_way =
            |node: &Node| path.starts_with(&node.path) && detector.recall(&node.state).is_none();
        let Some(last) = agenda.nodes[..=from].iter().rposition(is_on_the_way) else {
            return Ok(());
        };
        agenda.steps.retain(|Reverse(step)| step.node != last);
        self.add_steps(agenda, last, false, budget)
    }

    fn add_node(
        &mut self,
        agenda: &mut Agenda<'_>,
        state: State,
        path: Vec<ActionId>,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        if self.task.outcome(&state) != Outcome::Ongoing || !agenda.known.insert(state.clone()) {
            return Ok(());
        }
        agenda.nodes.push(Node { state, path, protected: Vec::new(), is_examined: false });
        self.add_steps(agenda, agenda.nodes.len() - 1, true, budget)
    }

    fn add_steps(
        &mut self,
        agenda: &mut Agenda<'_>,
        node: usize,
        is_new: bool,
        budget: &mut Budget,
    ) -> Result<(), Stop> {
        let task = self.task;
        let hub = self.search.hub;
        let Node { state, protected, .. } = &mut agenda.nodes[node];
        let relaxation = self.search.relaxation();
        let mut work = 0;
        relaxation.aim_at(agenda.target);
        let estimate = relaxation.estimate(state, &mut work);
        budget.spend(2 * work + 20_000)?;
        let Some(estimate) = estimate else { return Ok(()) };

        let needed = relaxation.needed_nodes();
        let things =
            task.basic_variables().filter(|&it| task.counter(it).is_none() && Some(it) != hub);
        *protected = things.map(|it| task.fact_of(state, it)).collect();
        protected.retain(|&it| {
            needed[relaxation.node(it) as usize] && relaxation.reader_count(it) >= MIN_READERS
        });

        let milestones = relaxation.facts_by_depth(|fact| {
            let now = task.fact_of(state, fact.variable());
            !task.variables[fact.variable()].is_derived
                && self.components.of(task, fact) != self.components.of(task, now)
        });
        let visits = agenda
            .visits
            .entry(milestones.iter().map(|(_, fact)| *fact).sorted().collect())
            .or_default();
        let rank = milestones.len() + if is_new { DOUBT * *visits } else { 0 };
        *visits += 1;
        let beyond_them = milestones.last().map_or(0, |(depth, _)| depth + 1);
        let choices = milestones
            .into_iter()
            .map(|(depth, fact)| (depth, Some(fact)))
            .chain([(beyond_them, None)]);
        for (order, (depth, milestone)) in choices.enumerate() {
            agenda.steps.push(Reverse(Step {
                rank: rank + DOUBT * depth,
                estimate,
                order,
                node,
                milestone,
                tries: 0,
            }));
        }
        Ok(())
    }
}
