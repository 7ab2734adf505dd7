//! Follows a known plan through a game that does not keep to it.
//!
//! Planning afresh takes a full-size game a second, and a simulated player needs a step in a microsecond.
//! So a [`Course`] is mended only where it must be. A slip that would spoil a later step is taken back at
//! once. Whatever else goes wrong is met when a step turns out not to be open, by a short search for what
//! that step was to bring about. A guide remembers nothing, so one game cannot affect the next.

use std::collections::VecDeque;

use aem_semantics::Side;
use itertools::Itertools;

use super::{Request, Restrictions, Search, Target, shorten};
use crate::task::{Components, Fact, Formula};
use crate::{ActionId, Budget, Outcome, State, Stop, Task};

/// The states that a search for one step may expand, greedily and then by leaps.
const STEPS: usize = 200;
const LEAPS: usize = 60;
/// How much more it counts that two states differ in what cannot be undone.
const LASTING: usize = 4;

/// The steps that are still to be taken.
#[derive(Clone, Debug, Default)]
pub struct Course {
    steps: VecDeque<ActionId>,
    /// So many of the last steps are the plan's. Those before them were put in to get back to it.
    planned: usize,
}

impl Course {
    pub fn new(steps: &[ActionId]) -> Self {
        Self { steps: steps.iter().copied().collect(), planned: steps.len() }
    }

    pub fn into_steps(self) -> Vec<ActionId> {
        self.steps.into()
    }

    /// Has the guide look again for a way that needs none of the manager's moves.
    pub fn stop_waiting(&mut self) {
        self.planned = self.steps.len();
    }

    fn pop(&mut self) -> Option<ActionId> {
        let step = self.steps.pop_front();
        self.planned = self.planned.min(self.steps.len());
        step
    }

    fn put_first(&mut self, steps: &[ActionId]) {
        for &step in steps.iter().rev() {
            self.steps.push_front(step);
        }
    }
}

pub struct Guide<'t> {
    task: &'t Task,
    aim: Formula,
    hub: Option<usize>,
    components: Components,
    /// With the player's moves alone, and with anyone's. Each is made when it is first needed.
    searches: [Option<Search<'t>>; 2],
}

impl<'t> Guide<'t> {
    pub fn new(task: &'t Task, aim: Formula) -> Self {
        let components = Components::new(task);
        Self { task, aim, hub: task.hub(), components, searches: [None, None] }
    }

    /// The rest of one of the `plans`, from the point on it that a state is most like.
    pub fn join(&self, plans: &[Vec<ActionId>], state: &[u64]) -> Course {
        let task = self.task;
        let mut nearest: Option<(usize, &[ActionId])> = None;
        for plan in plans {
            let mut planned = task.initial_state();
            for (position, &step) in plan.iter().enumerate() {
                let (distance, rest) = (self.distance(state, &planned), &plan[position..]);
                if nearest.is_none_or(|(least, own)| (distance, rest.len()) < (least, own.len())) {
                    nearest = Some((distance, rest));
                }
                planned = task.apply(&planned, step);
            }
        }
        nearest.map_or_else(Course::default, |(_, rest)| Course::new(rest))
    }

    fn distance(&self, left: &[u64], right: &[u64]) -> usize {
        let task = self.task;
        let mut distance = 0;
        for variable in task.basic_variables() {
            let [own, other] = [left, right].map(|state| task.fact_of(state, variable));
            if own != other {
                let can_be_undone = task.counter(variable).is_some()
                    || self.components.of(task, own) == self.components.of(task, other);
                distance += if can_be_undone { 1 } else { LASTING };
            }
        }
        distance
    }

    /// A step that is open now. It is the manager's only where no way was found without. `None` where the
    /// course has been used up.
    pub fn next(
        &mut self,
        course: &mut Course,
        state: &[u64],
        budget: &mut Budget,
    ) -> Option<ActionId> {
        while let Some(&step) = course.steps.front() {
            let is_own = self.task.actions()[step].side == Side::Player;
            let was_searched_for = course.steps.len() > course.planned;
            if self.is_done(step, state) {
                course.pop();
            } else if (is_own || was_searched_for) && self.task.is_safe_to_take(state, step) {
                return Some(step);
            } else {
                self.mend(course, state, budget);
            }
        }
        let way = self.search(state, &Target::Goal, &[], budget)?;
        course.put_first(&way);
        way.first().copied()
    }

    /// Takes note of a move, whether or not it was the next step.
    pub fn follow(&self, course: &mut Course, before: &[u64], action: ActionId) {
        if course.steps.front() == Some(&action) {
            course.pop();
            return;
        }
        let task = self.task;
        let after = task.apply(before, action);
        let mut way_back = None;
        task.for_each_move(&after, |back, state| {
            if state == before && task.actions()[back].side == Side::Player {
                way_back = Some(back);
            }
        });
        // What can be taken back may as well be left, if it does no harm.
        if let Some(back) = way_back
            && self.spoils(course, before, &after)
        {
            course.put_first(&[back]);
        }
    }

