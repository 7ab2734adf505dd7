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

use crate::db::SourceFile;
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
struct Written {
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
fn config(db: &dyn Database, source: SourceFile) -> Config {
    let (file, mut config) = (source.id(db), Config::default());
    let written: Written = match toml::from_str(&with_line_feeds(source.text(db))) {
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
            Some(rule) if can_be_silenced(rule) => drop(config.levels.insert(rule, level)),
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

impl Workspace {
    pub(crate) fn is_config(&self, file: FileId) -> bool {
        self.path(file).file_name().is_some_and(|name| name == CONFIG_FILE)
    }

    pub(crate) fn config(&self, file: FileId) -> &Config {
        config(&self.db, self.source(file))
    }

    pub(crate) fn config_above(&self, file: FileId) -> Option<FileId> {
        self.path(file)
            .ancestors()
            .skip(1)
            .find_map(|folder| self.file_id(&folder.join(CONFIG_FILE)))
    }

    /// A path that the config `file` gives, from its own folder.
    pub(crate) fn resolve(&self, file: FileId, written: &Path) -> PathBuf {
        let mut path = self.path(file).with_file_name("");
        for component in written.components() {
            match component {
                Component::ParentDir => drop(path.pop()),
                Component::CurDir => {}
                other => path.push(other),
            }
        }
        path
    }

    /// What the `[[world]]` tables of some files name, for whoever loads files.
    pub fn configured_paths(&self, files: impl Iterator<Item = FileId>) -> Vec<PathBuf> {
        let paths = files.filter(|&file| self.is_config(file)).flat_map(|file| {
            let pairings = self.config(file).pairings.iter();
            let named =
                pairings.flat_map(|it| [&it.domain, &it.problem].into_iter().chain(&it.story));
            named.map(move |path| self.resolve(file, path.get_ref()))
        });
        paths.collect()
    }

    pub fn settings(&self, world: WorldFiles) -> Settings {
        let config =
            self.config_above(world.problem.unwrap_or(world.domain)).map(|it| self.config(it));
        let default = Settings::default();
        Settings {
            engine: self.overrides.engine,
            effort: self
                .overrides
                .effort
                .or(config.and_then(|it| it.effort))
                .unwrap_or(default.effort),
            trap_size: (self.overrides.trap_size.or(config.and_then(|it| it.trap_size)))
                .unwrap_or(default.trap_size),
        }
    }

    /// The level of a rule in a file, unless it is silenced there.
    pub(crate) fn level(&self, rule: Rule, file: FileId) -> Option<Level> {
        if self.overrides.denied.contains(&rule) {
            return Some(Level::Error);
        }
        let configured = self.config_above(file).and_then(|it| self.config(it).levels.get(&rule));
        match configured.copied().unwrap_or(Some(rule.level()))? {
            Level::Warning if self.overrides.deny_warnings => Some(Level::Error),
            level => Some(level),
        }
    }
}
