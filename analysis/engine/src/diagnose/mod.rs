//! From a solved world to findings. Every engine answers the same few questions, so all give the
//! same diagnostics.

mod blame;
mod cube;
mod formulas;
mod probe;

use aem_semantics::Side;
use itertools::Itertools;

pub(crate) use self::cube::Cube;
pub(crate) use self::probe::probe;
use crate::report::{DeadEnds, Defence, WayIn};
use crate::task::Formula;
use crate::{ActionId, Budget, State, Stop, Task};

pub(crate) trait StateSet {
    /// One of the states that lie in `cube`.
    fn pick(&self, cube: &Cube, budget: &mut Budget) -> Result<Option<State>, Stop>;
    fn remove(&mut self, cube: &Cube, budget: &mut Budget) -> Result<(), Stop>;
}

/// All the reachable states.
pub(crate) trait Reach {
    fn ever_holds(
        &self,
        formula: &Formula,
        before_the_end: bool,
        budget: &mut Budget,
    ) -> Result<bool, Stop>;
}

/// A world whose dead-ends are all known, and in which a win is reachable.
pub(crate) trait Solution {
    type Set: StateSet;
    type Game;

    fn task(&self) -> &Task;
    fn is_dead(&self, state: &[u64]) -> bool;
    /// The ground actions that lead from some live state into a dead-end, in order.
    fn fatal_actions(&self) -> Vec<ActionId>;
    /// A short path that ends with one of those, of this schema and side.
    fn witness(
        &self,
        schema: usize,
        side: Option<Side>,
        budget: &mut Budget,
    ) -> Result<Vec<ActionId>, Stop>;
    /// The reachable states that are not dead-ends.
    fn survivors(&self, budget: &mut Budget) -> Result<Self::Set, Stop>;
    /// The dead-ends that the schema leads into.
    fn landings(&self, schema: usize, budget: &mut Budget) -> Result<Self::Set, Stop>;

    /// Solves the game in which the player enters a dead-end only by the schemas in `threats`.
    fn play(&mut self, threats: &[usize], budget: &mut Budget) -> Result<Self::Game, Stop>;
    fn is_safe(&self, game: &Self::Game, state: &[u64], side: Side) -> bool;
    /// How many turns the player, to move, needs to force a dead-end.
    fn turns_to_loss(&self, game: &Self::Game, state: &[u64]) -> Option<u32>;
    /// Whether that is the fewest, and not only enough.
    fn counts_exactly(game: &Self::Game) -> bool;
}

pub(crate) struct Diagnosis {
    pub(crate) dead_ends: DeadEnds,
    pub(crate) ways_in: Vec<WayIn>,
    /// Why the game was left unsettled, if it was.
    pub(crate) stop: Option<Stop>,
}

pub(crate) fn diagnose(
    solution: &mut impl Solution,
    budget: &mut Budget,
) -> Result<Diagnosis, Stop> {
    let fatal = solution.fatal_actions();
    let actions = solution.task().actions();
    let schemas: Vec<(usize, usize)> =
        fatal.iter().map(|&it| actions[it].schema).dedup_with_count().collect();
    let by_player = fatal.iter().filter(|&&it| actions[it].side == Side::Player);
    let threats: Vec<usize> = by_player.map(|&it| actions[it].schema).dedup().collect();
    if schemas.is_empty() {
        return Ok(Diagnosis { dead_ends: DeadEnds::None, ways_in: Vec::new(), stop: None });
    }

    let judged = solution
        .task()
        .world
        .cast
        .has_player()
        .then(|| budget.keeping(0.25, |budget| blame::judge(solution, &threats, budget)));
    let blame::Judgement { dead_ends, mut verdicts, stop } = judged.unwrap_or_default();

    let survivors = solution.survivors(budget)?;
    let mut ways_in = Vec::new();
    for (done, &(instances, schema)) in schemas.iter().enumerate() {
        let (witness, defence) = match verdicts.iter().position(|it| it.schema == schema) {
            Some(position) => {
                let verdict = verdicts.swap_remove(position);
                (verdict.witness, verdict.defence)
            }
            None if threats.contains(&schema) => {
                (solution.witness(schema, Some(Side::Player), budget)?, Defence::Unknown)
            }
            None => (solution.witness(schema, None, budget)?, Defence::Abstain),
        };
        let task = solution.task();
        let landings = solution.landings(schema, budget)?;
        let kept = 1.0 - 1.0 / (schemas.len() - done + 1) as f64;
        let (cubes, is_covered) = budget
            .keeping(kept, |budget| formulas::cover(task, &survivors, landings, &witness, budget));
        let way_in = WayIn::new(task, &witness, &cubes, &Formula::FALSE, defence);
        ways_in.push(WayIn { is_covered, instances: Some(instances), ..way_in });
    }
    Ok(Diagnosis { dead_ends, ways_in, stop })
}

impl WayIn {
    /// The formula holds in the `cubes`, except where `unless` does.
    fn new(
        task: &Task,
        witness: &[ActionId],
        cubes: &[Cube],
        unless: &Formula,
        defence: Defence,
    ) -> Self {
        let witness = task.name_path(witness);
        let cases: Vec<_> = cubes.iter().map(|cube| cube.clauses(task)).collect();
        let exception = (!unless.is_constant(false)).then(|| task.name_formula(&unless.negated()));
        Self {
            schema: witness[witness.len() - 1].schema,
            witness,
            formula: cube::formula(&cases, exception),
            cases,
            is_covered: false,
            instances: None,
            defence,
        }
    }
}
