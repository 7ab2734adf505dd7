//! `aem-baseline.json`: the findings that a project has accepted, so that only new ones fail a check.
//!
//! A finding is known by its world, its rule and its cause. None of those is a line or a witness, and none
//! is our wording, which may change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use aem_diagnostics::{Diagnostic, FileId, Level, Rule, Span};
use aem_syntax::{List, SyntaxKind};
use itertools::Itertools;
use salsa::Database;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::source::{SourceFile, file_at};
use crate::{Analyses, Checked, Layout, Workspace, WorldFiles, config};

pub const BASELINE_FILE: &str = "aem-baseline.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Entry {
    /// From the baseline's folder, with `/`. For a finding on play, it is the world's problem.
    pub file: String,
    pub rule: String,
    pub cause: String,
    pub fingerprint: String,
}

#[derive(Default, PartialEq, Deserialize, Serialize)]
struct Baseline {
    version: u32,
    findings: Vec<Entry>,
}

/// How a check stands to the baselines that apply to it.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// They are not among the check's findings.
    pub known: Vec<Diagnostic>,
    pub mended: Vec<Entry>,
    /// The same in a world that was not settled, where they may only have been missed.
    pub not_found: Vec<Entry>,
}

#[salsa::tracked]
fn baseline(db: &dyn Database, file: SourceFile) -> Result<Baseline, String> {
    let read: Baseline = serde_json::from_str(file.text(db)).map_err(|it| it.to_string())?;
    if read.version != VERSION {
        return Err(format!("it is of version {}, and this aem reads {VERSION}", read.version));
    }
    Ok(read)
}

#[salsa::tracked(returns(copy))]
fn nearest_baseline(db: &dyn Database, file: SourceFile) -> Option<SourceFile> {
    file.folder(db).ancestors().find_map(|folder| file_at(db, &folder.join(BASELINE_FILE)))
}

pub(crate) fn error(db: &dyn Database, file: SourceFile) -> Option<Diagnostic> {
    let message =
        format!("`{BASELINE_FILE}` cannot be read: {}", baseline(db, file).as_ref().err()?);
    let diagnostic = Diagnostic::new(Rule::InvalidConfig, Span::start_of(file.id(db)), message);
    Some(diagnostic.note("Mend it, or delete it and run `aem check --update-baseline`."))
}

/// A note fails nothing, and an error that leaves a world unclear must.
fn can_be_accepted(diagnostic: &Diagnostic) -> bool {
    diagnostic.level > Level::Note && config::can_be_silenced(diagnostic.rule)
}

/// The file that stands for its world, or else the one that it is in.
fn home(diagnostic: &Diagnostic) -> FileId {
    diagnostic.witness.as_ref().map_or(diagnostic.span.file, |witness| witness.problem)
}

impl Workspace {
    pub(crate) fn baseline_above(&self, file: FileId) -> Option<FileId> {
        nearest_baseline(&self.db, self.source(file)).map(|it| it.id(&self.db))
    }

    fn entries(&self, file: FileId) -> &[Entry] {
        baseline(&self.db, self.source(file)).as_ref().map_or(&[], |it| &it.findings)
    }

    /// What it loses, for a dead-end. For another finding, the names that it quotes and the item that it is in.
    fn cause_of(&self, diagnostic: &Diagnostic) -> String {
        if let Some(stake) = &diagnostic.stake {
            return stake.clone();
        }
        let mut pieces = diagnostic.message.split('`');
        if diagnostic.rule == Rule::Incomplete {
            // That one question was left open must not excuse a graver one.
            return pieces.join("").replace(|it: char| it.is_ascii_digit(), "");
        }
        let quoted = pieces.skip(1).step_by(2).join(", ");
        match self.item_around(diagnostic.span) {
            Some(item) => format!("{quoted} in {item}"),
            None => quoted,
        }
    }

    /// As in `:action eat`.
    fn item_around(&self, span: Span) -> Option<String> {
        let is_around = |list: &List| list.range().contains_range(span.range);
        let define = self.parse(span.file).root().lists().find(is_around)?;
        let section = define.lists().find(is_around)?;
        let keyword = section.head().filter(|it| it.kind() == SyntaxKind::Keyword)?.name();
        let is_named = [":action", ":method", ":ending", ":plot-point"].contains(&keyword.as_str());
        let name = section.tail().first()?.as_name().filter(|_| is_named)?.name();
        Some(format!("{keyword} {name}"))
    }

    /// The same in a baseline and in SARIF.
    pub fn fingerprint_of(&self, diagnostic: &Diagnostic) -> String {
        let source = self.source(home(diagnostic));
        let name = source.headers(&self.db).last().and_then(|header| header.name.as_deref());
        let parts = [name.unwrap_or_default(), diagnostic.rule.code(), &self.cause_of(diagnostic)];
        format!("{:016x}", xxh3_64(parts.join("\n").as_bytes()))
    }