    /// All the steps to the aim, if the course can be kept to or mended all the way.
    pub fn complete(
        &mut self,
        mut course: Course,
        start: &[u64],
        budget: &mut Budget,
    ) -> Option<Vec<ActionId>> {
        let task = self.task;
        let mut state = State::from_slice(start);
        let mut path = Vec::new();
        let mut was_mended = false;
        while !task.holds(&state, &self.aim) {
            let is_open = |step: &ActionId| task.is_safe_to_take(&state, *step);
            let open = course.steps.front().copied().filter(is_open);
            was_mended |= open.is_none();
            let step = open.or_else(|| self.next(&mut course, &state, budget))?;
            course.pop();
            path.push(step);
            state = task.apply(&state, step);
        }
        if was_mended {
            path = shorten(task, start, path, &|it| task.holds(it, &self.aim), &|_| false, budget);
        }
        Some(path)
    }

    /// What a step is sure to make true.
    fn results(&self, step: ActionId) -> impl Iterator<Item = Fact> + use<'t> {
        let effects = self.task.actions()[step].effects.iter();
        effects.filter(|effect| effect.when.is_none()).map(|effect| effect.fact)
    }

    fn is_done(&self, step: ActionId, state: &[u64]) -> bool {
        let task = self.task;
        if task.is_applicable(state, step) {
            return *task.apply(state, step) == *state;
        }
        self.results(step).next().is_some() && self.results(step).all(|it| task.has(state, it))
    }

    /// Whether it only prepares for a later step, as walking and the manager's moves do.
    fn is_a_means(&self, step: ActionId) -> bool {
        let action = &self.task.actions()[step];
        let walks = action.effects.iter().map(|it| it.fact.variable()).dedup().eq(self.hub);
        action.side == Side::Manager || (walks && self.hub.is_some())
    }

    /// Whether some step of the course would be open but for a move, and is not after it.
    fn spoils(&self, course: &Course, before: &[u64], after: &[u64]) -> bool {
        let task = self.task;
        let mut states = [before, after].map(State::from_slice);
        for &step in &course.steps {
            let [was_fine, is_fine] = states.each_mut().map(|state| self.force(step, state));
            if was_fine && !is_fine {
                return true;
            }
            if states[0] == states[1] {
                return false;
            }
        }
        task.holds(&states[0], &self.aim) && !task.holds(&states[1], &self.aim)
    }

    /// Goes on as if a step had been taken, and says whether it could be, or had been.
    fn force(&self, step: ActionId, state: &mut State) -> bool {
        let task = self.task;
        if task.is_applicable(state, step) {
            *state = task.apply(state, step);
            return task.outcome(state) != Outcome::Loss;
        }
        let was_done = self.is_done(step, state);
        task.set(state, self.results(step));
        was_done
    }

    /// Replaces the steps up to the next that matters with another way to the same, or else gives them up.
    fn mend(&mut self, course: &mut Course, state: &[u64], budget: &mut Budget) {
        let Some(step) = std::iter::from_fn(|| course.pop()).find(|&it| !self.is_a_means(it))
        else {
            return;
        };
        if self.is_done(step, state) && !self.task.is_applicable(state, step) {
            return;
        }
        let results = self.results(step).collect_vec();
        let is_for_its_results = !results.iter().all(|&it| self.task.has(state, it));
        let target =
            if is_for_its_results { Target::Facts(results) } else { Target::SafeAction(step) };
        let needed = self.needed_later(course, state);
        if let Some(mut way) = self.search(state, &target, &needed, budget) {
            way.extend((!is_for_its_results).then_some(step));
            course.put_first(&way);
        }
    }

    /// What holds now that the rest of a course needs, sorted.
    fn needed_later(&self, course: &Course, state: &[u64]) -> Vec<Fact> {
        let task = self.task;
        let needs = course.steps.iter().flat_map(|&it| &task.actions()[it].precondition.facts);
        let is_kept = |fact: &Fact| Some(fact.variable()) != self.hub && task.has(state, *fact);
        needs.copied().filter(is_kept).sorted().dedup().collect()
    }

    fn search(
        &mut self,
        state: &[u64],
        target: &Target,
        protected: &[Fact],
        budget: &mut Budget,
    ) -> Option<Vec<ActionId>> {
        let request = |allowance| Request { target, avoid: &|_| false, protected, allowance };
        for needs_help in [false, true] {
            budget.spend(0).ok()?;
            let search = self.search_with(needs_help).ok()?;
            let found = search.run_to(state, &request(STEPS), budget);
            if let Ok(Some(way)) = found.or_else(|_| search.leap_to(state, &request(LEAPS), budget))
            {
                return Some(way);
            }
        }
        None
    }

    /// No game is charged for making it, or the first would go differently from the others.
    fn search_with(&mut self, has_help: bool) -> Result<&mut Search<'t>, Stop> {
        let task = self.task;
        match &mut self.searches[usize::from(has_help)] {
            Some(search) => Ok(search),
            vacant => {
                let mut restrictions = Restrictions::default();
                for action in task.actions_of(Side::Manager).filter(|_| !has_help) {
                    restrictions.excluded.insert(action);
                }
                let mut own = Budget::new(1.0, Default::default());
                let search = Search::restricted(task, self.aim.clone(), &restrictions, &mut own)?;
                Ok(vacant.insert(search))
            }
        }
    }
}
