//! Applies the safe fixes, and makes sure that they were.

use std::collections::{BTreeMap, BTreeSet};

use aem_diagnostics::{Diagnostic, Edit, FileId};
use itertools::Itertools;

use crate::{Analyses, Layout, Workspace};

/// Fixes that touch the same text wait for the next pass.
const MAX_PASSES: usize = 12;

impl Workspace {
    /// Fixes the files in memory, and returns how many fixes there were and which files changed.
    pub fn apply_safe_fixes(&mut self, layout: &Layout) -> (usize, BTreeSet<FileId>) {
        let meaning = |workspace: &Self| {
            layout.worlds.iter().map(|&it| workspace.fingerprint(it)).collect_vec()
        };
        let (mut total, mut changed) = (0, BTreeSet::new());
        for _ in 0..MAX_PASSES {
            let before = meaning(self);
            let (count, edits) =
                compatible_edits(&self.check(layout, &Analyses::default()).diagnostics);
            if count == 0 {
                break;
            }
            let texts: Vec<_> =
                edits.iter().map(|(&file, edits)| (file, edited(self.text(file), edits))).collect();
            let originals = self.swap_texts(texts);
            if before.iter().zip(meaning(self)).any(|(old, new)| old.is_some() && *old != new) {
                self.swap_texts(originals);
                break;
            }
            total += count;
            changed.extend(edits.into_keys());
        }
        (total, changed)
    }

    fn swap_texts(&mut self, texts: Vec<(FileId, String)>) -> Vec<(FileId, String)> {
        let swap = |(file, text): (FileId, String)| {
            let (path, old) = (self.path(file).to_owned(), self.text(file).to_owned());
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
                let (left, right) = (edit.span.range, other.range);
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
    chosen
        .into_values()
        .for_each(|edit| by_file.entry(edit.span.file).or_default().push(edit.clone()));
    (count, by_file)
}

fn edited(text: &str, edits: &[Edit]) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for Edit { span, text: replacement } in edits {
        result += &text[copied..span.range.start().into()];
        result += replacement;
        copied = span.range.end().into();
    }
    result + &text[copied..]
}