    fn name_in(&self, baseline: &Path, file: FileId) -> String {
        let path = self.path(file);
        let below = path.strip_prefix(baseline.with_file_name("")).unwrap_or(path);
        below.iter().map(|part| part.to_string_lossy()).join("/")
    }

    fn entry(&self, baseline: &Path, diagnostic: &Diagnostic) -> Entry {
        Entry {
            file: self.name_in(baseline, home(diagnostic)),
            rule: diagnostic.rule.code().to_owned(),
            cause: self.cause_of(diagnostic),
            fingerprint: self.fingerprint_of(diagnostic),
        }
    }

    /// Takes out those of a file's findings that a baseline lists. One entry accepts one finding.
    pub(crate) fn take_known(&self, found: &mut Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut unused: BTreeMap<FileId, HashMap<Entry, usize>> = BTreeMap::new();
        let is_known = |diagnostic: &mut Diagnostic| {
            let Some(file) = self.baseline_above(home(diagnostic)) else { return false };
            let counts =
                unused.entry(file).or_insert_with(|| self.entries(file).iter().cloned().counts());
            match counts.get_mut(&self.entry(self.path(file), diagnostic)) {
                Some(left @ 1..) if can_be_accepted(diagnostic) => *left -= 1,
                _ => return false,
            }
            true
        };
        found.extract_if(.., is_known).collect()
    }

    /// `None` where no baseline applies.
    pub(crate) fn compare(
        &self,
        known: Vec<Diagnostic>,
        layout: &Layout,
        analyses: &Analyses,
    ) -> Option<Comparison> {
        let mut comparison = Comparison::default();
        let mut found = known.iter().into_group_map_by(|it| home(it));
        let mut has_baseline = false;
        for &file in &layout.files {
            let Some(baseline) = self.baseline_above(file) else { continue };
            has_baseline = true;
            let is_unclear =
                |it: WorldFiles| it.problem.is_some() && self.fingerprint(it).is_none();
            if layout.worlds_of(file).next().is_none_or(is_unclear) {
                continue;
            }
            let name = self.name_in(self.path(baseline), file);
            let mut gone = self.entries(baseline).iter().filter(|it| it.file == name).collect_vec();
            for diagnostic in found.remove(&file).unwrap_or_default() {
                let entry = self.entry(self.path(baseline), diagnostic);
                if let Some(position) = gone.iter().position(|it| **it == entry) {
                    gone.remove(position);
                }
            }
            let is_settled =
                |world| self.search_result(world, analyses).is_some_and(|it| it.is_settled());
            let list = if !gone.is_empty() && layout.worlds_of(file).all(is_settled) {
                &mut comparison.mended
            } else {
                &mut comparison.not_found
            };
            list.extend(gone.into_iter().cloned());
        }
        has_baseline.then_some(Comparison { known, ..comparison })
    }

    /// The new text of each baseline that applies to a check. Where none does, one is begun in `folder`, or
    /// beside a world that is not below it. What they list of other files stays, if those still `exist`.
    pub fn updated_baselines(
        &self,
        checked: &Checked,
        layout: &Layout,
        folder: &Path,
        exists: impl Fn(&Path) -> bool,
    ) -> BTreeMap<PathBuf, String> {
        let baseline_for = |file: FileId| match self.baseline_above(file) {
            Some(baseline) => self.path(baseline).to_owned(),
            None if self.path(file).starts_with(folder) => folder.join(BASELINE_FILE),
            None => self.path(file).with_file_name(BASELINE_FILE),
        };
        let mut checked_names: BTreeMap<PathBuf, BTreeSet<String>> = BTreeMap::new();
        for &file in layout.files.iter().filter(|&&file| self.kind(file).is_some()) {
            let path = baseline_for(file);
            let name = self.name_in(&path, file);
            checked_names.entry(path).or_default().insert(name);
        }
        let known = checked.baseline.iter().flat_map(|it| &it.known);
        let findings = checked.diagnostics.iter().chain(known).filter(|it| can_be_accepted(it));
        let mut findings = findings.into_group_map_by(|it| baseline_for(home(it)));
        let mut texts = BTreeMap::new();
        for (path, names) in checked_names {
            let old = self.file_id(&path).map_or(&[][..], |file| self.entries(file)).iter();
            let kept = old.filter(|it| {
                !names.contains(&it.file) && exists(&path.with_file_name("").join(&it.file))
            });
            let new = findings.remove(&path).unwrap_or_default().into_iter();
            let findings =
                kept.cloned().chain(new.map(|it| self.entry(&path, it))).sorted().collect();
            let text = serde_json::to_string_pretty(&Baseline { version: VERSION, findings });
            texts.insert(path, text.unwrap_or_default() + "\n");
        }
        texts
    }
}
