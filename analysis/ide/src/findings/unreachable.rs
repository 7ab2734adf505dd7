//! `unreachable-goal` and `unreachable-action`.

use aem_diagnostics::wording::{code, count, series};
use aem_diagnostics::{Diagnostic, Rule, Span};
use aem_engine::report::{Need, Provider, Reason, Root};
use aem_engine::task::Reading;
use aem_engine::{Outcome, Task};
use aem_semantics::{Formula, Name, SchemaId, Term};
use itertools::Itertools;

use super::Findings;

/// The middle of a longer trail is left out.
const MAX_NEEDS: usize = 8;

impl Findings<'_> {
    pub(super) fn unreachable_goal(&self, task: &Task, reason: &Reason) -> Diagnostic {
        let lead = format!("{} cannot be finished", self.name());
        let has_ended = task.outcome(&task.initial_state()) == Outcome::Loss;
        let unexplained = |cause: &str| {
            Diagnostic::new(Rule::UnreachableGoal, self.goal(), format!("{lead}: {cause}"))
        };
        if has_ended {
            return unexplained("it starts in a losing ending");
        }
        let Some(parts) = self.parts_to_blame(reason) else {
            return unexplained("no winning ending is reachable");
        };
        let mut diagnostic = self.explained(Rule::UnreachableGoal, &lead, &parts, reason);
        let losses =
            self.world.endings.iter().filter(|it| !it.reward.wins()).map(|it| code(&it.name));
        let is_unexplained = reason.wanted.is_none() || reason.root == Root::Never;
        if is_unexplained && losses.clone().next().is_some() {
            diagnostic = diagnostic.note(format!(
                "The story stops where it reaches {}, which may be in the way.",
                series(losses, "or")
            ));
        }
        let rivals = match &reason.root {
            Root::Exclusive(left, right) => vec![left, right],
            Root::NeverTogether => parts.iter().map(|(_, part)| *part).collect(),
            _ => Vec::new(),
        };
        diagnostic = with_shared_cost(diagnostic, task, &rivals);
        for object in self.guessed_objects(reason) {
            let type_name = &self.lowered.linked.objects[object];
            diagnostic = diagnostic.note(format!(
                "`{object}` is not declared, so aem took it to be of type `{type_name}`. The actions may need a narrower one."
            ));
        }
        let wins = self.world.endings.iter().filter(|ending| ending.reward.wins()).count();
        match self.world.ending_for_goal() {
            Some(_) if wins > 1 => diagnostic.note("Nor is any other winning ending reachable."),
            None if wins > 0 => diagnostic.note("Nor is any winning ending reachable."),
            _ => diagnostic,
        }
    }

    /// For a condition of the story file that never holds.
    pub(super) fn out_of_reach(
        &self,
        rule: Rule,
        lead: &str,
        part: (Span, &Formula),
        task: &Task,
        reason: &Reason,
    ) -> Diagnostic {
        let diagnostic = self.explained(rule, lead, &[part], reason);
        match &reason.root {
            Root::Exclusive(left, right) => with_shared_cost(diagnostic, task, &[left, right]),
            _ => diagnostic,
        }
    }

    /// Of the goal, or else the ending that stands for it.
    fn parts_to_blame(&self, reason: &Reason) -> Option<Vec<(Span, &Formula)>> {
        if let Some(index) = self.world.ending_for_goal() {
            let span = self.ending(index)?;
            let is_narrowed = matches!(reason.root, Root::Exclusive(..))
                || reason.wanted.as_ref().is_some_and(|it| !matches!(it, Formula::And(_)));
            return is_narrowed.then(|| vec![(span, &self.world.endings[index].condition)]);
        }
        if self.problem.goal.is_none() || reason.parts.is_empty() {
            return None;
        }
        let all = self.goal_parts().zip(self.world.goal.iter().flatten()).collect_vec();
        Some(reason.parts.iter().map(|&it| all[it]).collect())
    }

    /// The objects at the end of a trail whose types aem had to guess.
    fn guessed_objects<'r>(&self, reason: &'r Reason) -> Vec<&'r Name> {
        let trail = reason.wanted.iter().chain(reason.needs.iter().map(|need| &need.formula));
        let objects = trail.last().into_iter().flat_map(Formula::terms).map(Term::name).unique();
        objects.filter(|&it| self.lowered.linked.vaguely_typed.contains(it)).collect()
    }

    pub(super) fn unreachable_action(
        &self,
        schema: SchemaId,
        reason: &Reason,
    ) -> Option<Diagnostic> {
        let action = &self.world.actions[schema];
        let lead = format!("`{}` can never run", action.name);
        let parts = reason
            .parts
            .iter()
            .map(|&it| (self.precondition(schema, it), &action.precondition[it]));
        let parts: Vec<_> = parts.collect();
        if parts.is_empty() {
            let cause = match &reason.root {
                Root::EmptyType(types) => format!("there is no object of type `{types}`"),
                _ => "its preconditions never all hold before the story ends".to_owned(),
            };
            return Some(Diagnostic::new(
                Rule::UnreachableAction,
                self.action(schema),
                format!("{lead}: {cause}"),
            ));
        }
        let diagnostic = self.explained(Rule::UnreachableAction, &lead, &parts, reason);
        // A misspelling has been reported as such, and this is only its consequence.
        let spans = || diagnostic.labels.iter().map(|label| label.span).chain([diagnostic.span]);
        let mut misspelt =
            self.lowered.linked.diagnostics.iter().filter(|it| it.message.contains("did you mean"));
        let is_echo = misspelt.any(|slip| {
            let is_inside = |span: Span| {
                span.file == slip.span.file && span.range.contains_range(slip.span.range)
            };
            spans().any(is_inside) || self.would_provide(slip, reason)
        });
        if is_echo { None } else { Some(diagnostic) }
    }

    /// Whether the name that `slip` was meant to be is the predicate that nothing provides.
    fn would_provide(&self, slip: &Diagnostic, reason: &Reason) -> bool {
        let meant =
            slip.fixes.first().and_then(|fix| fix.edits().first()).map(|edit| edit.text.as_str());
        let mut is_meant = false;
        if let Some(last) = reason.needs.last().map(|need| &need.formula).or(reason.wanted.as_ref())
        {
            last.visit_atoms(true, &mut |atom, _| {
                is_meant |= Some(atom.predicate.name().as_str()) == meant
            });
        }
        is_meant && reason.root == Root::Unprovided
    }

    pub(super) fn explained(
        &self,
        rule: Rule,
        lead: &str,
        parts: &[(Span, &Formula)],
        reason: &Reason,
    ) -> Diagnostic {
        let written = || series(parts.iter().take(6).map(|(_, part)| shown(part)), "and");
        let last = reason.needs.last().map(|need| &need.formula).or(reason.wanted.as_ref());
        let root = last.and_then(|last| root_cause(last, reason));
        let cause = match (&reason.wanted, &reason.root) {
            (Some(wanted), _) => match root {
                Some(root) if reason.needs.is_empty() => root,
                Some(root) => format!("{} never holds, because {root}", shown(wanted)),
                None => format!("{} never holds", shown(wanted)),
            },
            (None, Root::Exclusive(left, right)) => exclusion(left, right, &reason.readings),
            (None, Root::Preempted(end)) => {
                format!("the story always ends first, as it does in `{}`", self.world.name_of(*end))
            }
            _ if parts.len() > 6 => format!("its {} parts never hold together", parts.len()),
            _ if parts.len() > 1 => format!("{} never hold together", written()),
            _ => format!("{} holds in no state that the story reaches", written()),
        };
        let mut diagnostic = Diagnostic::new(rule, parts[0].0, format!("{lead}: {cause}"));
        for (span, _) in parts.iter().skip(1).take(5) {
            diagnostic = diagnostic.label(*span, "never together with this");
        }
        let wanted = reason.wanted.iter().chain(reason.needs.iter().map(|need| &need.formula));
        let skipped = MAX_NEEDS / 2..reason.needs.len().saturating_sub(MAX_NEEDS / 2);
        for (position, (wanted, need)) in wanted.zip(&reason.needs).enumerate() {
            let (name, span) = self.provider(need);
            if !skipped.contains(&position) {
                diagnostic = diagnostic.note(format!(
                    "For {}, `{name}` needs {}.",
                    shown(wanted),
                    shown(&need.formula)
                ));
            } else if position == skipped.start {
                diagnostic =
                    diagnostic.note(format!("And so on, for {}.", count(skipped.len(), "step")));
            }
            if let Some(span) =
                span.filter(|it| Some(need) == reason.needs.last() && *it != diagnostic.span)
            {
                diagnostic = diagnostic.label(span, "the trail ends here");
            }
        }
        if let (Some(Formula::Atom(atom)), Root::Circular) = (last, &reason.root)
            && let [subject, _, ..] = &atom.arguments[..]
            && !self
                .world
                .init
                .iter()
                .any(|it| it.arguments.first() == Some(subject) && it.predicate == atom.predicate)
        {
            diagnostic = diagnostic.note(format!(
                "`:init` has no `({} {} ...)`.",
                atom.predicate,
                subject.name()
            ));
        }
        diagnostic
    }

    pub(super) fn provider(&self, need: &Need) -> (&str, Option<Span>) {
        match need.provider {
            Provider::Action(schema) if schema >= self.world.actions.next_key() => {
                (&self.world.triggers[schema.index() - self.world.actions.len()].name, None)
            }
            Provider::Action(schema) => {
                let span =
                    need.part.map_or(self.action(schema), |part| self.precondition(schema, part));
                (&self.world.actions[schema].name, Some(span))
            }
            Provider::Axiom(index) => {
                let span =
                    Span::new(self.lowered.domain.file, self.lowered.domain.axioms[index].name);
                (self.world.axioms[index].predicate.name(), Some(span))
            }
        }
    }
}

