//! What a place in a file is about, for those who know how the game is played.

use aem_diagnostics::FileId;
use aem_engine::{ActionId, State};
use aem_semantics::{Atom, DocumentKind, SchemaId, Side, Symbol, SymbolKind};
use aem_syntax::{TextRange, TextSize};

use super::Editor;
use crate::WorldFiles;
use crate::replay::replay;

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
    /// The world and the thing at the cursor, once that world is ground.
    pub fn subject(
        &self,
        file: FileId,
        offset: TextSize,
    ) -> Option<(WorldFiles, TextRange, Subject)> {
        let world = self.layout.worlds_of(file).find(|world| world.problem.is_some())?;
        let (pieces, analysis) =
            (self.workspace.pieces(world), self.workspace.search_result(world, self.analyses)?);
        let is_here = |range: &TextRange| range.contains_inclusive(offset);
        let is_in_problem = || {
            let problem = self.workspace.document(file, DocumentKind::Problem);
            problem.is_some_and(|it| is_here(&it.define.range()))
        };
        let (range, subject) = if self.is_plan(file) {
            self.positions(file).into_iter().find(|(range, _)| is_here(range))?
        } else if let Some(it) = self
            .occurrence_at(file, offset)
            .filter(|it| matches!(it.symbol.kind, SymbolKind::Task | SymbolKind::Method))
        {
            pieces
                .linked
                .world
                .as_ref()?
                .network
                .has_roles()
                .then(|| (it.range, Subject::Role(it.symbol.clone())))?
        } else if let Some(problem) = pieces.problem.filter(|it| it.file == file && is_in_problem())
        {
            match problem.init_keyword.filter(is_here) {
                Some(keyword) => (
                    keyword,
                    Subject::Position(analysis.grounded()?.0.initial_state(), Side::Player),
                ),
                None => problem
                    .init
                    .iter()
                    .find(|(_, range)| is_here(range))
                    .map(|(atom, range)| (*range, Subject::InitFact(atom.clone())))?,
            }
        } else if let Some(point) =
            self.occurrence_at(file, offset).filter(|it| it.symbol.kind == SymbolKind::PlotPoint)
        {
            (
                point.range,
                Subject::PlotPoint(
                    pieces
                        .story?
                        .drama
                        .drama
                        .points
                        .iter()
                        .position(|it| it.name == point.symbol.name)?,
                ),
            )
        } else {
            let occurrence = self
                .occurrence_at(file, offset)
                .filter(|it| it.symbol.kind == SymbolKind::Action)?;
            let schema =
                pieces.domain.actions.position(|it| it.action.name == occurrence.symbol.name)?;
            (occurrence.range, Subject::Action(schema))
        };
        Some((world, range, subject))
    }

    /// The steps of a plan, up to the one at the cursor.
    pub fn story_so_far(&self, file: FileId, offset: TextSize) -> Option<Subject> {
        let analysis = self
            .workspace
            .search_result(self.world(file).filter(|_| self.is_plan(file))?, self.analyses)?;
        let plan = self.workspace.plan(file);
        let last = plan.steps.iter().position(|step| step.range.contains_inclusive(offset))?;
        Some(Subject::Story(replay(analysis.grounded()?.0, plan).actions.get(..=last)?.to_vec()))
    }

    /// For each step of a plan that can be taken, the position after it. The other side is to move.
    pub fn positions(&self, file: FileId) -> Vec<(TextRange, Subject)> {
        let analysis = self
            .world(file)
            .filter(|_| self.is_plan(file))
            .and_then(|it| self.workspace.search_result(it, self.analyses));
        let Some((task, report)) = analysis.as_ref().and_then(|it| it.grounded()) else {
            return Vec::new();
        };
        let plan = self.workspace.plan(file);
        let replay = replay(task, plan);
        // The game is over at the first dead-end.
        let played = replay.fall(task, report).map_or(usize::MAX, |(step, _)| step + 1);
        let steps = plan.steps.iter().zip(&replay.actions).zip(&replay.states[1..]).take(played);
        steps
            .map(|((step, &action), state)| {
                (step.range, Subject::Position(state.clone(), task.actions()[action].side.other()))
            })
            .collect()
    }
}
