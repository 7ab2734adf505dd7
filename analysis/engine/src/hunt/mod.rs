//! Finds ways into dead-ends in a world of any size, and proves each.
//!
//! Nearly every move of a game can be undone, and none of those is fatal. So `hazards` lists the others,
//! and `trials` makes each of them where it is likely to hurt: as early and as unprepared as can be,
//! with something left behind, after a counter has run down, or after many others. The detector
//! proves the result dead. Then `blame` goes back to the first dead state of the path, and `liveness`
//! proves the state before it live, by finding a way to win from there.

mod agenda;
mod approach;
mod blame;
mod drain;
mod hazards;
mod liveness;
mod needless;
mod revisit;
mod route;
mod settle;
mod trap_entries;
mod trials;
mod witnesses;

use fixedbitset::FixedBitSet;
use rand::SeedableRng;
use rand_pcg::Pcg32;
use rustc_hash::FxHashSet;

use self::blame::Discovery;
use self::hazards::{Hazard, Hazards, Risk};
use self::route::Route;
use crate::detect::Detector;
use crate::diagnose::Finding;
use crate::reduce::TaskView;
use crate::report::Coverage;
use crate::search::{Planner, Target};
use crate::task::Components;
use crate::{ActionId, Budget, Outcome, State, Stop, Task};

pub(crate) struct Hunter<'t> {
    /// It hunts in this one's `task`. The paths and findings that it takes and gives are of the original.
    view: TaskView<'t>,
    task: &'t Task,
    hub: Option<usize>,
    components: Components,
    detector: Detector<'t>,
    /// The first may leave out the bystanders' moves. Then there is a second, once it is needed.
    planners: Vec<Planner<'t>>,
    hazards: Hazards,
    /// The trials start from the states of these, which win.
    plans: Vec<Route>,
    live: FxHashSet<State>,
    /// Paths into dead states that are still to be looked into.
    suspects: Vec<Route>,
    /// The same, of findings that were made before there was a plan.
    unblamed: Vec<Route>,
    discoveries: Vec<Discovery>,
    /// By hazard.
    tried: FixedBitSet,
    points: FxHashSet<State>,
    lanes: Option<Vec<agenda::Lane>>,
    random: Pcg32,
    on_news: Box<dyn Fn(Vec<Finding>) + 't>,
}

impl<'t> Hunter<'t> {
    pub(crate) fn new(view: TaskView<'t>, budget: &mut Budget) -> Result<Self, Stop> {
        let task = view.task();
        let components = Components::new(task);
        let hazards = Hazards::new(task, &components, budget)?;
        let planner = match Planner::without_bystanders(task, budget)? {
            Some(planner) => planner,
            None => Planner::new(task, budget)?,
        };
        Ok(Self {
            view,
            task,
            hub: task.hub(),
            components,
            detector: Detector::new(task, budget)?,
            planners: vec![planner],
            tried: FixedBitSet::with_capacity(hazards.all.len()),
            hazards,
            plans: Vec::new(),
            live: FxHashSet::default(),
            suspects: Vec::new(),
            unblamed: Vec::new(),
            discoveries: Vec::new(),
            points: FxHashSet::default(),
            lanes: None,
            random: Pcg32::seed_from_u64(0),
            on_news: Box::new(drop),
        })
    }

    /// Has it call `on_news` with all the findings, each time that there is a new one.
    pub(crate) fn report_to(&mut self, on_news: impl Fn(Vec<Finding>) + 't) {
        self.on_news = Box::new(on_news);
    }

    pub(crate) fn add_plan(&mut self, plan: &[ActionId]) {
        let route = Route::new(self.task, self.view.reduce_path(plan));
        if self.task.outcome(route.end()) == Outcome::Win {
            self.adopt(route);
        }
    }

    fn adopt(&mut self, plan: Route) {
        self.live.extend(plan.states.iter().cloned());
        self.plans.push(plan);
        // Now that the start is known to be live, these can be blamed.
        self.suspects.append(&mut self.unblamed);
    }

    pub(crate) fn plan(&self, budget: &mut Budget) -> Option<Vec<ActionId>> {
        self.view.restore_plan(self.plans.first()?.actions.clone(), budget)
    }

    /// The first plan, or just the start.
    fn base(&self) -> Route {
        self.plans.first().cloned().unwrap_or_else(|| Route::new(self.task, Vec::new()))
    }

    /// The variables that are neither numbers, nor the player's place, nor bookkeeping.
    fn things(&self) -> impl Iterator<Item = usize> {
        let is_thing = |&it: &usize| {
            self.task.counter(it).is_none() && Some(it) != self.hub && !self.hazards.bookkeeping[it]
        };
        self.task.basic_variables().filter(is_thing)
    }

    fn has_plan(&self) -> bool {
        !self.plans.is_empty()
    }

    /// Whether the detector has seen that the story cannot be won at all.
    pub(crate) fn is_hopeless(&self) -> bool {
        self.detector.recall(&self.task.initial_state()).is_some()
    }

    /// The dead-ends that it meets on the way are kept for the hunt.
    pub(crate) fn find_plan(&mut self, budget: &mut Budget) -> Option<Vec<ActionId>> {
        let start = Route::new(self.task, Vec::new());
        let has_bystanders = self.planners[0].excludes_any();
        let mut plan = budget.keeping(if has_bystanders { 0.3 } else { 0.02 }, |budget| {
            self.reach(0, &start, &Target::Goal, budget)
        });
        if has_bystanders && !matches!(plan, Ok(Some(_))) {
            plan = self
                .whole_planner(budget)
                .and_then(|planner| self.reach(planner, &start, &Target::Goal, budget));
        }
        self.adopt(plan.ok()??);
        self.plan(budget)
    }

    /// The position of one that leaves out no move.
    fn whole_planner(&mut self, budget: &mut Budget) -> Result<usize, Stop> {
        if self.planners.iter().all(Planner::excludes_any) {
            self.planners.push(Planner::new(self.task, budget)?);
        }
        Ok(self.planners.len() - 1)
    }

    /// Goes on from a route to a target.
    fn reach(
        &mut self,
        planner: usize,
        from: &Route,
        target: &Target,
        budget: &mut Budget,
    ) -> Result<Option<Route>, Stop> {
        let task = self.task;
        let planner = &mut self.planners[planner];
        let path = planner.reach(from.end(), target, &mut self.detector, budget);
        self.suspects.extend(planner.conflicts.drain(..).map(|path| from.then(task, &path)));
        Ok(path?.map(|path| from.then(task, &path)))
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        self.discoveries
            .iter()
            .filter(|it| !self.is_explained(it))
            .map(|it| it.finding.clone())
            .collect()
    }

    pub(crate) fn coverage(&self) -> Coverage {
        let is_certain = |hazard: &Hazard| hazard.risk < Risk::Doubtful;
        Coverage {
            moves: self.hazards.all.iter().filter(|it| is_certain(it)).count(),
            tried: self.tried.ones().filter(|&it| is_certain(&self.hazards.all[it])).count(),
            points: self.points.len(),
        }
    }
}
