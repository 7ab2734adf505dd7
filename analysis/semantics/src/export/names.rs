//! Names that every planner reads.

use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// Gives each key a name of its own, as near as can be to the one that is wanted.
pub(super) struct Names<K> {
    given: FxHashMap<K, String>,
    taken: FxHashSet<String>,
}

impl<K> Default for Names<K> {
    fn default() -> Self {
        Self { given: FxHashMap::default(), taken: FxHashSet::default() }
    }
}

impl<K: Eq + Hash> Names<K> {
    pub(super) fn spell(&mut self, key: K, wanted: &str) -> String {
        let fresh = || {
            let stem = plain(wanted);
            let mut candidates =
                std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
            candidates.find(|it| self.taken.insert(it.clone())).unwrap_or_default()
        };
        self.given.entry(key).or_insert_with(fresh).clone()
    }
}

/// `(intends ? (at ? ?))` is `intends-at`, `(= (gold) -1)` is `gold-minus1`, and `01` is `n01`.
pub(super) fn plain(name: &str) -> String {
    let spelt = name.replace(" -", " minus");
    let words = spelt.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
    let name = words.filter(|word| !word.is_empty()).join("-");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("n{name}") }
}
