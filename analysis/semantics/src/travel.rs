//! Travel: an action deletes a fact, and adds the same one with one argument changed.

use itertools::{Itertools, iproduct};

use crate::{Action, Name, Term};

/// A predicate that says where things are.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub predicate: Name,
    /// Which of its arguments is the place.
    pub column: usize,
}

/// What a travelling action does, in its own terms.
#[derive(Clone)]
pub struct Travel {
    pub location: Location,
    pub who: Option<Term>,
    pub from: Term,
    pub to: Term,
}

impl Action {
    /// Each way in which it could be read as travel.
    pub fn travels(&self) -> Vec<Travel> {
        let mut travels = Vec::new();
        for effect in self.effects.iter().filter(|effect| effect.is_plain()) {
            for (old, new) in iproduct!(&effect.deletes, &effect.adds) {
                let is_alike = old.predicate == new.predicate
                    && old.arguments.len() == new.arguments.len()
                    && old.arguments.len() <= 2;
                let changed =
                    old.arguments.iter().zip(&new.arguments).positions(|(old, new)| old != new);
                if is_alike && let Ok(column) = changed.exactly_one() {
                    travels.push(Travel {
                        location: Location { predicate: old.predicate.name().clone(), column },
                        who: old.arguments.get(1 - column).cloned(),
                        from: old.arguments[column].clone(),
                        to: new.arguments[column].clone(),
                    });
                }
            }
        }
        travels
    }

    /// Its travel, if it does nothing else.
    pub fn as_walk(&self) -> Option<Travel> {
        let changes = self.effects.iter().map(|it| it.literals().count() + it.assignments.len());
        if changes.sum::<usize>() == 2 { self.travels().pop() } else { None }
    }
}
