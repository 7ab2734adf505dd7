//! What a domain declares: all that its actions and problems need to know of it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::{Name, Parameter, SymbolKind, Types};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub hierarchy: Hierarchy,
    /// People declare one name twice, for other types or another arity.
    pub predicates: BTreeMap<Name, Vec<Vec<Parameter>>>,
    pub functions: BTreeMap<Name, Vec<Vec<Parameter>>>,
    pub tasks: BTreeMap<Name, Vec<Vec<Parameter>>>,
    /// Only in a hierarchical domain: in any other, no item depends on another's parameters.
    pub actions: BTreeMap<Name, Vec<Vec<Parameter>>>,
}

impl Signature {
    /// Those of this kind, or else the predicates.
    pub fn skeletons(&self, kind: SymbolKind) -> &BTreeMap<Name, Vec<Vec<Parameter>>> {
        match kind {
            SymbolKind::Function => &self.functions,
            SymbolKind::Task => &self.tasks,
            SymbolKind::Action => &self.actions,
            _ => &self.predicates,
        }
    }
}

/// The types, including those that are only ever named as a parent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hierarchy {
    parents: Links,
    children: Links,
}

type Links = BTreeMap<Name, BTreeSet<Name>>;

/// Each name that `links` lead to from the `starts`, and those themselves.
fn closure<'h>(
    links: &'h Links,
    starts: impl IntoIterator<Item = &'h Name>,
) -> impl Iterator<Item = &'h Name> {
    let mut pending = Vec::from_iter(starts);
    let mut seen = FxHashSet::default();
    std::iter::from_fn(move || {
        let name = std::iter::from_fn(|| pending.pop()).find(|it| seen.insert(*it))?;
        pending.extend(links.get(name).into_iter().flatten());
        Some(name)
    })
}

impl Hierarchy {
    pub(crate) fn add(&mut self, name: &Name, parent: &Name) {
        self.parents.entry(parent.clone()).or_default();
        let parents = self.parents.entry(name.clone()).or_default();
        if name != parent && *parent != Types::ROOT {
            parents.insert(parent.clone());
            self.children.entry(parent.clone()).or_default().insert(name.clone());
        }
    }

    /// The type that a name stands for where it is written.
    pub(crate) fn meaning_of(&self, name: Name) -> Name {
        if name == Types::ROOT && self.contains(&Types::OWN_OBJECT) {
            Types::OWN_OBJECT
        } else {
            name
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        name == Types::ROOT || self.parents.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.parents.keys().filter(|it| ![Types::ROOT, Types::OWN_OBJECT].contains(it));
        own.map(Name::as_str).chain(["object"])
    }

    /// The parents other than `object`.
    pub fn parents(&self, name: &str) -> impl Iterator<Item = &Name> + use<'_> {
        self.parents.get(name).into_iter().flatten()
    }

    /// The type itself, and everything that it is a kind of.
    pub fn ancestors(&self, name: &Name) -> BTreeSet<Name> {
        closure(&self.parents, [name]).cloned().chain([Types::ROOT]).collect()
    }

    /// Some types other than `object`, and every kind of them.
    pub(crate) fn descendants<'h>(
        &'h self,
        types: impl IntoIterator<Item = &'h Name>,
    ) -> FxHashSet<&'h Name> {
        closure(&self.children, types).collect()
    }

    pub(crate) fn has_subtype(&self, name: &Name) -> bool {
        self.children.contains_key(name) || (*name == Types::ROOT && self.names().count() > 1)
    }

    pub fn descends(&self, name: &Name, ancestor: &str) -> bool {
        name == ancestor
            || ancestor == Types::ROOT
            || (self.children.contains_key(ancestor)
                && closure(&self.parents, [name]).any(|it| it == ancestor))
    }

    pub fn fits(&self, name: &Name, types: &Types) -> bool {
        types.0.iter().any(|ancestor| self.descends(name, ancestor))
    }

    /// Whether something could be of both.
    pub fn overlap(&self, left: &Types, right: &Types) -> bool {
        if left.0.iter().any(|it| self.fits(it, right))
            || right.0.iter().any(|it| self.fits(it, left))
        {
            return true;
        }
        !self.descendants(&left.0).is_disjoint(&self.descendants(&right.0))
    }

    pub(crate) fn knows(&self, types: &Types) -> bool {
        types.0.iter().all(|name| self.contains(name))
    }
}
