//! Hovers, as Markdown.

use aem_diagnostics::wording::{count, series};
use aem_diagnostics::{FileId, Span};
use aem_engine::report::Fate;
use aem_engine::{Move, Outcome, Task};
use aem_semantics::{Name, Occurrence, Symbol, SymbolKind};
use aem_syntax::{TextRange, TextSize};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::markdown::Markdown;
use super::{Editor, signature_help};
use crate::findings::Findings;
use crate::findings::prose;
use crate::replay::replay;
use crate::{Analysis, WorldFiles};

/// A domain with more problems shows only the first few.
const MAX_WORLDS: usize = 4;

impl Editor<'_> {
    pub fn hover(&self, file: FileId, offset: TextSize) -> Option<(TextRange, String)> {
        let mut text = Markdown::default();
        let goal = self
            .lowered(file)?
            .problem
            .filter(|it| it.file == file)
            .and_then(|it| it.goal.as_ref());
        let range = if let Some(goal) = goal.filter(|goal| goal.keyword.contains_inclusive(offset))
        {
            self.describe_goal(self.world(file)?, &mut text);
            goal.keyword
        } else if let Some(step) = self.step_at(file, offset) {
            self.describe_step(file, step, &mut text);
            self.workspace.plan(file).steps[step].range
        } else {
            let occurrence = self.occurrence_at(file, offset)?;
            self.describe_symbol(file, occurrence, &mut text);
            occurrence.range
        };
        Some((range, text.finish()?))
    }

    /// The worlds that a hover in the file speaks of.
    pub fn hovered_worlds(&self, file: FileId) -> impl Iterator<Item = WorldFiles> {
        self.layout.worlds_of(file).filter(|world| world.problem.is_some()).take(MAX_WORLDS)
    }

    /// The comment to the right of a declaration, or else the lines of comment above it.
    pub(super) fn doc_comment(&self, file: FileId, symbol: &Symbol) -> Option<String> {
        let &Span { file, range } = self.declarations(file, symbol).first()?;
        let text = self.workspace.text(file);
        let line = self.workspace.line_at(file, range.start());
        let prose = |comment: &str| {
            let comment = comment.trim_start_matches(';').trim();
            let is_directive = comment.starts_with("aem:") || comment.starts_with('!');
            if is_directive || comment.is_empty() { None } else { Some(comment.to_owned()) }
        };
        let beside = text[TextRange::new(range.end(), line.end())].split_once(';');
        if let Some(comment) = beside.and_then(|(_, comment)| prose(comment)) {
            return Some(comment);
        }
        let above = text[..line.start().into()].lines().rev().map(str::trim_start);
        let lines = above.take_while(|line| line.starts_with(';')).filter_map(prose).collect_vec();
        if lines.is_empty() { None } else { Some(lines.iter().rev().join("\n")) }
    }

    fn describe_symbol(
        &self,
        file: FileId,
        occurrence: &Occurrence,
        text: &mut Markdown,
    ) -> Option<()> {
        let lowered = self.lowered(file)?;
        let symbol @ Symbol { kind, name } = &occurrence.symbol;
        match *kind {
            SymbolKind::Predicate
            | SymbolKind::Function
            | SymbolKind::Action
            | SymbolKind::Task
            | SymbolKind::Method => {
                let overloads = self.overloads(file, *kind, name).into_iter();
                text.listing(
                    "pddl",
                    overloads.map(|parameters| signature_help::label(name, parameters).0),
                );
            }
            SymbolKind::Variable(binder) => {
                let binding = self
                    .notes(file)
                    .flat_map(|it| &it.bindings)
                    .find(|it| it.range.start() == binder)?;
                text.listing("pddl", [format!("{name} - {}", binding.types)]);
                return None;
            }
            SymbolKind::Object => {
                text.listing("pddl", [format!("{name} - {}", lowered.linked.objects.get(name)?)])
            }
            SymbolKind::Type => {
                let parents =
                    lowered.domain.declarations.signature.hierarchy.parents(name).join(", ");
                text.listing(
                    "pddl",
                    [format!("{name} - {}", if parents.is_empty() { "object" } else { &parents })],
                );
            }
            SymbolKind::PlotPoint => {
                let point = lowered.story?.drama.drama.points.iter().find(|it| it.name == *name)?;
                text.listing("pddl", [format!("{name} :when {}", point.condition)]);
            }
            SymbolKind::Domain
            | SymbolKind::Problem
            | SymbolKind::Ending
            | SymbolKind::Test
            | SymbolKind::Intervention
            | SymbolKind::PlayerGoal => text.listing("pddl", [name]),
        }
        if let Some(comment) = self.doc_comment(file, symbol) {
            text.quote(&comment);
        }
        match kind {
            SymbolKind::Predicate => text.line(self.how_it_changes(file, name)?),
            SymbolKind::Action => {
                for world in self.hovered_worlds(file) {
                    self.describe_action(world, name, text);
                }
            }
            SymbolKind::Object if lowered.linked.cast.players.contains(name) => {
                text.line(format!("The player, {}.", lowered.linked.cast.source?.describe()));
            }
            SymbolKind::Object if lowered.linked.cast.characters.contains(name) => {
                text.line("A character.")
            }
            SymbolKind::Problem => self.describe_goal(self.world(file)?, text),
            SymbolKind::Ending => self.describe_ending(self.world(file)?, name, text)?,
            _ => {}
        }
        Some(())
    }

    fn describe_ending(&self, world: WorldFiles, name: &Name, text: &mut Markdown) -> Option<()> {
        let endings = self.workspace.summary(world, self.analyses)?.endings;
        match endings.into_iter().find(|(own, _)| own == name)?.1 {
            Fate::Reachable(way) => {
                text.line(format!("It can be reached in {}:", count(way.len(), "move")));
                text.listing("pddl", way);
            }
            Fate::Unreachable(_) | Fate::Hidden(_) => text.line("It can never be reached."),
            Fate::Unmotivated(_) | Fate::Unknown => text.line("It is not known to be reachable."),
        }
        Some(())
    }

    fn how_it_changes(&self, file: FileId, predicate: &Name) -> Option<String> {
        let domain = self.lowered(file)?.domain;
        if domain.axioms.iter().any(|source| source.axiom.predicate.name() == predicate) {
            return Some("**Derived** from other facts.".to_owned());
        }
        let [adders, deleters] = [true, false].map(|adds| {
            let writes = |it: &aem_semantics::Effect| {
                (if adds { &it.adds } else { &it.deletes })
                    .iter()
                    .any(|atom| atom.predicate.name() == predicate)
            };
            let actions = domain
                .actions
                .iter()
                .chain(&domain.triggers)
                .filter(|source| source.action.effects.iter().any(writes));
            series(
                actions.map(|source| format!("`{}`", source.action.name)).unique().take(8),
                "and",
            )
        });
        Some(match (adders.is_empty(), deleters.is_empty()) {
            (true, true) => "**Static**: no action changes it.".to_owned(),
            (false, true) => format!("**A trap**: once true, it stays true. Added by {adders}."),
            (true, false) => {
                format!("**A trap**: once false, it stays false. Deleted by {deleters}.")
            }
            (false, false) => format!("Added by {adders}. Deleted by {deleters}."),
        })
    }

    fn describe_action(&self, world: WorldFiles, name: &Name, text: &mut Markdown) -> Option<()> {
        let lowered = self.workspace.lowered(world);
        let schema = lowered.domain.actions.position(|source| source.action.name == *name)?;
        let analysis = self.workspace.search_result(world, self.analyses);
        let mut line =
            format!("In `{}`: {}.", lowered.problem?.name.as_ref()?, self.owner(world, schema).1);
        if let Some((task, report)) = analysis.as_deref().and_then(Analysis::grounded) {
            let ways_in = report.ways_in.iter().filter(|way_in| way_in.schema == schema);
            let instances = ways_in.map(|it| it.instances).reduce(|sum, more| Some(sum? + more?));
            let is_settled = analysis.as_ref()?.is_final()
                && report.shortfall.as_ref().is_none_or(|it| it.found_every_way_in);
            let fatal = match instances {
                _ if report.goal.plan().is_none() && is_settled => String::new(),
                Some(Some(instances)) => {
                    format!(", of which **{instances} can lead into a dead-end**")
                }
                Some(None) => ", of which **some can lead into a dead-end**".to_owned(),
                None if is_settled => ", of which none leads into a dead-end".to_owned(),
                None => "; whether any leads into a dead-end is not known yet".to_owned(),
            };
            line += &format!(" {}{fatal}.", count(task.instances(schema).len(), "ground instance"));
        }
        text.line(line);
        Some(())
    }

    /// Lists some moves in a world. Where they are many, runs of walking fold as they do in a witness.
    pub fn list_plan(&self, world: WorldFiles, moves: &[Move], text: &mut Markdown) {
        let Some(findings) = Findings::new(self.workspace, world) else { return };
        let mut plan = findings.witness(moves);
        // The author's own words could close the listing.
        for step in &mut plan.steps {
            step.narration = None;
        }
        let legs = plan.all_legs();
        if legs.len() == moves.len() {
            text.listing("plan", moves);
        } else {
            text.listing("plan", legs.iter().map(|leg| format!("{}: {}", leg.numbers, leg.text)));
        }
    }

    fn describe_goal(&self, world: WorldFiles, text: &mut Markdown) {
        text.line(format!("**{}**", self.verdict(world)));
        let Some(summary) = self.workspace.summary(world, self.analyses) else { return };
        if let Some(meaning) = summary.dead_ends.meaning() {
            text.line(format!("That is, {meaning}."));
        }
        self.list_plan(world, summary.goal.plan().unwrap_or_default(), text);
    }

    fn step_at(&self, file: FileId, offset: TextSize) -> Option<usize> {
        self.plan(file)?.steps.iter().position(|step| step.range.contains_inclusive(offset))
    }

    fn describe_step(&self, file: FileId, step: usize, text: &mut Markdown) -> Option<()> {
        let plan = self.workspace.plan(file);
        let symbol = Symbol { kind: SymbolKind::Action, name: plan.steps[step].action.0.clone() };
        let overloads = self.overloads(file, symbol.kind, &symbol.name).into_iter();
        text.listing(
            "pddl",
            overloads.map(|parameters| signature_help::label(&symbol.name, parameters).0),
        );
        let analysis = self.search_result(file)?;
        let (task, report) = analysis.grounded()?;
        let replay = replay(task, plan);
        let Some([before, after]) = replay.states.get(step..step + 2) else {
            text.line(match replay.failure {
                Some((_, failure)) if replay.states.len() == step + 1 => {
                    format!("**This step fails**: {failure}.")
                }
                _ => "The plan does not get this far.".to_owned(),
            });
            return None;
        };
        let remark = match task.outcome(after) {
            Outcome::Win => " The story is **won**.",
            Outcome::Loss if task.outgrown(after).is_some() => {
                " It takes a fluent past the values that aem follows."
            }
            Outcome::Loss => " The story is **lost**.",
            Outcome::Ongoing
                if replay.first_dead_end(task, report).is_some_and(|(fatal, _)| fatal <= step) =>
            {
                " This is a **dead-end**."
            }
            Outcome::Ongoing => "",
        };
        text.line(format!("**Step {}**.{remark}", step + 1));
        for motive in &task.motives(before, replay.actions[step]) {
            text.line(prose::motive(motive));
        }
        text.listing("diff", changes(task, before, after));
        text.line("The state after it, less the facts that never change:");
        text.listing("pddl", task.true_facts(after));
        Some(())
    }
}

fn changes(task: &Task, before: &[u64], after: &[u64]) -> Vec<String> {
    let [before, after] = [before, after].map(|state| task.true_facts(state));
    let only_in = |sign: char, these: &[String], those: &[String]| {
        let those: FxHashSet<&String> = those.iter().collect();
        these
            .iter()
            .filter(|fact| !those.contains(fact))
            .map(|fact| format!("{sign} {fact}"))
            .collect_vec()
    };
    [only_in('-', &before, &after), only_in('+', &after, &before)].concat()
}
