//! What the analysis found of a world, in the game's numbers: ways to win, and ways to get stuck.

use aem_engine::task::Formula;
use aem_engine::{ActionId, Move, Report, Task};
use aem_semantics::SchemaId;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Default, Deserialize, Serialize)]
pub struct Lore {
    /// Each wins from the start. The shortest comes first.
    pub plans: Vec<Vec<ActionId>>,
    /// One for each finding of a check.
    pub pitfalls: Vec<Pitfall>,
}

/// The ways into a dead-end that have one cause.
#[derive(Deserialize, Serialize)]
pub struct Pitfall {
    /// The move that its finding names.
    pub fatal: Move,
    pub entrances: Vec<Entrance>,
}

#[derive(Deserialize, Serialize)]
pub struct Entrance {
    pub schema: SchemaId,
    /// From the start. The last move is the fatal one.
    pub witness: Vec<ActionId>,
    formula: Formula,
}

impl Lore {
    /// The `walkthroughs` win.
    pub fn new(task: &Task, report: &Report, walkthroughs: &[Vec<Move>]) -> Self {
        let plans = report.goal.plan().into_iter().chain(walkthroughs.iter().map(Vec::as_slice));
        let plans = plans.map(|plan| task.number_path(plan)).unique().sorted_by_key(Vec::len);
        let mut pitfalls = Vec::new();
        for cause in report.causes() {
            let entrances = cause.ways_in.iter().map(|way_in| Entrance {
                schema: way_in.schema,
                witness: task.number_path(&way_in.witness),
                formula: task.number_formula(&way_in.formula).unwrap_or(Formula::FALSE),
            });
            let fatal = cause.shown().fatal().clone();
            pitfalls.push(Pitfall { fatal, entrances: entrances.collect() });
        }
        Self { plans: plans.collect(), pitfalls }
    }

    pub fn entrances(&self) -> impl Iterator<Item = &Entrance> {
        self.pitfalls.iter().flat_map(|pitfall| &pitfall.entrances)
    }

    /// The position of the pitfall that a move has led into. One that names the move's action comes first.
    pub fn pitfall_entered(&self, task: &Task, fatal: ActionId, after: &[u64]) -> Option<usize> {
        let schema = task.actions()[fatal].schema;
        let find = |is_fitting: &dyn Fn(&Entrance) -> bool| {
            self.pitfalls.iter().position(|pitfall| {
                pitfall.entrances.iter().any(|it| is_fitting(it) && task.holds(after, &it.formula))
            })
        };
        find(&|entrance| entrance.schema == schema).or_else(|| find(&|_| true))
    }
}
