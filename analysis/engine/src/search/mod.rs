//! Heuristic search, for plans and witnesses in worlds that nothing exhausts.

mod bystanders;
mod detours;
mod graph;
mod greedy;
mod guards;
mod guide;
mod leaps;
mod milestones;
mod relaxation;
mod shorten;

use aem_semantics::ids::IdSet;
use rustc_hash::FxHashMap;

pub(crate) use self::detours::cut_detours;
pub use self::greedy::Search;
pub use self::guide::{Course, Guide};
pub(crate) use self::milestones::Planner;
pub use self::relaxation::Relaxation;
pub(crate) use self::shorten::shorten;
use crate::task::{Fact, Formula};
use crate::{ActionId, Budget, Move, Stop, Task};

/// Where a search is to end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// The formula that it was made for.
    Goal,
    Facts(Vec<Fact>),
    /// Where an action can be taken, and some facts hold too.
    Action(ActionId, Vec<Fact>),
    /// Where an action can be taken without losing by it.
    SafeAction(ActionId),
}

/// What a search is to do without. With any, that it finds no path proves nothing.
#[derive(Default)]
struct Restrictions {
    /// For some actions, more that the relaxation wants to hold before they are taken.
    guards: FxHashMap<ActionId, Vec<Formula>>,
    excluded: IdSet<ActionId>,
}

/// What one search is to do.
pub(crate) struct Request<'a> {
    pub(crate) target: &'a Target,
    pub(crate) avoid: &'a dyn Fn(&[u64]) -> bool,
    /// Sorted facts that are better kept, since they will be needed afterwards.
    pub(crate) protected: &'a [Fact],
    /// How many states it may expand.
    pub(crate) allowance: usize,
}

impl Request<'_> {
    fn threatens(&self, task: &Task, action: ActionId) -> bool {
        let mut effects = task.actions()[action].effects.iter().filter(|it| it.when.is_none());
        effects.any(|effect| {
            self.protected.binary_search_by_key(&effect.fact.variable, |it| it.variable).is_ok()
        })
    }

    /// How many of the protected facts a state lacks.
    fn loss(&self, task: &Task, state: &[u64]) -> usize {
        self.protected.iter().filter(|&&fact| !task.has(state, fact)).count()
    }
}

impl Task {
    /// Moves that go on from `past` to where `target` holds, or `None` if there are provably none.
    pub(crate) fn way_to(
        &self,
        past: &[Move],
        target: &Formula,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Move>>, Stop> {
        let (relevant, target) = self.relevant_to(target);
        let path = Search::new(&relevant, target, budget)?.run(&relevant.follow(past), budget)?;
        Ok(path.map(|path| relevant.name_path(&path)))
    }
}
