//! The edits that a designer would think of, best first. None is verified yet.

mod bequest;
mod guard;
mod omissions;
mod passages;
mod supply;
mod things;
mod way_back;
mod winnable;

use aem_engine::{Budget, Task};
use aem_semantics::amend::Amendment;
use aem_semantics::{Atom, Formula, Name, Side, Term, World};

use self::guard::Guards;
use crate::examination::Fall;
use crate::verify::Flaw;
use crate::workshop::{Draft, Workshop};
use crate::{Fault, Toll};

/// In brackets. More than this is no small edit.
const MAX_SIZE: usize = 26;
/// Forbidding a character all the harmless uses of an action is as bad as so many more brackets.
const SIZE_OF_A_CHARACTERS_LOSS: f64 = 12.0;

/// Of two that are as good, the earlier changes less of the design.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Guard,
    /// A guard on a move that only prepares the fatal one.
    EarlierGuard,
    Fact,
    Number,
    Effect,
    Undo,
    Refill,
    Waiver,
}

impl Kind {
    fn is_a_guard(self) -> bool {
        matches!(self, Self::Guard | Self::EarlierGuard)
    }
}

impl Toll {
    /// The percentage that it takes from the player, and the brackets that the characters' loss is as bad as.
    fn weight(&self) -> (usize, usize) {
        match self {
            Self::Nothing | Self::FatalMoves(_) => (0, 0),
            Self::HarmlessMoves { share, example } => match example.side {
                Side::Player => ((100.0 * share).ceil() as usize, 0),
                Side::Manager => (0, (SIZE_OF_A_CHARACTERS_LOSS * share).ceil() as usize),
            },
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    pub(crate) kind: Kind,
    pub(crate) title: String,
    pub(crate) amendments: Vec<Amendment>,
    pub(crate) toll: Toll,
}

impl Proposal {
    /// One that forbids no move.
    fn new(kind: Kind, title: String, amendment: Amendment) -> Self {
        Self { kind, title, amendments: vec![amendment], toll: Toll::Nothing }
    }

    /// The same for another version of its world, whose actions may be numbered otherwise.
    pub(crate) fn renumbered(&self, own: &World, other: &World) -> Option<Self> {
        let mut proposal = self.clone();
        for schema in proposal.amendments.iter_mut().filter_map(Amendment::action_mut) {
            *schema = other.actions_named(&own.actions[*schema].name).next()?;
        }
        Some(proposal)
    }

    /// Both, for two that forbid no move.
    fn and(self, later: Self) -> Self {
        let (initial, rest) = later.title.split_at(1);
        Self {
            title: format!("{}, and {}{rest}", self.title, initial.to_lowercase()),
            amendments: [self.amendments, later.amendments].concat(),
            ..later
        }
    }

    fn size(&self) -> usize {
        self.amendments.iter().map(Amendment::size).sum()
    }

    /// The least comes first: by the percentage that it takes from the player, then by its size, and then by
    /// whether it forbids anything.
    pub(crate) fn rank(&self) -> (usize, usize, bool, Kind) {
        let (percent, brackets) = self.toll.weight();
        (percent, self.size() + brackets, self.toll != Toll::Nothing, self.kind)
    }
}

pub(crate) struct Proposer<'a> {
    /// The best is the last.
    pending: Vec<Proposal>,
    /// The amendments of every proposal so far.
    seen: Vec<Vec<Amendment>>,
    settled: Vec<Kind>,
    guards: Option<Guards<'a>>,
}

impl<'a> Proposer<'a> {
    pub(crate) fn new(workshop: &mut Workshop, draft: &'a Draft, fault: &Fault) -> Self {
        let mut proposer =
            Self { pending: Vec::new(), seen: Vec::new(), settled: Vec::new(), guards: None };
        let cause = &fault.cause;
        if cause.is_empty() {
            proposer.pending = winnable::proposals(workshop, draft);
            proposer.pending.reverse();
            return proposer;
        }
        let task = &*draft.world.task;
        workshop.excerpt.set_texts(&draft.texts);
        let declarations = workshop.excerpt.declarations().clone();
        for way_in in cause {
            let Some(fall) = Fall::of(task, &way_in.witness) else { continue };
            proposer.add(way_back::passage(task, way_in));
            proposer.add(way_back::undoing(task, way_in, &fall));
            proposer.add(bequest::proposals(task, &declarations.signature, way_in, &fall));
            proposer.add(supply::proposals(task, way_in));
        }
        let guards = Guards::new(&draft.world, declarations, cause);
        proposer.add(guards.proposals(&mut workshop.budget));
        proposer.guards = Some(guards);
        proposer
    }

    pub(crate) fn next(&mut self) -> Option<Proposal> {
        self.pending.pop()
    }

    /// No more of this kind are wanted.
    pub(crate) fn settle(&mut self, kind: Kind) {
        self.settled.push(kind);
        self.pending.retain(|it| it.kind != kind);
    }

    pub(crate) fn learn_from(&mut self, failed: &Proposal, flaw: Flaw, budget: &mut Budget) {
        if let Some(guards) = &mut self.guards
            && failed.kind.is_a_guard()
            && guards.learn_from(flaw, budget)
        {
            let better = guards.proposals(budget);
            // Those that the counterexample does not refute are among the new ones again.
            for refuted in self.pending.extract_if(.., |it| it.kind.is_a_guard()) {
                self.seen.retain(|it| *it != refuted.amendments);
            }
            self.add(better);
        }
    }

    fn add(&mut self, proposals: impl IntoIterator<Item = Proposal>) {
        for proposal in proposals {
            if proposal.size() <= MAX_SIZE
                && !self.settled.contains(&proposal.kind)
                && !self.seen.contains(&proposal.amendments)
            {
                self.seen.push(proposal.amendments.clone());
                let position = self.pending.partition_point(|it| it.rank() > proposal.rank());
                self.pending.insert(position, proposal);
            }
        }
    }
}

/// The object that a term of an action stands for in one of its moves. A quantified variable stays as it is.
fn bound(term: &Term, arguments: &[Name]) -> Term {
    match term {
        Term::Variable(variable) if let Some(object) = arguments.get(variable.slot) => {
            Term::Object(object.clone())
        }
        _ => term.clone(),
    }
}

fn holds(task: &Task, state: &[u64], formula: &Formula, arguments: &[Name]) -> bool {
    task.truth_in(state, &formula.map_terms(&|it| bound(it, arguments))) == Some(true)
}

/// Whether an author could write it: it speaks of nothing that a dialect was compiled into.
fn is_written(formula: &Formula) -> bool {
    let mut is_written = true;
    formula.visit_atoms(true, &mut |atom: &Atom, _| is_written &= atom.predicate.is_written());
    is_written
}

/// A name that no action has, from a verb and the name of an action or a function, joined as the author joins words.
fn action_name(task: &Task, verb: &str, subject: &str) -> Name {
    let names = || task.source.actions.iter().map(|action| &action.name);
    let uses = |joint: char| names().filter(|name| name.contains(joint)).count();
    let joint = if uses('_') > uses('-') { '_' } else { '-' };
    let mut name = format!("{verb}{joint}{subject}");
    while names().any(|it| *it == name) {
        name += &format!("{joint}too");
    }
    name.into()
}
