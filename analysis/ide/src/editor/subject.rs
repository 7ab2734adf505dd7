//! What a place in a file is about, for those who know how the game is played.

use aem_diagnostics::FileId;
use aem_engine::{ActionId, State};
use aem_semantics::{Atom, DocumentKind, SchemaId, Side, Symbol, SymbolKind};
use aem_syntax::{TextRange, TextSize};

use super::Editor;
use crate::replay::replay;
use crate::{Analysis, WorldFiles};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A state, and the side to move.
    Position(State, Side),
    Action(SchemaId),
    InitFact(Atom),
    PlotPoint(usize),
    /// A task or a method.
    Role(Symbol),
    /// The first steps of a plan.
    Story(Vec<ActionId>),
}

impl Editor<'_> {
    /// The thing at the cursor in one of the file's worlds, once that is ground.
    pub fn subject(
        &self,
        world: WorldFiles,
        file: FileId,
        offset: TextSize,
    ) -> Option<(TextRange, Subject)> {
        let analysis = self.workspace.search_result(world, self.analyses)?;
        let lowered = self.workspace.lowered(world);
        let is_here = |range: TextRange| range.contains_inclusive(offset);
        if self.is_plan(file) {
            return self.positions(file).into_iter().find(|it| is_here(it.0));
        }
        if let Some(problem) = lowered.problem.filter(|it| it.file == file) {
            if let Some(keyword) = problem.init_keyword.filter(|&it| is_here(it)) {
                let start = analysis.grounded()?.0.initial_state();
                return Some((keyword, Subject::Position(start, Side::Player)));
            }
            if let Some((atom, &range)) = problem.init.iter().find(|(_, range)| is_here(**range)) {
                return Some((range, Subject::InitFact(atom.clone())));
            }
        }
        let occurrence = self.occurrence_at(file, offset)?;
        let is_in_problem = || {
            let problem = self.workspace.document(file, DocumentKind::Problem);
            problem.is_some_and(|it| is_here(it.define.range()))
        };
        let symbol = &occurrence.symbol;
        let subject = match symbol.kind {
            SymbolKind::Task | SymbolKind::Method
                if lowered.linked.world.as_ref()?.network.has_roles() =>
            {
                Subject::Role(symbol.clone())
            }
            SymbolKind::PlotPoint => {
                let points = &lowered.story?.drama.drama.points;
                Subject::PlotPoint(points.iter().position(|it| it.name == symbol.name)?)
            }
            SymbolKind::Action if !is_in_problem() => Subject::Action(
                lowered.domain.actions.position(|it| it.action.name == symbol.name)?,
            ),
            _ => return None,
        };
        Some((occurrence.range, subject))
    }

    /// The steps of a plan, up to the one at the cursor.
    pub fn story_so_far(&self, file: FileId, offset: TextSize) -> Option<Subject> {
        let plan = self.plan(file)?;
        let analysis = self.search_result(file)?;
        let last = plan.steps.iter().position(|step| step.range.contains_inclusive(offset))?;
        Some(Subject::Story(replay(analysis.grounded()?.0, plan).actions.get(..=last)?.to_vec()))
    }

    /// For each step of a plan that can be taken, the position after it. The other side is to move.
    pub fn positions(&self, file: FileId) -> Vec<(TextRange, Subject)> {
        let Some(plan) = self.plan(file) else { return Vec::new() };
        let analysis = self.search_result(file);
        let Some((task, report)) = analysis.as_deref().and_then(Analysis::grounded) else {
            return Vec::new();
        };
        let replay = replay(task, plan);
        // The game is over at the first dead-end.
        let played = replay.first_dead_end(task, report).map_or(usize::MAX, |(step, _)| step + 1);
        let steps = plan.steps.iter().zip(&replay.actions).zip(&replay.states[1..]).take(played);
        steps
            .map(|((step, &action), state)| {
                (step.range, Subject::Position(state.clone(), task.actions()[action].side.other()))
            })
            .collect()
    }
}
