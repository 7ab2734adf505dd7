//! Why a move cannot be made, and what to try.
//!
//! A failing condition is followed down to a literal. Where one of the player's actions would make that
//! true, it is the thing to try, and what it clears away is the obstacle: "there is no door" becomes "the
//! way is locked".

use aem_diagnostics::wording::series;
use aem_engine::{ActionId, Move, State};
use aem_semantics::{Atom, Formula, Name, Side, Term};
use itertools::Itertools;

use super::{Narrator, sentence};
use crate::Whereabouts;
use crate::english::inflect::is_participle;
use crate::english::words;
use crate::frame::Role;
use crate::relations::{Relation, bind, needs};

const MAX_REASONS: usize = 2;
/// How many derived predicates are looked into, one within another.
const MAX_DEPTH: usize = 4;
/// How many of an action's instances are looked through, for one that would help.
const MAX_INSTANCES: usize = 20_000;

pub(crate) struct Refusal {
    pub(crate) text: String,
    /// A move that would help, and can be made now.
    pub(crate) remedy: Option<ActionId>,
    /// Whether the move can never be made.
    pub(crate) is_for_good: bool,
}

impl Narrator {
    /// The parts of its precondition that do not hold.
    pub(crate) fn failing(&self, step: &Move, state: &[u64]) -> Vec<Formula> {
        let task = &self.geography.task;
        let parts = task.source.actions[step.schema].precondition.iter();
        let parts = parts.map(|it| it.map_terms(&|term| bind(term, &step.arguments)));
        parts.filter(|part| task.truth_in(state, part) == Some(false)).collect()
    }

    pub(crate) fn refusal(&self, step: &Move, failing: &[Formula], state: &[u64]) -> Refusal {
        let scene = self.geography.whereabouts(state);
        let roots = failing.iter().map(|it| self.root(it, state, MAX_DEPTH)).collect_vec();
        let remedy = failing.first().and_then(|it| self.remedy(it, state));
        let gives_away = |step: &Move| step.arguments.iter().any(|it| scene.is_hidden(it));
        if !gives_away(step)
            && let Some(template) = self.own_refusal(step, failing.iter().chain(&roots))
        {
            return Refusal {
                text: sentence(&self.fill_for(template, step)),
                remedy,
                is_for_good: false,
            };
        }
        let reasons = roots.iter().filter_map(|it| self.reason(it, &scene, state));
        // What else is wrong with a thing that is not there is beside the point.
        let is_absent = |root: &Formula| {
            let relation = root.as_literal().map(|(atom, _)| self.geography.relation(atom));
            matches!(relation, Some(Relation::At { .. } | Relation::Inside { .. }))
        };
        let most = if roots.first().is_some_and(is_absent) { 1 } else { MAX_REASONS };
        let reasons = series(reasons.unique().take(most), "and");
        let mut text = if reasons.is_empty() {
            "You can't do that.".to_owned()
        } else {
            format!("You can't: {reasons}.")
        };
        if remedy.is_none()
            && let Some((atom, is_wanted)) = roots.first().and_then(Formula::as_literal)
            && matches!(
                self.geography.relation(atom),
                Relation::Other | Relation::Mark(_) | Relation::Between(..)
            )
            && let Some(helper) = self.helper(atom, is_wanted, state).filter(|it| !gives_away(it))
        {
            text += &format!(" You could try to {}.", self.command_for(&helper));
        }
        Refusal { text, remedy, is_for_good: false }
    }

