//! Guards, learned from examples.
//!
//! The uses of an action in a sample of states fall into those to forbid, those that a story needs, and
//! the other harmless ones. `features` lists what could be asked of a use, over the action's parameters
//! where it can, and `rules` finds a few short conjunctions of those that tell the first from the rest.

mod examples;
mod features;
mod rules;
mod wording;

use aem_engine::report::WayIn;
use aem_engine::{Budget, Move, task};
use aem_semantics::Formula;
use aem_semantics::amend::Amendment;
use aem_semantics::lower::Declarations;

use self::examples::{Examples, Target};
use self::rules::{Table, Tolerance};
use super::{Kind, Proposal};
use crate::examination::{Examination, Fall};
use crate::verify::Flaw;
use crate::{Assurance, Toll};

/// How many counterexamples are learned from.
const MAX_LESSONS: usize = 3;
/// For the search that shows what a guard wrongly forbade.
const SEARCH_SHARE: f64 = 0.05;

/// What is known of the guards that one cause needs.
pub(super) struct Guards<'a> {
    world: &'a Examination,
    declarations: Declarations,
    /// With the ways in that an earlier guard left open.
    cause: Vec<WayIn>,
    /// Wins that an earlier guard cut off.
    stories: Vec<Vec<Move>>,
    lessons: usize,
}

impl<'a> Guards<'a> {
    pub(super) fn new(world: &'a Examination, declarations: Declarations, cause: &[WayIn]) -> Self {
        Self { world, declarations, cause: cause.to_vec(), stories: Vec::new(), lessons: 0 }
    }

    /// Those that stop the fatal moves, and those that stop what prepares them.
    pub(super) fn proposals(&self, budget: &mut Budget) -> Vec<Proposal> {
        let task = &*self.world.task;
        let mut proposals =
            self.against(Kind::Guard, Target::fatal_moves(task, &self.cause), budget);
        proposals.extend(self.against(
            Kind::EarlierGuard,
            Target::preparations(task, &self.cause),
            budget,
        ));
        proposals
    }

    /// Says whether there was something to learn.
    pub(super) fn learn_from(&mut self, flaw: Flaw, budget: &mut Budget) -> bool {
        match flaw {
            _ if self.lessons == MAX_LESSONS => return false,
            Flaw::Remains(way_in) => self.cause.push(*way_in),
            Flaw::Opens(witness) if let Some(story) = self.story_through(&witness, budget) => {
                self.stories.push(story);
            }
            _ => return false,
        }
        self.lessons += 1;
        true
    }

    /// How the story was won, without the guard, after the moves that now lose it.
    fn story_through(&self, witness: &[Move], budget: &mut Budget) -> Option<Vec<Move>> {
        let task = &*self.world.task;
        let from = Fall::of(task, witness)?.after;
        let nothing = task::Formula::FALSE;
        let sequel = budget
            .share(SEARCH_SHARE, |it| aem_engine::find_way(task, &from, &task.win, &nothing, it));
        Some([witness, &sequel.ok()??].concat())
    }

    /// One for each tolerance, with a guard on the action of each target.
    fn against(&self, kind: Kind, targets: Vec<Target>, budget: &mut Budget) -> Vec<Proposal> {
        let mut actions = Vec::new();
        for target in targets {
            let examples = Examples::gather(self.world, target, &self.stories, budget);
            let features =
                features::for_examples(self.world, &self.declarations, &self.cause, &examples);
            let table = Table::new(&self.world.task, &examples, &features, budget);
            actions.push((examples, table));
        }
        let assurance = Assurance::proved_if(self.world.sample(budget).is_whole);
        let mut proposals = Vec::new();
        for tolerance in Tolerance::ALL {
            let learned = actions
                .iter()
                .map(|(examples, table)| Some((examples, table.learn(tolerance, budget)?)));
            let learned: Vec<_> = learned.collect::<Option<_>>().unwrap_or_default();
            if !learned.is_empty() {
                proposals.push(self.proposal(kind, &learned, assurance));
            }
        }
        proposals
    }

    /// From the rules for each action.
    fn proposal(
        &self,
        kind: Kind,
        learned: &[(&Examples<'_>, Vec<Vec<Formula>>)],
        assurance: Assurance,
    ) -> Proposal {
        let mut amendments = Vec::new();
        let mut prohibitions = Vec::new();
        let mut tolls = Vec::new();
        for (examples, rules) in learned {
            let guard = wording::guard(rules);
            tolls.extend(examples.toll(&guard));
            amendments.push(Amendment::Guard(examples.schema(), guard));
            prohibitions.push(wording::prohibition(
                &self.world.task.source.actions[examples.schema()],
                rules,
            ));
        }
        let toll =
            tolls.into_iter().max_by_key(Toll::weight).unwrap_or(Toll::FatalMoves(assurance));
        Proposal {
            kind,
            title: format!("Forbid {}", prohibitions.join(", and ")),
            amendments,
            toll,
        }
    }
}
