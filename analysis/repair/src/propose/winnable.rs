//! The smallest change that makes a story winnable (after Göbelbecker and others 2010, who call it an excuse).
//!
//! The reason why the goal is out of reach suggests a few changes. One that only gets rid of that reason is
//! followed up with the next, breadth first. Among those of one length that win, the first is the one
//! that mends most walkthroughs, then the one that lets most actions and endings happen, then the likeliest slip, and then the
//! one that leaves the longest story.

use std::cmp::Reverse;
use std::sync::Arc;

use aem_engine::report::{Fate, Goal, Provider, Reason, Root};
use aem_engine::{Report, Task};
use aem_semantics::amend::Amendment;
use aem_semantics::numbers::{Number, Operator};
use aem_semantics::{Atom, Formula};
use itertools::Itertools;

use super::omissions::{self, Likelihood};
use super::{Kind, Proposal, supply};
use crate::stories::Stories;
use crate::workshop::{Draft, Workshop};

const MAX_CHANGES: usize = 4;
/// How many changes are tried for one reason, and how many of those that only help are followed up.
const MAX_TRIED: usize = 48;
const MAX_FOLLOWED: usize = 3;
const MAX_PROPOSED: usize = 8;
/// A number is moved by at most 2 to this power.
const MAX_DOUBLINGS: u32 = 12;

/// Some changes, and the world with them.
struct Attempt {
    changes: Vec<Proposal>,
    likelihood: Likelihood,
    /// How many of the author's plans come to an end.
    walkthroughs: usize,
    task: Arc<Task>,
    report: Report,
}

impl Attempt {
    fn wins(&self) -> bool {
        self.report.goal.plan().is_some()
    }
}

struct Searcher<'a> {
    workshop: &'a mut Workshop,
    draft: &'a Draft,
}

/// The best comes first.
pub(super) fn proposals(workshop: &mut Workshop, draft: &Draft) -> Vec<Proposal> {
    let mut searcher = Searcher { workshop, draft };
    let mut attempts = vec![Attempt {
        changes: Vec::new(),
        likelihood: Likelihood::Likely,
        walkthroughs: 0,
        task: draft.world.task.clone(),
        report: Report::clone(&draft.world.report),
    }];
    for _ in 0..MAX_CHANGES {
        attempts.truncate(MAX_FOLLOWED);
        attempts = attempts.iter().flat_map(|it| searcher.follow_up(it)).collect();
        attempts.sort_by_key(|it| {
            let lost_endings =
                it.report.endings.iter().filter(|it| !matches!(it, Fate::Reachable(_)));
            let length = it.report.goal.plan().map(<[_]>::len);
            (
                Reverse(it.walkthroughs),
                it.likelihood == Likelihood::Unlikely,
                it.report.unreachable_actions.len() + lost_endings.count(),
                it.likelihood,
                Reverse(length),
            )
        });
        let winning = attempts.iter().filter(|it| it.wins()).take(MAX_PROPOSED).collect_vec();
        if !winning.is_empty() {
            let pruned = winning.into_iter().map(|it| searcher.pruned(it.changes.clone()));
            let all = pruned
                .sorted_by_key(Vec::len)
                .filter_map(|it| it.into_iter().reduce(Proposal::and));
            return all.unique_by(|it| it.title.clone()).collect();
        }
    }
    Vec::new()
}

