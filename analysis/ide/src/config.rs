//! `aem.toml`. The nearest one above a file applies to it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use aem_diagnostics::{Category, Diagnostic, FileId, Level, Rule, Span, wording};
use aem_engine::{Engine, Settings};
use aem_syntax::{TextRange, TextSize};
use salsa::Database;
use serde::Deserialize;
use toml::Spanned;

use crate::source::{SourceFile, file_at};
use crate::{Workspace, WorldFiles, with_line_feeds};

pub const CONFIG_FILE: &str = "aem.toml";

/// Settings from the command line or the editor, which win over `aem.toml`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub effort: Option<f64>,
    pub trap_size: Option<usize>,
    pub engine: Engine,
    pub deny_warnings: bool,
    /// Rules to raise to errors.
    pub denied: Vec<Rule>,
}

impl Overrides {
    pub const MAX_EFFORT: f64 = 10_000.0;
    pub const EFFORTS: std::ops::RangeInclusive<f64> = 0.000_001..=Self::MAX_EFFORT;
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ConfigFile {
    effort: Option<Spanned<f64>>,
    trap_size: Option<Spanned<usize>>,
    #[serde(default)]
    rules: BTreeMap<Spanned<String>, WrittenLevel>,
    #[serde(default)]
    world: Vec<Pairing>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum WrittenLevel {
    Allow,
    Note,
    #[serde(alias = "warn")]
    Warning,
    #[serde(alias = "deny")]
    Error,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pairing {
    pub(crate) domain: Spanned<PathBuf>,
    pub(crate) problem: Spanned<PathBuf>,
    pub(crate) story: Option<Spanned<PathBuf>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Config {
    effort: Option<f64>,
    trap_size: Option<usize>,
    /// `None` silences a rule.
    levels: BTreeMap<Rule, Option<Level>>,
    pub(crate) pairings: Vec<Pairing>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

pub(crate) fn invalid(file: FileId, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
    let range = TextRange::new(TextSize::new(range.start as u32), TextSize::new(range.end as u32));
    Diagnostic::new(Rule::InvalidConfig, Span::new(file, range), message)
}

pub(crate) fn can_be_silenced(rule: Rule) -> bool {
    rule.category() != Category::Fault || rule.level() < Level::Error
}

#[salsa::tracked(no_eq)]
pub(crate) fn config(db: &dyn Database, source: SourceFile) -> Config {
    let file = source.id(db);
    let mut config = Config::default();
    let written: ConfigFile = match toml::from_str(&with_line_feeds(source.text(db))) {
        Ok(written) => written,
        Err(error) => {
            let message = error.message().replace('\n', ": ");
            config.diagnostics.push(invalid(file, error.span().unwrap_or(0..0), message));
            return config;
        }
    };
    match written.effort {
        Some(effort) if !Overrides::EFFORTS.contains(effort.get_ref()) => {
            let message = format!("`effort` must be above 0 and at most {}", Overrides::MAX_EFFORT);
            config.diagnostics.push(invalid(file, effort.span(), message));
        }
        effort => config.effort = effort.map(Spanned::into_inner),
    }
    match written.trap_size {
        Some(size) if !(1..=3).contains(size.get_ref()) => {
            config.diagnostics.push(invalid(file, size.span(), "`trap-size` must be 1, 2 or 3"));
        }
        size => config.trap_size = size.map(Spanned::into_inner),
    }
    for (code, level) in written.rules {
        let level = match level {
            WrittenLevel::Allow => None,
            WrittenLevel::Note => Some(Level::Note),
            WrittenLevel::Warning => Some(Level::Warning),
            WrittenLevel::Error => Some(Level::Error),
        };
        let mistake = |message: String| invalid(file, code.span(), message);
        match Rule::from_code(code.get_ref()) {
            Some(rule) if can_be_silenced(rule) => {
                config.levels.insert(rule, level);
            }
            Some(_) => config.diagnostics.push(mistake(format!("`{code}` is always an error"))),
            None => {
                let near = wording::nearest(code.get_ref(), Rule::ALL.iter().map(|it| it.code()));
                config
                    .diagnostics
                    .push(mistake(format!("there is no rule `{code}`")).did_you_mean(near));
            }
        }
    }
    Config { pairings: written.world, ..config }
}

#[salsa::tracked(returns(copy))]
fn nearest_config(db: &dyn Database, file: SourceFile) -> Option<SourceFile> {
    file.folder(db).ancestors().find_map(|folder| file_at(db, &folder.join(CONFIG_FILE)))
}

/// A path that a config in `folder` gives.
pub(crate) fn resolve(folder: &Path, written: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    for component in written.components() {
        match component {
            Component::ParentDir => {
                path.pop();
            }
            Component::CurDir => {}
            other => path.push(other),
        }
    }
    path
}

impl Workspace {
    pub(crate) fn config_above(&self, file: FileId) -> Option<FileId> {
        nearest_config(&self.db, self.source(file)).map(|it| it.id(&self.db))
    }

    fn config_for(&self, file: FileId) -> Option<&Config> {
        nearest_config(&self.db, self.source(file)).map(|it| config(&self.db, it))
    }

    /// What the `[[world]]` tables of some files name, for whoever loads files.
    pub fn configured_paths(&self, files: impl Iterator<Item = FileId>) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for file in files.map(|it| self.source(it)).filter(|it| it.is_config(&self.db)) {
            for Pairing { domain, problem, story } in &config(&self.db, file).pairings {
                for path in [domain, problem].into_iter().chain(story) {
                    paths.push(resolve(file.folder(&self.db), path.get_ref()));
                }
            }
        }
        paths
    }

    pub fn settings(&self, world: WorldFiles) -> Settings {
        let config = self.config_for(world.problem.unwrap_or(world.domain));
        let effort = self.overrides.effort.or(config.and_then(|it| it.effort));
        let trap_size = self.overrides.trap_size.or(config.and_then(|it| it.trap_size));
        let default = Settings::default();
        Settings {
            engine: self.overrides.engine,
            effort: effort.unwrap_or(default.effort),
            trap_size: trap_size.unwrap_or(default.trap_size),
        }
    }

    /// The level of a rule in a file, unless it is silenced there.
    pub(crate) fn level(&self, rule: Rule, file: FileId) -> Option<Level> {
        if self.overrides.denied.contains(&rule) {
            return Some(Level::Error);
        }
        let configured = self.config_for(file).and_then(|it| it.levels.get(&rule));
        match configured.copied().unwrap_or(Some(rule.level()))? {
            Level::Warning if self.overrides.deny_warnings => Some(Level::Error),
            level => Some(level),
        }
    }
}
