//! Facts and numbers that are set from outside, by no move.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use aem_semantics::numbers::{self, Number};
use aem_semantics::{Atom, Term};
use indexmap::IndexSet;
use itertools::Itertools;

use super::{Fact, Overflow, State, Task, Truth};

/// Why no state of the task is as was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unsettable {
    Unknown(Atom),
    Fixed(Atom),
    Derived(Atom),
    /// It would hold together with another that excludes it, or both hold and not.
    Contradicted(Atom),
    /// One of its group always holds.
    Irreplaceable(Atom),
    /// It has no stand-in.
    OutOfRange(Number, Atom),
    /// An `:axiom` or a constraint reads it.
    Watched(Atom),
    /// The new fact would end one about something else.
    Excluded {
        old: Atom,
        new: Atom,
    },
}

impl Display for Unsettable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(atom) => write!(f, "the world has no `{atom}`"),
            Self::Fixed(atom) => write!(f, "no move can change `{atom}`, so nothing else can"),
            Self::Derived(atom) => write!(f, "`{atom}` is derived: set what it depends on"),
            Self::Contradicted(atom) => {
                write!(f, "`{atom}` contradicts another fact that is being set")
            }
            Self::Irreplaceable(atom) => {
                write!(f, "`{atom}` can only be replaced: set what holds instead")
            }
            Self::Watched(atom) => write!(
                f,
                "a constraint or an `:axiom` reads `{atom}`, so only a move can change it"
            ),
            Self::Excluded { old, new } => {
                write!(f, "no play has `{new}` together with `{old}`: set that to false too")
            }
            Self::OutOfRange(number, fluent) => write!(
                f,
                "no play gives `{fluent}` the value {}, or one that its conditions treat alike",
                numbers::written(number)
            ),
        }
    }
}

impl std::error::Error for Unsettable {}

impl Task {
    /// A fact that is made true ends one about the same thing that it excludes, as a new place does the old.
    pub fn altered(
        &self,
        state: &[u64],
        overflow: &Overflow,
        facts: &[(Atom, bool)],
        values: &[(Atom, Number)],
    ) -> Result<(State, Overflow), Unsettable> {
        let mut numbers = overflow.0.clone();
        for (fluent, number) in values {
            if overflow.get(fluent).is_some() || self.keeps(fluent, number)? {
                numbers.insert(fluent.clone(), number.clone());
            }
        }
        let out_of_range = |fluent: Atom| Unsettable::OutOfRange(numbers[&fluent].clone(), fluent);
        let (counts, overflow) = self.encode(state, &numbers).map_err(out_of_range)?;
        let mut changes: BTreeMap<usize, Fact> =
            counts.into_iter().map(|it| (it.variable(), it)).collect();
        for (atom, _) in facts.iter().filter(|(_, holds)| *holds) {
            if let Some(fact) = self.fact_for(atom, true)?
                && changes.insert(fact.variable(), fact).is_some_and(|other| other != fact)
            {
                return Err(Unsettable::Contradicted(atom.clone()));
            }
        }
        for (atom, _) in facts.iter().filter(|(_, holds)| !holds) {
            let Some(fact) = self.fact_for(atom, false)? else { continue };
            let variable = &self.variables[fact.variable()];
            match changes.get(&fact.variable()) {
                Some(&set) if set == fact => return Err(Unsettable::Contradicted(atom.clone())),
                None if self.has(state, fact) && variable.can_be_none => {
                    changes
                        .insert(fact.variable(), Fact::new(fact.variable(), variable.atoms.len()));
                }
                None if self.has(state, fact) => {
                    return Err(Unsettable::Irreplaceable(atom.clone()));
                }
                _ => {}
            }
        }
        for &new in changes.values().filter(|&&it| !self.has(state, it)) {
            self.check_change(self.fact_of(state, new.variable()), new, facts)?;
        }
        let mut altered = State::from(state);
        self.set(&mut altered, changes.into_values());
        Ok((altered, overflow))
    }

    fn check_change(&self, old: Fact, new: Fact, facts: &[(Atom, bool)]) -> Result<(), Unsettable> {
        let changed = match self.counter(new.variable()) {
            Some(counter) => vec![counter.fluent.clone()],
            None => [old, new].into_iter().filter_map(|it| self.atom(it)).collect(),
        };
        let watched = self.read_by_triggers();
        let fits = |pattern: &Atom, atom: &Atom| {
            let mut pairs = pattern.arguments.iter().zip(&atom.arguments);
            pattern.predicate == atom.predicate
                && pairs.all(|(own, given)| matches!(own, Term::Variable(_)) || own == given)
        };
        if let Some(atom) = changed.iter().find(|atom| watched.iter().any(|it| fits(it, atom))) {
            return Err(Unsettable::Watched(atom.clone()));
        }
        match &changed[..] {
            [old, new]
                if !facts.contains(&(old.clone(), false))
                    && old.predicate != new.predicate
                    && old.arguments.iter().all(|it| !new.arguments.contains(it)) =>
            {
                Err(Unsettable::Excluded { old: old.clone(), new: new.clone() })
            }
            _ => Ok(()),
        }
    }

    /// Triggers, which constraints also are, have become effects of the moves. Nothing else would fire them.
    fn read_by_triggers(&self) -> IndexSet<&Atom> {
        let mut read = IndexSet::new();
        let mut pending = self.source.triggers.iter().flat_map(|it| it.conditions()).collect_vec();
        while let Some(condition) = pending.pop() {
            read.extend(condition.fluents());
            condition.visit_atoms(true, &mut |atom, _| {
                if read.insert(atom) {
                    let axioms =
                        self.source.axioms.iter().filter(|it| it.predicate == atom.predicate);
                    pending.extend(axioms.map(|it| &it.body));
                }
            });
        }
        read
    }

    /// `None` where it is always as `wanted`.
    fn fact_for(&self, atom: &Atom, wanted: bool) -> Result<Option<Fact>, Unsettable> {
        let is_alike = |other: &Atom| {
            other.predicate == atom.predicate && other.arguments.len() == atom.arguments.len()
        };
        let mut is_known = self.source.init.iter().any(is_alike);
        for action in self.source.schemas() {
            action.visit_atoms(&mut |it| is_known |= is_alike(it));
        }
        if self.source.strata.contains_key(atom.predicate.name()) {
            return Err(Unsettable::Derived(atom.clone()));
        }
        let objects: Option<Vec<_>> =
            atom.arguments.iter().map(|it| self.world.find_object(it.name())).collect();
        let objects =
            objects.filter(|_| is_known).ok_or_else(|| Unsettable::Unknown(atom.clone()))?;
        match self.truth_of(&atom.predicate, &objects) {
            Truth::Fact(fact) => Ok(Some(fact)),
            Truth::Constant(holds) if holds == wanted => Ok(None),
            Truth::Constant(_) => Err(Unsettable::Fixed(atom.clone())),
        }
    }

    /// Whether the state keeps the fluent's value. If not, it is an error to give it another.
    fn keeps(&self, fluent: &Atom, number: &Number) -> Result<bool, Unsettable> {
        if self.variable_of(fluent).is_some() {
            return Ok(true);
        }
        match self.source.starting_value(fluent) {
            // No condition reads a tally.
            _ if self.source.ledger.tallies.contains(fluent.predicate.name()) => Ok(false),
            Some(constant) if constant == *number => Ok(false),
            Some(_) => Err(Unsettable::Fixed(fluent.clone())),
            None => Err(Unsettable::Unknown(fluent.clone())),
        }
    }
}
