//! From a solved world to findings. Every engine answers the same few questions, so all give the
//! same diagnostics.

pub(crate) mod cube;
mod defence;
mod formulas;
mod groups;
mod mistake;

use aem_semantics::{SchemaId, Side};

pub(crate) use self::cube::Cube;
use self::groups::FatalGroup;
pub(crate) use self::mistake::{MAX_MISTAKES, Mistake};
use crate::report::{Classifier, DeadEnds, Defence, Explanation, WayIn};
use crate::task::Formula;
use crate::{ActionId, Budget, State, Stop, Task};

pub(crate) trait StateSet {
    /// One of the states that lie in `cube`.
    fn pick(&self, cube: &Cube, budget: &mut Budget) -> Result<Option<State>, Stop>;
    fn remove(&mut self, cube: &Cube, budget: &mut Budget) -> Result<(), Stop>;
}

/// All the reachable states, and perhaps others.
pub(crate) trait Reach {
    fn ever_holds(
        &self,
        formula: &Formula,
        before_the_end: bool,
        budget: &mut Budget,
    ) -> Result<bool, Stop>;
}

/// A move from a live state into a dead-end. The state may be one that the story never gets to.
#[derive(Clone)]
pub(crate) struct FatalMove {
    pub(crate) before: State,
    pub(crate) action: ActionId,
    /// More moves of its schema that may be fatal, where there were too many to look into.
    pub(crate) others: Vec<ActionId>,
}

impl FatalMove {
    pub(crate) fn actions(&self) -> impl Iterator<Item = ActionId> {
        [self.action].into_iter().chain(self.others.iter().copied())
    }
}

/// A world whose dead-ends are all known, and in which a win is reachable.
pub(crate) trait SolvedSpace {
    type Set: StateSet;
    type Game: Clone;

    fn task(&self) -> &Task;
    fn is_dead(&self, state: &[u64]) -> bool;
    /// One for each ground action that can be fatal, by schema.
    fn fatal_moves(&self) -> &[FatalMove];
    /// Whether all of those are from reachable states.
    fn counts_fatal_moves_exactly(&self) -> bool;
    /// A short path that ends with a fatal move of one of the `actions`, if there is any.
    fn witness(
        &self,
        actions: &[ActionId],
        budget: &mut Budget,
    ) -> Result<Option<Vec<ActionId>>, Stop>;
    /// The reachable states that win or still can, and perhaps others.
    fn survivors(&self, budget: &mut Budget) -> Result<Self::Set, Stop>;
    /// The dead-ends that the actions lead into, and perhaps unreachable ones.
    fn landings(&self, actions: &[ActionId], budget: &mut Budget) -> Result<Self::Set, Stop>;

    /// Solves the game in which the player enters a dead-end only by the `threats`.
    fn play(&mut self, threats: &[ActionId], budget: &mut Budget) -> Result<Self::Game, Stop>;
    fn is_safe(&self, game: &Self::Game, state: &[u64], side: Side) -> bool;
    /// How many turns the player, to move, needs to force a dead-end.
    fn turns_to_dead_end(&self, game: &Self::Game, state: &[u64]) -> Option<u32>;
    /// Whether that is the fewest, and not only enough.
    fn counts_exactly(game: &Self::Game) -> bool;
    /// What outlives it, with the `game` of all the player's threats. `None` if it would exceed `max_bytes`.
    fn classifier(&self, game: Option<Self::Game>, max_bytes: usize)
    -> Option<Box<dyn Classifier>>;
}

/// A way in, in the numbers of a task.
#[derive(Clone)]
pub(crate) struct Finding {
    pub(crate) witness: Vec<ActionId>,
    /// The witness ends in the first. They may also hold where the story has been lost.
    pub(crate) cubes: Vec<Cube>,
    pub(crate) is_blamed: bool,
    pub(crate) is_covered: bool,
    pub(crate) instances: Option<usize>,
    /// `None` where the game was not settled.
    pub(crate) defence: Option<Defence>,
}

pub(crate) struct Diagnosis {
    pub(crate) dead_ends: DeadEnds,
    pub(crate) findings: Vec<Finding>,
    /// The schemas that have one finding for want of the budget to tell their mistakes apart.
    pub(crate) lumped: Vec<SchemaId>,
    /// Why the game was left unsettled, if it was tried and was.
    pub(crate) stop: Option<Stop>,
}

/// Leaves in `whole_game` the game of all the player's threats, if it gets as far as solving that.
pub(crate) fn diagnose<S: SolvedSpace>(
    space: &mut S,
    plays_the_game: bool,
    whole_game: &mut Option<S::Game>,
    budget: &mut Budget,
) -> Result<Diagnosis, Stop> {
    let none = Diagnosis {
        dead_ends: DeadEnds::None,
        findings: Vec::new(),
        lumped: Vec::new(),
        stop: None,
    };
    if space.fatal_moves().is_empty() {
        return Ok(none);
    }
    let survivors = space.survivors(budget)?;
    let groups = groups::find(space, &survivors, budget)?;
    if groups.is_empty() {
        return Ok(none);
    }
    let mut judgement = defence::Judgement::new(groups.len());
    if plays_the_game {
        *whole_game = budget.keeping(0.2, |budget| judgement.make(space, &groups, budget));
    }

    let task = space.task();
    let mut findings = Vec::new();
    for (done, (FatalGroup { actions, witness, .. }, verdict)) in
        groups.iter().zip(judgement.verdicts).enumerate()
    {
        let (witness, defence) =
            verdict.map_or((witness.clone(), None), |it| (it.witness, Some(it.defence)));
        let landings = space.landings(actions, budget)?;
        let kept = 1.0 - 1.0 / (groups.len() - done + 1) as f64;
        let (cubes, is_covered) = budget
            .keeping(kept, |budget| formulas::cover(task, &survivors, landings, &witness, budget));
        let instances = space.counts_fatal_moves_exactly().then_some(actions.len());
        findings.push(Finding { witness, cubes, is_blamed: true, is_covered, instances, defence });
    }
    let lumped = groups
        .iter()
        .filter(|it| it.is_lumped)
        .map(|it| task.actions()[it.actions[0]].schema)
        .collect();
    Ok(Diagnosis { dead_ends: judgement.dead_ends, findings, lumped, stop: judgement.stop })
}

impl Diagnosis {
    /// Whether no move of the player's is fatal. A finding would show one if there were.
    pub(crate) fn is_player_harmless(&self, task: &Task) -> bool {
        let mut fatal = self.findings.iter().filter_map(|finding| finding.witness.last());
        fatal.all(|&action| task.actions()[action].side == Side::Manager)
    }
}

impl Finding {
    pub(crate) fn named(self, task: &Task) -> WayIn {
        let witness = task.name_path(&self.witness);
        let fatal = &witness[witness.len() - 1];
        let cases: Vec<_> = self.cubes.iter().map(|cube| cube.clauses(task)).collect();
        let goes_on = task.lost_ending().negated();
        let proviso = (!goes_on.is_constant(true)).then(|| task.name_formula(&goes_on));
        let unsettled = Defence::unsettled(&task.world.cast, fatal.side);
        WayIn {
            schema: fatal.schema,
            formula: cube::formula(&cases, proviso),
            cases,
            is_blamed: self.is_blamed,
            is_covered: self.is_covered,
            instances: self.instances,
            defence: self.defence.unwrap_or(unsettled),
            missing_motive: None,
            loss: None,
            explanation: Explanation::default(),
            witness,
        }
    }
}
