//! The answer to each claim of a story file.

use aem_semantics::claims::{Assertion, Claim};

use super::{Inquiry, REASON_SHARE, in_turns};
use crate::report::{Answer, Vacuity, Verdict};
use crate::task::Formula;
use crate::{ActionId, Budget, Cancel, Move, Settings, Stop, Task};

/// What all of a world's tests may take between them, in checks.
pub(crate) const TESTS_EFFORT: f64 = 1.25;

/// With nothing else that a check would find. The `plans` win.
pub fn answer_tests(
    task: &Task,
    plans: &[Vec<Move>],
    settings: Settings,
    cancel: Cancel,
) -> Vec<Answer> {
    let mut inquiry = Inquiry::new(task, settings);
    for plan in plans {
        inquiry.remember(plan);
    }
    check_tests(&mut inquiry, &mut Budget::for_task(task, settings.effort, cancel))
}

pub(crate) fn check_tests(inquiry: &mut Inquiry<'_>, budget: &mut Budget) -> Vec<Answer> {
    let task = inquiry.task;
    let mut watched = task.rules.watched.iter().skip(task.world.drama.conditions().count());
    let mut ground = |_: &_| watched.next().cloned().unwrap_or(Formula::FALSE);
    let claims: Vec<Claim<Formula>> =
        task.world.tests.iter().map(|it| it.map(&mut ground)).collect();
    let answers = in_turns(claims.len(), budget, |index, budget| {
        inquiry.answer(&task.world.tests[index], &claims[index], budget).ok()
    });
    answers.into_iter().map(Option::unwrap_or_default).collect()
}

impl Inquiry<'_> {
    fn answer(
        &mut self,
        written: &Claim,
        ground: &Claim<Formula>,
        budget: &mut Budget,
    ) -> Result<Answer, Stop> {
        let avoided = ground.avoided.clone().unwrap_or(Formula::FALSE);
        let (target, earlier) = match &ground.assertion {
            Assertion::Possible(it) | Assertion::Never(it) | Assertion::Recoverable(it) => {
                (it.clone(), None)
            }
            Assertion::Before(first, second) => (second.clone(), Some(first)),
            Assertion::Needed(it) => (self.task.won(), Some(it)),
        };
        let barred = Formula::any([avoided.clone()].into_iter().chain(earlier.cloned()));
        let way = self.way(&target, &barred, budget)?;
        let mut answer = Answer::default();
        if self.task.holds(&self.task.initial_state(), &avoided) {
            answer.vacuity = Some(Vacuity::AvoidedAtTheStart);
        } else if way.is_none() {
            budget.share(REASON_SHARE, |budget| {
                self.explain(written, &target, earlier, &avoided, &mut answer, budget);
            });
        }
        answer.witness = match (&written.assertion, way) {
            (Assertion::Recoverable(_), _) if self.cannot_begin(&avoided) => None,
            (Assertion::Recoverable(_), None) => Some(Vec::new()),
            (Assertion::Recoverable(condition), Some(example)) => {
                self.way_to_lose(condition, written.avoided.as_ref(), &example, budget)?
            }
            (_, way) => way.map(|way| self.shortest_like(way, &target, &barred, budget)),
        };
        let wants_a_witness = matches!(written.assertion, Assertion::Possible(_));
        answer.verdict =
            if answer.witness.is_some() == wants_a_witness { Verdict::Yes } else { Verdict::No };
        Ok(answer)
    }

    /// What can be said of why the `target` cannot be reached, without what is `earlier` or `avoided`.
    fn explain(
        &mut self,
        written: &Claim,
        target: &Formula,
        earlier: Option<&Formula>,
        avoided: &Formula,
        answer: &mut Answer,
        budget: &mut Budget,
    ) {
        let unhindered = if earlier.is_none() && avoided.is_constant(false) {
            Ok(None)
        } else {
            self.way(target, earlier.map_or(&Formula::FALSE, |_| avoided), budget)
        };
        match (unhindered, &written.assertion) {
            (Ok(Some(way)), _) => {
                answer.dependant = self.dependant(&way, earlier.unwrap_or(avoided))
            }
            (Ok(None), Assertion::Before(..) | Assertion::Needed(_)) => {
                answer.vacuity = Some(Vacuity::NeverComesUp)
            }
            (
                Ok(None),
                Assertion::Possible(it) | Assertion::Never(it) | Assertion::Recoverable(it),
            ) => {
                answer.reason = Some(self.reason(it, target, budget).into());
            }
            (Err(_), _) => {}
        }
    }

    /// The last move of a way that asks for a fact outright. One that also keeps it is the more telling.
    fn dependant(&self, way: &[Move], condition: &Formula) -> Option<Move> {
        let task = self.task;
        let Formula::Literal(literal) = condition else { return None };
        let fact = literal.fact()?;
        let mut path = task.number_path(way);
        path.retain(|&it| task.actions()[it].precondition.facts.contains(&fact));
        let keeps_it = |&action: &ActionId| {
            task.actions()[action].writes().all(|(variable, _)| variable != fact.variable())
        };
        path.into_iter().max_by_key(keeps_it).map(|action| task.name_move(action))
    }
}
