//! From a solved world to findings. Every engine answers the same few questions, so all give the
//! same diagnostics.

mod blame;
pub(crate) mod cube;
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

/// All the reachable states, and perhaps others.
pub(crate) trait Reach {
    fn ever_holds(
        &self,
        formula: &Formula,
        before_the_end: bool,
        budget: &mut Budget,
    ) -> Result<bool, Stop>;
}

/// That one side's moves of a schema can lead from a live state into a dead-end.
#[derive(Clone)]
pub(crate) struct Door {
    pub(crate) schema: usize,
    pub(crate) side: Side,
    /// How many ground actions can, if that is known.
    pub(crate) instances: Option<usize>,
    /// A short path that ends with one.
    pub(crate) witness: Vec<ActionId>,
}

/// A world whose dead-ends are all known, and in which a win is reachable.
pub(crate) trait Solution {
    type Set: StateSet;
    type Game;

    fn task(&self) -> &Task;
    fn is_dead(&self, state: &[u64]) -> bool;
    /// By schema, and the player's first.
    fn doors(&self) -> Vec<Door>;
    /// The reachable states that are not dead-ends, and perhaps others.
    fn survivors(&self, budget: &mut Budget) -> Result<Self::Set, Stop>;
    /// The dead-ends that the schema leads into, and perhaps unreachable ones.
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
    let doors = solution.doors();
    if doors.is_empty() {
        return Ok(Diagnosis { dead_ends: DeadEnds::None, ways_in: Vec::new(), stop: None });
    }
    let judged = (solution.task().world.cast.has_player())
        .then(|| budget.keeping(0.2, |budget| blame::judge(solution, &doors, budget)));
    let blame::Judgement { dead_ends, mut verdicts, stop } = judged.unwrap_or_default();

    let survivors = solution.survivors(budget)?;
    let schemas = doors.chunk_by(|left, right| left.schema == right.schema).collect_vec();
    let mut ways_in = Vec::new();
    for (done, doors) in schemas.iter().enumerate() {
        let Door { schema, side, ref witness, .. } = doors[0];
        let verdict = verdicts.extract_if(.., |verdict| verdict.schema == schema).next();
        let (witness, defence) = match verdict {
            Some(verdict) => (verdict.witness, verdict.defence),
            None if side == Side::Player => (witness.clone(), Defence::Unknown),
            None => (witness.clone(), Defence::Abstain),
        };
        let task = solution.task();
        let landings = solution.landings(schema, budget)?;
        let kept = 1.0 - 1.0 / (schemas.len() - done + 1) as f64;
        let (cubes, is_covered) = budget
            .keeping(kept, |budget| formulas::cover(task, &survivors, landings, &witness, budget));
        let way_in = WayIn::new(task, &witness, &cubes, &Formula::FALSE, defence);
        ways_in.push(WayIn {
            is_covered,
            instances: doors.iter().map(|door| door.instances).sum(),
            ..way_in
        });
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
            excuse: None,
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
