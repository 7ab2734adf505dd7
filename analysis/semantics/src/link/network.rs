//! Puts the task network together.

use aem_diagnostics::{Diagnostic, Rule, Span};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use crate::network::{Htn, Network};
use crate::{Name, Role, SymbolKind, World};

impl Linker<'_> {
    pub(super) fn check_network(&mut self) {
        let domain = self.domain;
        let mut first = FxHashMap::default();
        for kind in [SymbolKind::Action, SymbolKind::Task, SymbolKind::Method] {
            for declared in domain.notes.declarations(kind) {
                let name = &declared.symbol.name;
                let span = Span::new(domain.file, declared.range);
                // Tasks and actions are called alike, so they share their names.
                let other = *first.entry((name, kind == SymbolKind::Method)).or_insert(span);
                if other != span && kind != SymbolKind::Action {
                    let rule =
                        if kind == SymbolKind::Task { Rule::Conflict } else { Rule::Duplicate };
                    self.report(
                        Diagnostic::new(rule, span, format!("`{name}` is declared twice"))
                            .label(other, "also here"),
                    );
                }
            }
        }
        if let Some(story) = self.sources.story {
            for (name, range) in &story.casting.timed {
                self.action_named(name, Span::new(story.file, *range));
            }
            let methods = || domain.methods.iter().map(|it| it.method.name.as_str());
            for tagged in story
                .notes
                .of_kind(SymbolKind::Method)
                .filter(|it| !methods().contains(&it.symbol.name.as_str()))
            {
                let name = &tagged.symbol.name;
                let span = Span::new(story.file, tagged.range);
                let near = self.suggest(SymbolKind::Method, name, methods());
                self.report(
                    Diagnostic::new(
                        Rule::UnknownName,
                        span,
                        format!("there is no method `{name}`"),
                    )
                    .did_you_mean(near),
                );
            }
        }
        let served = domain.notes.of_kind(SymbolKind::Task).filter(|it| it.role == Role::Write);
        let served: FxHashSet<&Name> =
            served.map(|it| &it.symbol).chain(&self.suggested).map(|it| &it.name).collect();
        let bare = domain
            .notes
            .declarations(SymbolKind::Task)
            .filter(|it| !served.contains(&it.symbol.name) && !self.is_partial());
        let found = bare.map(|it| {
            let message =
                format!("the task `{}` has no method, so it can never be done", it.symbol.name);
            Diagnostic::new(Rule::TaskWithoutMethod, Span::new(domain.file, it.range), message)
        });
        self.diagnostics.extend(found.collect_vec());
    }

    /// What the task network cannot be analysed together with.
    pub(super) fn check_network_is_supported(&mut self) {
        let domain = self.domain;
        let story = self.sources.story;
        if self.problem.is_some_and(|it| it.htn.is_some())
            && let Some(story) = story
        {
            let point =
                story.drama.points.first().map(|ranges| ("plot points under an `:htn`", ranges[0]));
            let test = story.tests.first().map(|it| ("tests under an `:htn`", it.name_range));
            let win = story.endings.iter().find(|(ending, _)| ending.reward.wins());
            if let Some((construct, range)) =
                point.or(test).or(win.map(|it| ("a winning ending under an `:htn`", it.1)))
            {
                self.report(super::unsupported(construct, Span::new(story.file, range)));
            }
        }
        let subtasks = domain.methods.iter().chain(self.problem.and_then(|it| it.htn.as_ref()));
        let subtasks = subtasks.flat_map(|it| &it.method.subtasks);
        let roles = story.iter().flat_map(|it| &it.casting.casting.roles);
        let roles = roles.flat_map(|it| it.reactions.iter().chain([&it.task]));
        let called: FxHashSet<&Name> =
            subtasks.chain(roles).map(|it| it.predicate.name()).collect();
        let mut repeated = domain.actions.iter().duplicates_by(|it| &it.action.name);
        if let Some(second) = repeated.find(|it| called.contains(&it.action.name)) {
            let construct = format!("two actions named `{}` in a task network", second.action.name);
            self.report(super::unsupported(&construct, Span::new(domain.file, second.name)));
        }
    }

    /// With an `:htn`, a story goes on until the network is done, so the goal becomes the network's.
    pub(super) fn with_network(&self, mut world: World) -> World {
        let htn = self.problem.and_then(|it| it.htn.as_ref()).map(|source| Htn {
            root: source.method.clone(),
            goal: world.goal.take().unwrap_or_default(),
        });
        world.network = Network {
            tasks: self
                .signature
                .tasks
                .iter()
                .map(|(name, it)| (name.clone(), it[0].clone()))
                .collect(),
            methods: self.domain.methods.iter().map(|it| it.method.clone()).collect(),
            htn,
            casting: self.sources.story.map(|it| it.casting.casting.clone()).unwrap_or_default(),
        };
        world
    }
}
