//! Puts a domain, a problem and a story together, with the checks that need all of them.

mod derived;
mod narrative;
mod network;
mod objects;
pub(crate) mod requirements;
mod story;
mod undeclared;
mod unused;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use aem_diagnostics::{Category, Diagnostic, Edit, FileId, Rule, Span, wording};
use aem_syntax::{TextRange, keywords};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::cast::Evidence;
use crate::ledger::Ledger;
use crate::lower::{Domain, Problem, Story, WordedAction};
use crate::narrative::motives::DEFAULT_DEPTH;
use crate::network::Network;
use crate::{
    Action, Cast, Document, Name, Notes, Object, Side, Signature, Symbol, SymbolKind, World, edits,
};

/// Each suggestion and fix looks at every name, so only so many findings get them.
const MAX_SUGGESTIONS: usize = 200;
/// Each type that has objects keeps a set of its ancestors.
const MAX_ANCESTORS: usize = 2_000_000;

/// A domain can be linked by itself, which checks it and gives no world.
pub struct Sources<'a> {
    pub domain: (&'a Domain, Document),
    pub problem: Option<(&'a Problem, Document)>,
    pub story: Option<&'a Story>,
    /// Whether the parser had to repair one of the files.
    pub is_damaged: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linked {
    /// Only where the meaning is clear.
    pub world: Option<Arc<World>>,
    /// Each object with its own type, declared or inferred.
    pub objects: BTreeMap<Name, Name>,
    /// The undeclared ones whose inferred types have subtypes, of which the author may have meant one.
    pub vaguely_typed: BTreeSet<Name>,
    pub cast: Cast,
    /// Where the constraints are. The goal ends with a part for each.
    pub constraints: Vec<Span>,
    /// The linker's own: those of the pieces are in their notes.
    pub diagnostics: Vec<Diagnostic>,
}

pub fn link(sources: &Sources<'_>) -> Linked {
    let documents = [&sources.domain.1].into_iter().chain(sources.problem.as_ref().map(|it| &it.1));
    let mut sections = documents.flat_map(Document::sections);
    let mut linker = Linker {
        sources,
        domain: sources.domain.0,
        signature: &sources.domain.0.declarations.signature,
        problem: sources.problem.as_ref().map(|(problem, _)| *problem),
        suggested: FxHashSet::default(),
        has_unread_section: sections
            .any(|it| it.head().is_none_or(|head| !keywords::is_section(head.text()))),
        vaguely_typed: BTreeSet::new(),
        suggestions_left: MAX_SUGGESTIONS,
        diagnostics: Vec::new(),
    };
    linker.check_unsupported();
    linker.check_domain_name();
    linker.check_requirements();
    linker.check_undeclared_types();
    linker.check_undeclared_applications();
    let objects = linker.objects();
    let strata = linker.strata();
    let cast = linker.cast(&objects);
    linker.check_goal();
    linker.check_wording();
    linker.check_story(&cast);
    linker.check_network();
    linker.check_network_is_supported();
    linker.check_unused(&objects);

    let is_clear = !sources.is_damaged
        && linker.files().all(|(_, notes)| !notes.has_fault())
        && linker.diagnostics.iter().all(|it| it.rule.category() != Category::Fault);
    let typed = match linker.problem {
        Some(problem) if is_clear => linker.typed_objects(&objects).map(|it| (problem, it)),
        _ => None,
    };
    let world = typed.map(|(problem, objects)| World {
        objects: objects.into(),
        actions: linker.domain.actions.iter().map(|it| it.action.clone()).collect(),
        triggers: linker.domain.triggers.iter().map(|it| it.action.clone()).collect(),
        axioms: linker.domain.axioms.iter().map(|it| it.axiom.clone()).collect(),
        strata,
        init: problem.init.keys().cloned().collect(),
        values: BTreeMap::new(),
        ledger: Ledger::default(),
        // An `:htn` needs no goal, and its constraints need one to join.
        goal: problem
            .goal
            .as_ref()
            .map(|goal| goal.parts.clone())
            .or(problem.htn.as_ref().map(|_| Vec::new())),
        endings: sources.story.iter().flat_map(|it| &it.endings).map(|it| it.0.clone()).collect(),
        drama: sources.story.map(|it| it.drama.drama.clone()).unwrap_or_default(),
        tests: Vec::new(),
        network: Network::default(),
        cast: cast.clone(),
        intention_depth: sources.story.and_then(|it| it.intention_depth).unwrap_or(DEFAULT_DEPTH),
    });
    let world = world.and_then(|world| linker.finish(world));
    let constraints = linker.constraints().map(|(_, span)| span).collect();
    Linked {
        world: world.map(Arc::new),
        objects,
        vaguely_typed: linker.vaguely_typed,
        cast,
        constraints,
        diagnostics: linker.diagnostics,
    }
}

fn unsupported(constructs: &str, span: Span) -> Diagnostic {
    let message = format!("aem does not analyse {constructs}, so the verdicts are unknown");
    Diagnostic::new(Rule::Unsupported, span, message)
}

struct Linker<'a> {
    sources: &'a Sources<'a>,
    domain: &'a Domain,
    signature: &'a Signature,
    problem: Option<&'a Problem>,
    /// What misspellings were probably meant to be. These are not also reported as unused.
    suggested: FxHashSet<Symbol>,
    suggestions_left: usize,
    vaguely_typed: BTreeSet<Name>,
    /// Whether a section has a misspelt or unknown keyword. It may declare any name.
    has_unread_section: bool,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Linker<'a> {
    fn files(&self) -> impl Iterator<Item = (FileId, &'a Notes)> + use<'a> {
        let problem = self.problem.map(|problem| (problem.file, &problem.notes));
        let story = self.sources.story.map(|story| (story.file, &story.notes));
        [Some((self.domain.file, &self.domain.notes)), problem, story].into_iter().flatten()
    }

    /// Whether a part of the files went unread, which may declare or use any name.
    fn is_partial(&self) -> bool {
        self.sources.is_damaged || self.files().any(|(_, notes)| notes.is_partial())
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    fn suggest<'n>(
        &mut self,
        kind: SymbolKind,
        name: &str,
        candidates: impl IntoIterator<Item = &'n str>,
    ) -> Option<&'n str> {
        self.suggestions_left = self.suggestions_left.checked_sub(1)?;
        let near = wording::nearest(name, candidates)?;
        self.suggested.insert(Symbol { kind, name: near.into() });
        Some(near)
    }

    fn add_to_domain(&self, section: &str, text: &str) -> Option<Edit> {
        if self.suggestions_left == 0 {
            return None;
        }
        edits::add_to_section(self.domain.file, &self.sources.domain.1, section, text)
    }

    fn add_to_problem(&self, section: &str, text: &str) -> Option<Edit> {
        if self.suggestions_left == 0 {
            return None;
        }
        let (problem, document) = self.sources.problem.as_ref()?;
        edits::add_to_section(problem.file, document, section, text)
    }

    /// One finding for the world, on the first construct, that names them all.
    fn check_unsupported(&mut self) {
        let uses = self.files().flat_map(|(file, notes)| {
            let uses = notes.unsupported.iter().sorted_by_key(|(_, range)| range.start());
            uses.map(move |(construct, range)| (construct, Span::new(file, *range)))
        });
        let uses: Vec<_> = uses.unique_by(|(construct, _)| *construct).collect();
        let Some(((_, first), others)) = uses.split_first() else { return };
        let constructs = wording::series(uses.iter().map(|(construct, _)| construct), "or");
        let diagnostic = unsupported(&constructs, *first);
        self.report(others.iter().fold(diagnostic, |it, (_, span)| it.label(*span, "nor this")));
    }

    fn check_domain_name(&mut self) {
        let (Some((problem, document)), Some(name)) =
            (&self.sources.problem, &self.domain.declarations.name)
        else {
            return;
        };
        let at = |range: TextRange| Span::new(problem.file, range);
        let title = format!("Name the domain `{name}`");
        match document.belongs_to() {
            Some(word) if word.name() == *name => {}
            Some(word) => {
                let message = format!("the domain is named `{name}`, not `{}`", word.name());
                let diagnostic = Diagnostic::new(Rule::DomainMismatch, at(word.range()), message);
                let edit = [Edit::replace(at(word.range()), name.clone())];
                // Unless it is misspelt, it may name a domain in a folder that was not read.
                self.report(match wording::nearest(&word.name(), [name.as_str()]) {
                    Some(_) => diagnostic.safe_fix(title, edit),
                    None => diagnostic.offer(title, edit),
                });
            }
            None => {
                let message = format!("the problem does not say that its domain is `{name}`");
                let diagnostic = Diagnostic::new(Rule::DomainMismatch, at(problem.title), message);
                self.report(diagnostic.safe_fix(title, self.add_to_problem(":domain", name)));
            }
        }
    }

    fn check_goal(&mut self) {
        let has_ending = self.sources.story.is_some_and(|story| !story.endings.is_empty());
        if let Some(problem) =
            self.problem.filter(|it| it.goal.is_none() && it.htn.is_none() && !has_ending)
            && !self.is_partial()
        {
            let span = Span::new(problem.file, problem.title);
            self.report(Diagnostic::new(Rule::Syntax, span, "the problem has no `:goal`"));
        }
    }

    fn cast(&mut self, objects: &BTreeMap<Name, Name>) -> Cast {
        let init = self.problem.iter().flat_map(|problem| problem.init.keys()).collect_vec();
        let players = self.sources.story.iter().flat_map(|story| &story.players);
        Cast::infer(Evidence {
            hierarchy: &self.signature.hierarchy,
            objects,
            init: &init,
            domain: self.domain,
            story_players: players.cloned().collect(),
            assigned: self.assigned_owners(),
        })
    }

    /// Reports it if there is none.
    fn action_named(&mut self, name: &Name, span: Span) -> Option<&'a Action> {
        let actions = self.domain.actions.iter().map(|source| &*source.action);
        let found = actions.clone().find(|action| action.name == *name);
        if found.is_none() {
            let near = wording::nearest(name, actions.map(|it| it.name.as_str()));
            self.report(
                Diagnostic::new(Rule::UnknownName, span, format!("there is no action `{name}`"))
                    .did_you_mean(near),
            );
        }
        found
    }

    fn check_wording(&mut self) {
        let Some(story) = self.sources.story else { return };
        for WordedAction { name, range, templates } in &story.wording.actions {
            let Some(action) = self.action_named(name, Span::new(story.file, *range)) else {
                continue;
            };
            let is_unbound = |it: &&str| {
                crate::wording::is_variable(it)
                    && action.parameters.iter().all(|own| own.variable.name != it.to_lowercase())
            };
            for (text, range) in templates {
                for variable in crate::wording::pieces(text).filter(is_unbound) {
                    let message = format!("`{name}` has no parameter `{variable}`");
                    let span = Span::new(story.file, *range);
                    self.report(Diagnostic::new(Rule::UnboundVariable, span, message));
                }
            }
        }
    }

    fn assigned_owners(&mut self) -> BTreeMap<Name, Side> {
        let mut assigned = BTreeMap::new();
        let Some(story) = self.sources.story else { return assigned };
        for (name, side, range) in &story.owners {
            let span = Span::new(story.file, *range);
            if self.action_named(name, span).is_some()
                && assigned.insert(name.clone(), *side) == Some(side.other())
            {
                let message = format!("`{name}` is given to both the player and the manager");
                self.diagnostics.push(Diagnostic::new(Rule::Conflict, span, message));
            }
        }
        assigned
    }

    /// `None` past the limit, which is reported.
    fn typed_objects(&mut self, objects: &BTreeMap<Name, Name>) -> Option<Vec<Object>> {
        let mut ancestors = BTreeMap::<&Name, Arc<BTreeSet<Name>>>::new();
        let mut total = 0;
        for own in objects.values().unique() {
            let types = self.signature.hierarchy.ancestors(own);
            total += types.len();
            if total > MAX_ANCESTORS {
                let span = Span::new(self.domain.file, self.sources.domain.1.title.focus());
                let construct = format!(
                    "objects whose types have over {} ancestors in all",
                    wording::grouped(MAX_ANCESTORS)
                );
                self.report(unsupported(&construct, span));
                return None;
            }
            ancestors.insert(own, Arc::new(types));
        }
        Some(
            objects
                .iter()
                .map(|(name, own)| Object { name: name.clone(), types: ancestors[own].clone() })
                .collect(),
        )
    }
}
