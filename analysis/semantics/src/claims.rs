//! What an author can assert of all the plays of a story. `C` is a condition, lifted or ground.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::{Atom, Formula, Predicate, World};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Claim<C = Formula> {
    pub assertion: Assertion<C>,
    /// Only the plays count in which this never holds.
    pub avoided: Option<C>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Assertion<C> {
    Possible(C),
    Never(C),
    /// The second never holds unless the first does or has.
    Before(C, C),
    /// Every play that wins passes through it.
    Needed(C),
    /// It can still be reached from wherever the story goes on.
    Recoverable(C),
}

/// An end that play can come to. An ending is given by its position in the story file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum End {
    Goal,
    Ending(usize),
}

impl<C> Claim<C> {
    /// As they are written.
    pub fn conditions(&self) -> impl Iterator<Item = &C> {
        let (Assertion::Possible(first)
        | Assertion::Never(first)
        | Assertion::Before(first, _)
        | Assertion::Needed(first)
        | Assertion::Recoverable(first)) = &self.assertion;
        let second = if let Assertion::Before(_, it) = &self.assertion { Some(it) } else { None };
        [first].into_iter().chain(second).chain(&self.avoided)
    }

    /// Calls `replace` in the order of [`Self::conditions`].
    pub fn map<D>(&self, mut replace: impl FnMut(&C) -> D) -> Claim<D> {
        let assertion = match &self.assertion {
            Assertion::Possible(it) => Assertion::Possible(replace(it)),
            Assertion::Never(it) => Assertion::Never(replace(it)),
            Assertion::Before(first, second) => Assertion::Before(replace(first), replace(second)),
            Assertion::Needed(it) => Assertion::Needed(replace(it)),
            Assertion::Recoverable(it) => Assertion::Recoverable(replace(it)),
        };
        Claim { assertion, avoided: self.avoided.as_ref().map(replace) }
    }
}

impl Display for Claim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.assertion {
            Assertion::Possible(it) => write!(f, "(possible {it})"),
            Assertion::Never(it) => write!(f, "(never {it})"),
            Assertion::Before(first, second) => write!(f, "(before {first} {second})"),
            Assertion::Needed(it) => write!(f, "(needed {it})"),
            Assertion::Recoverable(it) => write!(f, "(recoverable {it})"),
        }?;
        self.avoided.iter().try_for_each(|it| write!(f, " :avoiding {it}"))
    }
}

/// `(ending NAME)`, until the linker knows what that means.
pub(crate) fn mention_of(ending: &str) -> Atom {
    let predicate = Predicate::statement("ending", format!("(ending {ending})"));
    Atom { predicate, arguments: Vec::new() }
}

impl World {
    /// The name by which a claim or a plan means the goal, unless an ending has it.
    pub const GOAL: &str = "goal";

    pub fn ends(&self) -> impl Iterator<Item = End> + use<> {
        let goal = self.goal.is_some().then_some(End::Goal);
        (0..self.endings.len()).map(End::Ending).chain(goal)
    }

    pub fn name_of(&self, end: End) -> &str {
        match end {
            End::Goal => Self::GOAL,
            End::Ending(index) => &self.endings[index].name,
        }
    }

    pub fn end_named(&self, name: &str) -> Option<End> {
        self.ends().find(|&end| self.name_of(end) == name)
    }

    pub fn is_a_win(&self, end: End) -> bool {
        match end {
            End::Goal => true,
            End::Ending(index) => self.endings[index].reward.wins(),
        }
    }

    /// That the story ends so. It does not end in a loss where a win holds too.
    pub fn ending_in(&self, end: End) -> Formula {
        match end {
            End::Goal => Formula::And(self.goal.clone().unwrap_or_default()),
            End::Ending(index) if self.is_a_win(end) => self.endings[index].condition.clone(),
            End::Ending(index) => {
                let wins = self.ends().filter(|&it| self.is_a_win(it));
                let won = Formula::Or(wins.map(|it| self.ending_in(it)).collect());
                Formula::And(vec![self.endings[index].condition.clone(), won.negated()])
            }
        }
    }

    /// With what each `(ending NAME)` stands for.
    pub(crate) fn spell_out(&self, claim: &Claim) -> Claim {
        let meaning = |atom: &Atom| {
            let end = self.ends().find(|&end| mention_of(self.name_of(end)) == *atom);
            end.map_or_else(|| Formula::Atom(atom.clone()), |end| self.ending_in(end))
        };
        claim.map(|condition| condition.map_atoms(&meaning))
    }
}