impl Searcher<'_> {
    /// With each further change that helps.
    fn follow_up(&mut self, so_far: &Attempt) -> Vec<Attempt> {
        let Goal::Unreachable(reason) = &so_far.report.goal else { return Vec::new() };
        let mut attempts = Vec::new();
        for fluent in fluents(&so_far.task, reason) {
            attempts.extend(self.nearest_value(so_far, &fluent));
        }
        self.workshop.excerpt.set_texts(&self.draft.texts);
        let declarations = self.workshop.excerpt.declarations();
        let mut changes = omissions::for_reason(&so_far.task, declarations, reason);
        changes.extend(waivers(&so_far.task, reason).map(|it| (Likelihood::Unlikely, it)));
        changes.sort_by_key(|(likelihood, _)| *likelihood);
        for (likelihood, change) in changes.into_iter().take(MAX_TRIED) {
            attempts.extend(self.attempt(so_far, likelihood, change));
        }
        attempts
    }

    /// `None` unless the story can then be won, or cannot for another reason.
    fn attempt(
        &mut self,
        so_far: &Attempt,
        likelihood: Likelihood,
        change: Proposal,
    ) -> Option<Attempt> {
        let changes = [&so_far.changes[..], &[change]].concat();
        let (task, report) = self.analyse(&changes)?;
        let helps = match (&so_far.report.goal, &report.goal) {
            (_, Goal::Reachable(plan)) => !plan.is_empty(),
            (Goal::Unreachable(old), Goal::Unreachable(new)) => {
                (&old.parts, last_need(old)) != (&new.parts, last_need(new))
            }
            _ => false,
        };
        let likelihood = likelihood.max(so_far.likelihood);
        let stories = Stories::written(&self.workshop.excerpt, self.draft.world.files, &task);
        let walkthroughs = stories.iter().count();
        helps.then_some(Attempt { changes, likelihood, walkthroughs, task, report })
    }

    /// Without the changes that only seemed to help.
    fn pruned(&mut self, mut changes: Vec<Proposal>) -> Vec<Proposal> {
        for position in (0..changes.len() - 1).rev() {
            let rest = [&changes[..position], &changes[position + 1..]].concat();
            let report = self.analyse(&rest).map(|(_, report)| report);
            if report.is_some_and(|it| it.goal.plan().is_some_and(|plan| !plan.is_empty())) {
                changes = rest;
            }
        }
        changes
    }

    fn analyse(&mut self, changes: &[Proposal]) -> Option<(Arc<Task>, Report)> {
        let amendments = changes.iter().flat_map(|it| it.amendments.clone()).collect_vec();
        let task = self.workshop.ground(self.draft, &amendments)?;
        let report = self.workshop.glance(self.draft.world.files, &task)?;
        Some((task, report))
    }

    /// Moves where a fluent starts by ever larger steps until that helps, and then back as far as it can.
    fn nearest_value(&mut self, so_far: &Attempt, fluent: &Atom) -> Option<Attempt> {
        let stated = so_far.task.source.stated_value(fluent);
        let start = stated.cloned().unwrap_or_default();
        let mut try_at = |distance: i32| {
            let value = &start + Number::from(distance);
            if value < Number::ZERO && start >= Number::ZERO {
                return None;
            }
            self.attempt(
                so_far,
                Likelihood::Likely,
                supply::starting_at(&so_far.task, fluent, value),
            )
        };
        let steps = (0..=MAX_DOUBLINGS).flat_map(|power| [1 << power, -(1 << power)]);
        let lowest = i32::try_from(-start.floor()).ok();
        let mut helpful = None;
        for mut far in stated.is_none().then_some(0).into_iter().chain(steps).chain(lowest) {
            let Some(mut best) = try_at(far) else { continue };
            if !best.wins() {
                helpful = helpful.or(Some(best));
                continue;
            }
            let mut near = 0;
            while (far - near).abs() > 1 {
                let middle = i32::midpoint(near, far);
                match try_at(middle).filter(Attempt::wins) {
                    Some(nearer) => (far, best) = (middle, nearer),
                    None => near = middle,
                }
            }
            return Some(best);
        }
        helpful
    }
}

fn last_need(reason: &Reason) -> Option<&Formula> {
    reason.needs.last().map(|need| &need.formula).or(reason.wanted.as_ref())
}

/// Those that the reason speaks of. Where it has no one cause, any that is used up may be too short.
fn fluents(task: &Task, reason: &Reason) -> Vec<Atom> {
    let mut fluents = reason.readings.iter().map(|it| it.fluent.clone()).collect_vec();
    if fluents.is_empty() && !matches!(reason.root, Root::Unprovided | Root::Unfilled) {
        let updates =
            task.source.schemas().flat_map(|it| &it.effects).flat_map(|it| &it.assignments);
        let spent = updates.filter(|it| it.operator == Some(Operator::Subtract)).collect_vec();
        let is_spent =
            |fluent: &&Atom| spent.iter().any(|it| it.target.predicate == fluent.predicate);
        fluents.extend(task.source.values.keys().filter(is_spent).cloned());
    }
    fluents.extend(task.unset.iter().cloned());
    fluents.into_iter().unique().take(MAX_FOLLOWED).collect()
}

/// Each precondition of the chain taken out, from the root up.
fn waivers(task: &Task, reason: &Reason) -> impl Iterator<Item = Proposal> {
    let parts = reason.needs.iter().rev().filter_map(|need| match need.provider {
        Provider::Action(schema) => Some((schema, need.part?)),
        Provider::Axiom(_) => None,
    });
    parts.unique().filter_map(|(schema, part)| {
        let action = task.source.actions.get(schema)?;
        let condition = action.precondition.get(part)?;
        // Without what it uses up, an action would make something from nothing.
        let is_used_up = |atom: &Atom| action.effects.iter().any(|it| it.deletes.contains(atom));
        if condition.as_literal().is_some_and(|(atom, _)| is_used_up(atom)) {
            return None;
        }
        let title = format!("Let `{}` do without `{condition}`", action.name);
        Some(Proposal::new(Kind::Waiver, title, Amendment::Waive(schema, part)))
    })
}
