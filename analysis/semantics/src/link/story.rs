//! What a story file says that cannot be so: of its tests, the order of its plot points, and its roles.

use aem_diagnostics::{Diagnostic, Rule, Span, wording};
use itertools::Itertools;

use super::Linker;
use crate::drama::PlotPoint;
use crate::lower::Story;
use crate::notes::UndeclaredUse;
use crate::{Cast, Name, Role, SymbolKind, World};

impl Linker<'_> {
    pub(super) fn check_story(&mut self, cast: &Cast) {
        let Some(story) = self.sources.story else { return };
        self.check_endings_mentioned(story);
        self.check_names_tested(story);
        self.check_order(story);
        for (role, &range) in story.casting.casting.roles.iter().zip(&story.casting.roles) {
            if cast.players.contains(&role.character) {
                let message = format!("`{}` is the player, and has a role too", role.character);
                let diagnostic =
                    Diagnostic::new(Rule::PlayerRole, Span::new(story.file, range), message);
                self.report(diagnostic.note("Take the role out, or name another `(:player ...)`."));
            }
        }
    }

    fn check_endings_mentioned(&mut self, story: &Story) {
        let declared =
            story.notes.declarations(SymbolKind::Ending).map(|it| it.symbol.name.as_str());
        let has_goal = self.problem.is_some_and(|problem| problem.goal.is_some());
        let names = declared.chain(has_goal.then_some(World::GOAL)).collect_vec();
        for mention in story.notes.of_kind(SymbolKind::Ending) {
            let name = mention.symbol.name.as_str();
            if !names.contains(&name) {
                let span = Span::new(story.file, mention.range);
                let unknown = Diagnostic::new(
                    Rule::UnknownName,
                    span,
                    format!("there is no ending `{name}`"),
                );
                self.report(unknown.did_you_mean(wording::nearest(name, names.iter().copied())));
            }
        }
    }

    /// Elsewhere a misspelt predicate or a swap of arguments is a slip. In `(never ...)` it would make a
    /// test that always passes.
    fn check_names_tested(&mut self, story: &Story) {
        let is_unheard_of = |used: &&UndeclaredUse| {
            let mut occurrences = self.files().flat_map(|(_, notes)| &notes.occurrences);
            !occurrences.any(|it| it.symbol == used.symbol && it.role != Role::Read)
        };
        let unheard_of = story.notes.undeclared.iter().filter(is_unheard_of).collect_vec();
        for slip in self.diagnostics.iter_mut().filter(|it| it.span.file == story.file) {
            let range = slip.span.range;
            let rule = match slip.rule {
                _ if !story.tests.iter().any(|test| test.range.contains_range(range)) => continue,
                Rule::TypeMismatch => Rule::Conflict,
                _ if unheard_of.iter().any(|used| used.range == range) => Rule::UnknownName,
                _ => continue,
            };
            slip.rule = rule;
            slip.level = rule.level();
        }
    }

    fn check_order(&mut self, story: &Story) {
        let points = &story.drama.drama.points;
        let mut reported = Vec::new();
        for (first, ranges) in story.drama.points.iter().enumerate() {
            if !reported.contains(&first)
                && let Some(circle) = circle_through(points, first)
            {
                let names = circle.iter().map(|&it| wording::code(&points[it].name));
                let name: &Name = &points[first].name;
                let message = format!(
                    "`:after` goes in a circle: `{name}` is after {}",
                    names.format(", which is after ")
                );
                let span = Span::new(story.file, ranges[0]);
                self.report(Diagnostic::new(Rule::CircularOrder, span, message));
                reported.extend(circle);
            }
        }
    }
}

/// The fewest points that lead from `first` back to it, which is the last of them.
fn circle_through(points: &[PlotPoint], first: usize) -> Option<Vec<usize>> {
    let mut paths = vec![Vec::new()];
    let mut next = 0;
    while let Some(path) = paths.get(next).cloned() {
        for &earlier in &points.get(path.last().copied().unwrap_or(first))?.after {
            let longer = [&path[..], &[earlier]].concat();
            if earlier == first {
                return Some(longer);
            }
            if paths.iter().all(|known| known.last() != Some(&earlier)) {
                paths.push(longer);
            }
        }
        next += 1;
    }
    None
}
