//! Applies the safe fixes, and makes sure that they were.

use std::collections::{BTreeMap, BTreeSet};

use aem_diagnostics::{Category, Diagnostic, Edit, FileId, Rule};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::{Analyses, Fingerprint, Layout, Workspace, WorldFiles};

/// Fixes that touch the same text wait for the next pass.
const MAX_PASSES: usize = 60;

/// What fixing must not make worse, in any world of the workspace.
struct Invariants {
    worlds: Vec<(WorldFiles, Fingerprint)>,
    /// The findings that a wrong declaration would add to.
    conflicts: FxHashSet<(FileId, String)>,
}

impl Workspace {
    /// Fixes the files in memory, and returns how many fixes there were and which files changed.
    pub fn apply_safe_fixes(&mut self, layout: &Layout) -> (usize, BTreeSet<FileId>) {
        let mut total = 0;
        let mut changed = BTreeSet::new();
        let mut refused = FxHashSet::default();
        for _ in 0..MAX_PASSES {
            let mut diagnostics = self.check(layout, &Analyses::default()).diagnostics;
            diagnostics.retain(|it| it.fixes.iter().any(|fix| fix.is_safe));
            diagnostics.retain(|it| !refused.contains(&(it.span.file, it.message.clone())));
            if diagnostics.is_empty() {
                break;
            }
            // Where some fix does harm after all, halving finds it, or a part that does none.
            let before = self.invariants(layout);
            let mut tried = &diagnostics[..];
            loop {
                let (count, edits) = compatible_edits(tried);
                let texts = edits
                    .iter()
                    .map(|(&file, edits)| (file, edited(self.text(file), edits)))
                    .collect();
                let originals = self.swap_texts(texts);
                let after = self.invariants(layout);
                if after.conflicts.is_subset(&before.conflicts)
                    && before.worlds.iter().all(|it| after.worlds.contains(it))
                {
                    total += count;
                    changed.extend(edits.into_keys());
                    break;
                }
                self.swap_texts(originals);
                if let [harmful] = tried {
                    refused.insert((harmful.span.file, harmful.message.clone()));
                    break;
                }
                tried = &tried[..tried.len() / 2];
            }
        }
        (total, changed)
    }

    /// Pairs the files anew, since a fix can change a name that pairing goes by.
    fn invariants(&self, chosen: &Layout) -> Invariants {
        let mut layout = self.layout().clone();
        layout.worlds = layout.worlds.iter().chain(&chosen.worlds).copied().unique().collect();
        let is_conflict = |it: &&Diagnostic| {
            matches!(it.rule, Rule::TypeMismatch | Rule::Duplicate)
                || it.rule.category() == Category::Fault
        };
        Invariants {
            worlds: layout
                .worlds
                .iter()
                .filter_map(|&it| Some((it, self.fingerprint(it)?)))
                .collect(),
            conflicts: self
                .check(&layout, &Analyses::default())
                .diagnostics
                .iter()
                .filter(is_conflict)
                .map(|it| (it.span.file, it.message.clone()))
                .collect(),
        }
    }

    fn swap_texts(&mut self, texts: Vec<(FileId, String)>) -> Vec<(FileId, String)> {
        let swap = |(file, text): (FileId, String)| {
            let path = self.path(file).to_owned();
            let old = self.text(file).to_owned();
            (self.set_file(&path, Ok(text)), old)
        };
        texts.into_iter().map(swap).collect()
    }
}

/// The safe fixes that do not get in each other's way: how many, and their edits in order.
pub(crate) fn compatible_edits(diagnostics: &[Diagnostic]) -> (usize, BTreeMap<FileId, Vec<Edit>>) {
    let fixes = diagnostics.iter().filter_map(|it| it.fixes.iter().find(|fix| fix.is_safe));
    let mut chosen: BTreeMap<_, &Edit> = BTreeMap::new();
    let mut count = 0;
    for edits in fixes.map(|fix| fix.edits()).unique() {
        let collides = |edit: &Edit| {
            let key = (edit.span.position(), usize::MAX);
            let neighbours =
                chosen.range(..key).next_back().into_iter().chain(chosen.range(key..).next());
            neighbours.map(|(_, other)| other.span).any(|other| {
                let left = edit.span.range;
                let right = other.range;
                other.file == edit.span.file
                    && left.start() < right.end()
                    && right.start() < left.end()
            })
        };
        if !edits.iter().any(collides) {
            chosen.extend(edits.iter().map(|edit| ((edit.span.position(), count), edit)));
            count += 1;
        }
    }
    let mut by_file: BTreeMap<FileId, Vec<Edit>> = BTreeMap::new();
    for edit in chosen.into_values() {
        by_file.entry(edit.span.file).or_default().push(edit.clone());
    }
    (count, by_file)
}

pub(crate) fn edited(text: &str, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for Edit { span, text: replacement } in edits {
        result += &text[copied..span.range.start().into()];
        result += replacement;
        copied = span.range.end().into();
    }
    result + &text[copied..]
}