fn with_shared_cost(diagnostic: Diagnostic, task: &Task, rivals: &[&Formula]) -> Diagnostic {
    let Some(Reading { fluent, bounds }) = task.shared_cost(rivals) else { return diagnostic };
    diagnostic.note(format!(
        "Each of them costs `{fluent}`, which starts at {bounds} and which nothing raises."
    ))
}

pub(super) fn shown(formula: &Formula) -> String {
    code(formula.as_written())
}

pub(super) fn is_constraint(formula: &Formula) -> bool {
    formula.as_literal().is_some_and(|(atom, _)| atom.as_memory().is_some())
}

fn exclusion(left: &Formula, right: &Formula, readings: &[Reading]) -> String {
    if is_constraint(right) && !is_constraint(left) {
        return format!("no way to {} keeps the constraint {}", shown(left), shown(right));
    }
    if readings.is_empty() {
        return format!("{} and {} exclude each other", shown(left), shown(right));
    }
    let (comparison, context) =
        if right.compared_fluents().is_empty() { (left, right) } else { (right, left) };
    let values = series(readings, "and");
    format!("{} is needed where {} holds, and there {values}", shown(comparison), shown(context))
}

fn root_cause(last: &Formula, reason: &Reason) -> Option<String> {
    Some(match (&reason.root, last) {
        (Root::Exclusive(left, right), _) => exclusion(left, right, &reason.readings),
        _ if !reason.readings.is_empty() => {
            format!("`{last}` is needed, and {}", series(&reason.readings, "and"))
        }
        (Root::Unprovided, _) if is_constraint(last) => {
            format!("the constraint {} is broken from the start", shown(last))
        }
        (Root::Unprovided, Formula::Not(atom)) => {
            format!("`{atom}` holds at the start, and no action deletes it")
        }
        (Root::Unprovided, atom) => format!("`{atom}` is not in `:init`, and no action adds it"),
        (Root::Circular, _) => {
            format!("every way to {} needs something that can only come after it", shown(last))
        }
        (Root::Unfilled, _) => format!("no `{last}` that could be used ever holds"),
        (Root::EmptyType(types), _) => {
            format!("`{last}` takes an object of type `{types}`, and there is none")
        }
        (Root::Unserved(_) | Root::Preempted(_) | Root::NeverTogether | Root::Never, _) => {
            return None;
        }
    })
}
