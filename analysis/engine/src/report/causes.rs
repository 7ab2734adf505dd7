//! Which ways into a dead-end have one cause, and what there is to say of each.

use std::cmp::Reverse;

use aem_semantics::{Atom, Formula, Name, SchemaId};

use super::{Defence, Loss, Report, WayIn};
use crate::task::Reading;

/// One thing that can be lost for good, with the ways of losing it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause<'r> {
    /// Never empty. The gravest comes first, and then the best explained.
    pub ways_in: Vec<&'r WayIn>,
}

impl<'r> Cause<'r> {
    /// The way in that its finding shows.
    pub fn shown(&self) -> &'r WayIn {
        self.ways_in[0]
    }
}

/// What is known of a way in besides its proof. Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    pub stake: Option<Stake>,
    /// The place to which there is no way back, where that is what the move loses.
    pub place_left: Option<Name>,
    pub shortage: Option<Box<Shortage>>,
    /// Where there are several wins: the link of the chain that all of them need, counted from the win.
    pub landmark: Option<usize>,
    /// These hold after the witness. While they all do and the story goes on, it is in a dead-end.
    pub circumstances: Vec<Circumstance>,
    /// The positions in the witness of the steps that bring those about, or that touch the stake.
    pub key_steps: Vec<usize>,
}

/// What a fatal move really loses: the lantern, and not the mine that is too dark without it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stake {
    /// It can never hold again.
    Fact(Formula),
    /// There is too little of it, or too much.
    Fluent(Atom),
    /// The way back needs it, and it is out of reach.
    WayBack(Formula),
    /// Someone is stranded here.
    Place(Atom),
}

/// A literal or a comparison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circumstance {
    pub formula: Formula,
    /// Whether the fatal move brought it about.
    pub is_new: bool,
}

/// The numbers of a counter that has been run too far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortage {
    pub before: Reading,
    pub after: Reading,
    /// As with a clock.
    pub is_too_high: bool,
    /// The actions that may take it further, and those that may take it back.
    pub drains: Vec<SchemaId>,
    pub refills: Vec<SchemaId>,
    /// Where no one thing is lost outright: what a win needs the counter for. Its links may still hold.
    pub demand: Option<Loss>,
}

impl WayIn {
    /// Whether the player can commit it, and the manager is not proved able to prevent that.
    pub fn is_softlock(&self) -> bool {
        match self.defence {
            // Whichever move was the fatal one, it was the player's.
            Defence::None { .. } => true,
            Defence::Unproved | Defence::Stall => self.is_blamed,
            _ => false,
        }
    }

    /// From a win back to what is lost, or runs short.
    pub fn chain(&self) -> Option<&Loss> {
        self.loss.as_deref().or_else(|| self.explanation.shortage.as_ref()?.demand.as_ref())
    }

    /// Whether both lose the same thing, or end in the same dead-end.
    pub fn shares_a_cause_with(&self, other: &Self) -> bool {
        let stake = &self.explanation.stake;
        let is_alike = (stake.is_some() && *stake == other.explanation.stake)
            || self.cases[0] == other.cases[0];
        is_alike && [self, other].iter().all(|it| it.is_blamed && it.missing_motive.is_none())
    }
}

impl Report {
    /// Each of the ways in belongs to one. They come in the order of their first actions.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        let mut causes: Vec<Cause<'_>> = Vec::new();
        for way_in in &self.ways_in {
            let is_its = |cause: &&mut Cause<'_>| {
                cause.ways_in.iter().any(|known| known.shares_a_cause_with(way_in))
            };
            match causes.iter_mut().find(is_its) {
                Some(cause) => cause.ways_in.push(way_in),
                None => causes.push(Cause { ways_in: vec![way_in] }),
            }
        }
        for cause in &mut causes {
            cause.ways_in.sort_by_key(|it| {
                let is_the_players = it.defence != Defence::Abstain;
                let merits = (it.is_softlock(), it.is_blamed, is_the_players, it.chain().is_some());
                (Reverse(merits), it.witness.len())
            });
        }
        causes
    }
}
