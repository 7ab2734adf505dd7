//! Which parts of a goal are to blame, where it is never reached.

use std::cell::RefCell;
use std::slice;

use aem_semantics::Formula;

use super::Explainer;
use super::binding::{self, Binding};
use super::evaluator::Knowledge;
use crate::diagnose::Reach;
use crate::report::{Reason, Root};
use crate::task::{self, Abstraction};
use crate::{Budget, Task};

/// The most of the whole budget that following a trail through the reachable states may have.
const SHARE: f64 = 0.03;

/// What is to be explained, part by part, as written and as grounded.
struct Target<'t> {
    lifted: &'t [Formula],
    ground: &'t [task::Formula],
}

impl<'t> Target<'t> {
    /// The goal. Without one, the ending that stands for it, as a single part.
    fn of(task: &'t Task) -> Self {
        match task.world.ending_for_goal() {
            Some(index) => Self {
                lifted: slice::from_ref(&task.world.endings[index].condition),
                ground: slice::from_ref(&task.rules.endings[index].0),
            },
            None => Self {
                lifted: task.world.goal.as_deref().unwrap_or_default(),
                ground: &task.rules.goal,
            },
        }
    }
}

impl Explainer<'_> {
    /// As far as mutexes show.
    pub(crate) fn goal(&self) -> Option<Reason> {
        self.refill();
        let Target { lifted, ground } = Target::of(self.task);
        if lifted.is_empty() {
            return None;
        }
        if let Some(part) = ground.iter().position(|part| !self.allows(part)) {
            return Some(self.impossible_part(lifted, part));
        }
        if self.allows(&task::Formula::all(ground.iter().cloned())) {
            return None;
        }
        self.exclusive_pair(&Target { lifted, ground })
    }

    fn exclusive_pair(&self, target: &Target<'_>) -> Option<Reason> {
        let ground = target.ground;
        let mut pairs =
            (0..ground.len()).flat_map(|right| (0..right).map(move |left| [left, right]));
        let pair = pairs.find(|pair| self.excludes(&ground[pair[0]], &ground[pair[1]]))?;
        Some(self.exclusive_parts(target, pair))
    }

    fn excludes(&self, left: &task::Formula, right: &task::Formula) -> bool {
        !self.allows(&task::Formula::all([left.clone(), right.clone()]))
    }

    fn impossible_part(&self, goal: &[Formula], part: usize) -> Reason {
        let wanted = self.with_evaluator(|it| it.culprit(&goal[part], &mut Binding::new()));
        match self.exclusion_within(&wanted) {
            Some(reason) => Reason { parts: vec![part], ..reason },
            None => self.follow(part, vec![wanted]),
        }
    }

    /// An ending is one part, though it has conjuncts of its own, and the constraints are among them.
    fn exclusion_within(&self, conjunction: &Formula) -> Option<Reason> {
        let lifted = conjuncts(conjunction);
        let ground = self.with_evaluator(|evaluator| {
            Vec::from_iter(lifted.iter().map(|it| evaluator.ground(it, &mut Binding::new())))
        });
        if self.is_spent() {
            return None;
        }
        self.exclusive_pair(&Target { lifted: &lifted, ground: &ground })
    }

    fn exclusive_parts(&self, target: &Target<'_>, [left, right]: [usize; 2]) -> Reason {
        let Target { lifted: goal, ground } = target;
        // Two instances may each exclude the other part, and not each other, so only one is narrowed.
        let root = if let Some(instance) = self.instance_against(&goal[right], &ground[left]) {
            Root::Exclusive(goal[left].clone(), instance)
        } else if let Some(instance) = self.instance_against(&goal[left], &ground[right]) {
            Root::Exclusive(instance, goal[right].clone())
        } else {
            Root::Exclusive(goal[left].clone(), goal[right].clone())
        };
        let readings = self.readings(&Formula::TRUE, &root);
        Reason { readings, ..Reason::plain(vec![left, right], root) }
    }

    /// One instance of a `forall` that is enough to exclude the `other` part.
    fn instance_against(&self, part: &Formula, other: &task::Formula) -> Option<Formula> {
        let Formula::Forall(variables, body) = part else { return None };
        let mut instance = None;
        self.with_evaluator(|evaluator| {
            evaluator.any_binding(variables, &mut Binding::new(), &mut |binding| {
                if self.excludes(&evaluator.ground(body, binding), other) && !evaluator.is_spent() {
                    instance = Some(binding::substitute(evaluator.world(), body, binding));
                }
                instance.is_some()
            })
        });
        instance
    }
}

impl Reason {
    /// From all the states that the `solved` task can reach, to which the `abstraction` maps those of `given`.
    pub(crate) fn from_reach(
        given: &Task,
        abstraction: &Abstraction,
        solved: &Task,
        reach: &impl Reach,
        budget: &mut Budget,
    ) -> Self {
        let parts = least_impossible_parts(solved, reach, budget);
        budget.share(SHARE, |budget| {
            let budget = RefCell::new(budget);
            let may_hold = |formula: &task::Formula| {
                let image = abstraction.image_of(formula, solved);
                !image.is_constant(false)
                    && reach.ever_holds(&image, false, &mut budget.borrow_mut()) != Ok(false)
            };
            Self::of_parts(parts, &Explainer::knowing(given, Knowledge::Reachability(&may_hold)))
        })
    }

    /// For `parts` of the goal that never hold together, with all that the `explainer` can add.
    fn of_parts(parts: Vec<usize>, explainer: &Explainer<'_>) -> Self {
        explainer.refill();
        let Target { lifted: goal, ground } = Target::of(explainer.task);
        let is_quantified = |part: usize| matches!(goal[part], Formula::Forall(..));
        match parts[..] {
            [part] if !explainer.allows(&ground[part]) => {
                let trail = explainer.impossible_part(goal, part);
                let says_more = trail.root != Root::Never
                    || !trail.needs.is_empty()
                    || !trail.readings.is_empty();
                if says_more { trail } else { Self::plain(parts, Root::Never) }
            }
            [left, right]
                if (is_quantified(left) || is_quantified(right))
                    && explainer.excludes(&ground[left], &ground[right]) =>
            {
                explainer.exclusive_parts(&Target { lifted: goal, ground }, [left, right])
            }
            [] | [_] => Self::plain(parts, Root::Never),
            _ => Self::plain(parts, Root::NeverTogether),
        }
    }
}

fn conjuncts(formula: &Formula) -> Vec<Formula> {
    match formula {
        Formula::And(parts) => parts.iter().flat_map(conjuncts).collect(),
        _ => vec![formula.clone()],
    }
}

/// A least set of the goal's parts that hold together in none of the reachable states.
fn least_impossible_parts(task: &Task, reach: &impl Reach, budget: &mut Budget) -> Vec<usize> {
    let Target { lifted, ground } = Target::of(task);
    let mut parts: Vec<usize> = (0..lifted.len()).collect();
    for dropped in (0..parts.len()).rev() {
        let fewer: Vec<usize> = parts.iter().copied().filter(|&it| it != dropped).collect();
        let formula = task::Formula::all(fewer.iter().map(|&it| ground[it].clone()));
        if reach.ever_holds(&formula, false, budget) == Ok(false) {
            parts = fewer;
        }
    }
    parts
}
