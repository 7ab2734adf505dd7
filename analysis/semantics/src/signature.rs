//! What a domain declares: all that its actions and problems need to know of it.

use std::collections::{BTreeMap, BTreeSet};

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
    parents: BTreeMap<Name, BTreeSet<Name>>,
}

impl Hierarchy {
    pub(crate) fn add(&mut self, name: &Name, parent: &Name) {
        self.parents.entry(parent.clone()).or_default();
        let parents = self.parents.entry(name.clone()).or_default();
        if name != parent && *parent != Types::ROOT {
            parents.insert(parent.clone());
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        name == Types::ROOT || self.parents.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parents.keys().map(Name::as_str).filter(|name| *name != Types::ROOT).chain(["object"])
    }

    /// The parents other than `object`.
    pub fn parents(&self, name: &str) -> impl Iterator<Item = &Name> + use<'_> {
        self.parents.get(name).into_iter().flatten()
    }

    /// The type itself, and everything that it is a kind of.
    pub fn ancestors(&self, name: &Name) -> BTreeSet<Name> {
        let mut ancestors = BTreeSet::from([Types::ROOT]);
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            if ancestors.insert(name.clone()) {
                pending.extend(self.parents(name));
            }
        }
        ancestors
    }

    pub fn descends(&self, name: &Name, ancestor: &str) -> bool {
        name == ancestor || ancestor == Types::ROOT || self.ancestors(name).contains(ancestor)
    }

    pub fn fits(&self, name: &Name, types: &Types) -> bool {
        types.0.iter().any(|ancestor| self.descends(name, ancestor))
    }

    /// Whether something could be of both.
    pub fn overlap(&self, left: &Types, right: &Types) -> bool {
        let mut candidates = left.0.iter().chain(&right.0).chain(self.parents.keys());
        candidates.any(|name| self.fits(name, left) && self.fits(name, right))
    }

    pub(crate) fn knows(&self, types: &Types) -> bool {
        types.0.iter().all(|name| self.contains(name))
    }
}
