//! A tree of types, from the sets of types that the objects have.
//!
//! A type that overlaps another, with neither inside the other, has no place in a tree. It becomes a
//! static predicate, as do `either` and the types that have no objects.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::{Atom, Formula, Name, Object, Parameter, Predicate, Term, Types, World};

/// Stands for `object` where some objects, those of `expression`, are not of that type.
const ORDINARY: &str = "ordinary-object";
const OWN: &str = "own-object";

#[derive(Default)]
pub(super) struct Typing {
    /// Each type with its parent, parents first.
    tree: Vec<(Name, Name)>,
    marked: BTreeSet<Types>,
    has_expressions: bool,
}

impl Typing {
    pub(super) fn of(world: &World) -> Self {
        let mut members: BTreeMap<&Name, BTreeSet<usize>> = BTreeMap::new();
        for (index, object) in world.objects.iter().enumerate() {
            for name in object.types.iter() {
                members.entry(name).or_default().insert(index);
            }
        }
        let has_expressions =
            members.get(&Types::ROOT).map_or(0, BTreeSet::len) < world.objects.len();
        let mut typing = Self { has_expressions, ..Self::default() };
        let mut placed: Vec<(Name, BTreeSet<usize>)> = Vec::new();
        for (name, own) in members
            .into_iter()
            .sorted_by_key(|(name, own)| (**name != Types::ROOT, std::cmp::Reverse(own.len())))
        {
            let name = typing.spelling(name);
            if name != Types::ROOT
                && placed.iter().all(|(_, other)| own.is_subset(other) || own.is_disjoint(other))
            {
                let parent = placed
                    .iter()
                    .rfind(|(_, other)| own.is_subset(other))
                    .map_or(Types::ROOT, |it| it.0.clone());
                typing.tree.push((name.clone(), parent));
                placed.push((name, own));
            }
        }
        typing
    }

    fn spelling(&self, name: &Name) -> Name {
        if *name == Types::OWN_OBJECT {
            OWN.into()
        } else if *name == Types::ROOT && self.has_expressions {
            ORDINARY.into()
        } else {
            name.clone()
        }
    }

    pub(super) fn parents(&self) -> impl Iterator<Item = (&Name, &Name)> {
        self.tree.iter().map(|(name, parent)| (name, parent))
    }

    pub(super) fn type_of(&self, object: &Object) -> Name {
        let is_its = |name: &&Name| object.types.iter().any(|own| self.spelling(own) == **name);
        self.tree.iter().map(|(name, _)| name).rfind(is_its).cloned().unwrap_or(Types::ROOT)
    }

    pub(super) fn of_variable(&mut self, parameter: &Parameter) -> (Name, Option<Formula>) {
        let own = parameter.types.0.iter().exactly_one().ok().map(|it| self.spelling(it));
        match own.filter(|own| *own == Types::ROOT || self.tree.iter().any(|(name, _)| name == own))
        {
            Some(own) => (own, None),
            None => {
                self.marked.insert(parameter.types.clone());
                (Types::ROOT, Some(Formula::Atom(mark(&parameter.types, parameter.term()))))
            }
        }
    }

    /// The facts for the types that became predicates.
    pub(super) fn marks(&self, world: &World) -> impl Iterator<Item = Atom> {
        let pairs = itertools::iproduct!(&self.marked, &world.objects)
            .filter(|(types, object)| object.is_of(types));
        pairs.map(|(types, object)| mark(types, Term::Object(object.name.clone())))
    }
}

fn mark(types: &Types, term: Term) -> Atom {
    Atom {
        predicate: Predicate::statement("is", format!("(is {})", types.0.iter().join(" or "))),
        arguments: vec![term],
    }
}