    fn own_refusal<'f>(
        &self,
        step: &Move,
        failing: impl Iterator<Item = &'f Formula>,
    ) -> Option<&str> {
        let mut obstacles: Vec<&Name> = Vec::new();
        for part in failing {
            part.visit_atoms(true, &mut |atom, _| obstacles.push(atom.predicate.name()));
            obstacles.extend(part.fluents().into_iter().map(|it| it.predicate.name()));
        }
        let mut obstacles = obstacles.into_iter().map(Some).chain([None]);
        obstacles.find_map(|it| self.wording.refusal(&step.name, it))
    }

    /// Why the player cannot make a move that they could a moment ago.
    pub fn hindrance(&self, action: ActionId, state: &[u64]) -> String {
        let step = self.geography.task.name_move(action);
        let Refusal { text, .. } = self.refusal(&step, &self.failing(&step, state), state);
        format!("You meant to {} next. {text}", self.command_for(&step))
    }

    /// A character's attempt at an action that is not possible.
    pub fn setback(&self, action: ActionId, state: &[u64], will_wait: bool) -> String {
        let step = self.geography.task.name_move(action);
        let scene = self.geography.whereabouts(state);
        let root = self.failing(&step, state).first().map(|it| self.root(it, state, MAX_DEPTH));
        let cause = root.and_then(|it| self.plain_reason(&it, &scene, state));
        let cause = cause.unwrap_or_else(|| "cannot".to_owned());
        let who = self.geography.actor(&step).map_or("someone".to_owned(), |it| self.label(it));
        let command = self.command_for(&step);
        sentence(&if will_wait {
            format!("{who} waits to {command}, since {cause}")
        } else {
            format!("{who} tries to {command}, but {cause}")
        })
    }

    /// The literal or comparison that is most to blame. Of alternatives, it is one that can change.
    fn root(&self, failing: &Formula, state: &[u64], depth: usize) -> Formula {
        let task = &self.geography.task;
        let can_change = |part: &&Formula| {
            let mut can = !part.fluents().is_empty();
            part.visit_atoms(true, &mut |atom, _| {
                can |= self.geography.predicates.changing.contains(atom.predicate.name());
            });
            can
        };
        let either = |parts: &[Formula]| parts.iter().rfind(can_change).or(parts.last()).cloned();
        let culprit = task.culprit(state, failing);
        let inner = match &culprit {
            Formula::Or(parts) => either(parts),
            Formula::Not(negated) => match &**negated {
                Formula::And(parts) => either(parts).map(|it| it.negated()),
                Formula::Or(parts) => {
                    Some(Formula::And(parts.iter().map(Formula::negated).collect()))
                }
                Formula::Not(twice) => Some(Formula::clone(twice)),
                _ => None,
            },
            Formula::Exists(_, body) => {
                let parts = if let Formula::And(parts) = &**body {
                    parts
                } else {
                    std::slice::from_ref(&**body)
                };
                return either(parts).unwrap_or(culprit);
            }
            Formula::Atom(atom) if depth > 0 && self.wording.phrasing(atom).is_none() => {
                let axiom = task.source.axioms.iter().find(|it| it.predicate == atom.predicate);
                let arguments = atom.arguments.iter().map(Term::name).cloned().collect_vec();
                let body = axiom.map(|it| it.body.map_terms(&|term| bind(term, &arguments)));
                return body.map_or(culprit, |it| self.root(&it, state, depth - 1));
            }
            _ => None,
        };
        inner.map_or(culprit, |it| self.root(&it, state, depth))
    }

    /// As the player sees it, with nothing given away that is shut away.
    fn reason(&self, root: &Formula, scene: &Whereabouts, state: &[u64]) -> Option<String> {
        let Some((atom, true)) = root.as_literal() else {
            return self.plain_reason(root, scene, state);
        };
        match self.geography.relation(atom) {
            Relation::At { thing: Some(thing), .. } | Relation::Inside { thing, .. } => {
                Some(self.absence(&thing, scene, state))
            }
            Relation::Holds { thing, .. } if scene.is_hidden(&thing) => {
                Some("you lack what that takes".to_owned())
            }
            _ if self.wording.phrasing(atom).is_some() => self.plain_reason(root, scene, state),
            Relation::Between(..) | Relation::Mark(_) | Relation::Other => {
                let helper = self.helper(atom, true, state);
                let undone = helper.and_then(|it| self.obstacle_or_deed(atom, &it, scene, state));
                undone.or_else(|| self.plain_reason(root, scene, state))
            }
            _ => self.plain_reason(root, scene, state),
        }
    }

    fn plain_reason(&self, root: &Formula, scene: &Whereabouts, state: &[u64]) -> Option<String> {
        match (root, root.as_literal()) {
            (_, Some((atom, is_wanted))) => Some(self.fact(atom, !is_wanted, scene.here.as_ref())),
            (Formula::Compare(it), _) => self.shortfall(it, true, state),
            (Formula::Not(negated), _) => match &**negated {
                Formula::Compare(it) => self.shortfall(it, false, state),
                _ => None,
            },
            _ => None,
        }
    }

    /// Why a thing is not where a move needs it.
    fn absence(&self, thing: &Name, scene: &Whereabouts, state: &[u64]) -> String {
        let noun = self.noun(thing);
        match scene.holder_of(thing).filter(|_| self.geography.is_in_view(thing, scene)) {
            Some(holder) if *holder == self.geography.bearer() => {
                format!("you have {noun} already")
            }
            _ if self.wares(scene, state).iter().any(|(it, _)| it == thing) => {
                self.subject(thing).is(true, "for sale")
            }
            Some(_) => self.place_of(thing, scene).unwrap_or_default(),
            None if scene.is_hidden(thing) => "you see no such thing here".to_owned(),
            None => format!("you do not see {noun} here"),
        }
    }

    /// What the `helper` would clear away, or else that the player has not done it.
    fn obstacle_or_deed(
        &self,
        wanted: &Atom,
        helper: &Move,
        scene: &Whereabouts,
        state: &[u64],
    ) -> Option<String> {
        let task = &self.geography.task;
        let action = &task.source.actions[helper.schema];
        let deleted = action.effects.iter().flat_map(|it| &it.deletes).collect_vec();
        let cleared = needs(action).filter(|it| deleted.contains(it));
        let obstacle = cleared.map(|it| self.geography.ground(it, &helper.arguments)).find(|it| {
            !wanted.arguments.is_empty()
                && wanted.arguments.iter().all(|term| it.arguments.contains(term))
                && task.truth_in(state, &Formula::Atom(it.clone())) == Some(true)
        });
        match (obstacle, &words(wanted.predicate.name())[..], &wanted.arguments[..]) {
            (Some(obstacle), ..) => Some(self.fact(&obstacle, true, scene.here.as_ref())),
            (None, [deed], [Term::Object(thing)]) if is_participle(deed) => {
                Some(format!("you have not {deed} {}", self.noun(thing)))
            }
            _ => None,
        }
    }

    pub(crate) fn players_moves(&self, state: &[u64]) -> impl Iterator<Item = (ActionId, State)> {
        let task = &self.geography.task;
        task.moves(state).into_iter().filter(|(it, _)| task.actions()[*it].side == Side::Player)
    }

    /// Whether the player could come straight back from `next`.
    pub(crate) fn can_return(&self, state: &[u64], next: &[u64]) -> bool {
        self.players_moves(next).any(|(_, back)| *back == *state)
    }

    /// A move after which the condition holds. One that can be taken back comes first: to make room,
    /// dropping the apple is better advice than eating it.
    fn remedy(&self, failing: &Formula, state: &[u64]) -> Option<ActionId> {
        let task = &self.geography.task;
        let helpful = self
            .players_moves(state)
            .filter(|(_, next)| task.truth_in(next, failing) == Some(true));
        helpful.min_by_key(|(_, next)| !self.can_return(state, next)).map(|(action, _)| action)
    }

    /// The player's action that would make the literal so, and that lacks the least.
    pub(super) fn helper(&self, atom: &Atom, is_wanted: bool, state: &[u64]) -> Option<Move> {
        let helpers = self.achievers(atom, is_wanted).into_iter();
        helpers.min_by_key(|it| self.failing(it, state).len())
    }

    pub(super) fn achievers(&self, atom: &Atom, is_wanted: bool) -> Vec<Move> {
        let task = &self.geography.task;
        let mut found = Vec::new();
        for (schema, action) in task.source.actions.iter_enumerated() {
            let effects = action.effects.iter().filter(|it| it.variables.is_empty());
            let changed = effects.flat_map(|it| if is_wanted { &it.adds } else { &it.deletes });
            for effect in changed.filter(|it| it.predicate == atom.predicate) {
                let steps =
                    task.instance_ids(schema).take(MAX_INSTANCES).map(|it| task.name_move(it));
                found.extend(steps.filter(|it| {
                    it.side == Side::Player && self.geography.ground(effect, &it.arguments) == *atom
                }));
            }
        }
        found
    }

    /// What the player could do with someone or something here, now or with the right things in hand.
    pub(super) fn prospects(&self, name: &Name, state: &[u64]) -> Vec<Move> {
        let task = &self.geography.task;
        let is_lack = |part: &Formula| match part.as_literal() {
            Some((atom, true)) => {
                matches!(self.geography.relation(atom), Relation::Holds { who: None, .. })
            }
            _ => false,
        };
        let mut found = Vec::new();
        for schema in task.source.actions.keys() {
            let steps = task.instance_ids(schema).take(MAX_INSTANCES).map(|it| task.name_move(it));
            for step in steps.filter(|it| it.side == Side::Player && it.arguments.contains(name)) {
                if self.failing(&step, state).iter().all(is_lack)
                    && self.geography.frame(&step).object(Role::Setting) != Some(name)
                {
                    found.push(step);
                }
            }
        }
        found
    }
}
