//! What the game adds to hovers, hints and lenses. `aem_evaluate` works it out, and `render` words it.

use std::sync::Arc;

use aem_diagnostics::FileId;
use aem_evaluate::{Answer, Outlook, Question, Source, Study, Value, caveats};
use aem_game::Position;
use aem_ide::editor::{Hint, Markdown, Subject};
use aem_ide::{Fingerprint, WorldFiles};
use aem_play::Archive;
use aem_semantics::{Cast, Side};
use itertools::Itertools;
use text_size::{TextRange, TextSize};

use super::Context;
use crate::lsp::studies::{FittedModel, Lookup};
use crate::render::position::{self, PositionView};
use crate::render::{insights as wording, values};

/// One version of a world, which has been studied.
struct Studied {
    world: WorldFiles,
    version: Fingerprint,
    study: Arc<Study>,
    model: Option<FittedModel>,
    /// Whether a manager has moves in it, and its story file does not say `(:manager none)`.
    has_manager: bool,
}

impl Studied {
    fn new(cx: &mut Context<'_>, world: WorldFiles) -> Option<Self> {
        let version = cx.editor.workspace.fingerprint(world)?;
        let study = cx.studies.get(version)?.clone();
        let has_manager = study.has_manager_moves() && cx.editor.workspace.runs_a_manager(world);
        let model = cx.model(world);
        Some(Self { world, version, study, model, has_manager })
    }

    fn view(&self, position: &Position, to_move: Side) -> PositionView<'_> {
        let model = self.model.iter().flatten().next();
        let opinion = model.and_then(|model| self.study.opinion(model, position, to_move));
        PositionView { study: &self.study, opinion, to_move, has_manager: self.has_manager }
    }

    fn caveats(&self) -> Vec<String> {
        let mut caveats = caveats(self.study.game());
        if self.study.has_manager_moves() && !self.has_manager {
            caveats.push("The story has no manager, but a value still assumes that the other characters help.".to_owned());
        }
        caveats
    }
}

/// What the game says of the thing at the cursor, in each problem that the file is part of.
pub(super) fn hover(
    cx: &mut Context<'_>,
    file: FileId,
    offset: TextSize,
) -> Option<(TextRange, String)> {
    let editor = cx.editor;
    let is_shared = editor.hovered_worlds(file).count() > 1;
    let mut text = Markdown::default();
    let mut hovered = None;
    let mut studies = Vec::new();
    for world in editor.hovered_worlds(file).unique_by(|it| it.problem) {
        let Some((range, subject)) = editor.subject(world, file, offset) else { continue };
        let story = editor.story_so_far(file, offset);
        let Some(section) = in_world(cx, world, &subject, story) else { continue };
        if is_shared {
            text.line(heading(cx, world));
        }
        text.line(section);
        hovered = Some((range, subject));
        studies.extend(Studied::new(cx, world).map(|it| it.study));
    }
    let (range, subject) = hovered?;
    if !studies.is_empty() {
        glossary(cx, &studies, &subject, &mut text);
    }
    Some((range, text.finish()?))
}

/// With the files' names, since a copied problem often keeps its own.
fn heading(cx: &Context<'_>, world: WorldFiles) -> String {
    let workspace = cx.editor.workspace;
    let names = world.iter().skip(1).filter_map(|file| workspace.path(file).file_name());
    let files = Markdown::escaped(&names.map(|it| it.display()).join(", "));
    format!("**In `{}`** ({files}):", workspace.world_name(world))
}

fn glossary(cx: &Context<'_>, studies: &[Arc<Study>], subject: &Subject, text: &mut Markdown) {
    let more = values::further_reading(cx.client.supports("/experimental/aemExplain"));
    match subject {
        // Its value is explained where it stands.
        Subject::Position(..) => text.line(more),
        Subject::Action(_) | Subject::InitFact(_) => {
            let meanings = studies.iter().map(|it| values::meaning(it)).unique().join("; or ");
            text.line(format!("*A value is {meanings}.* {more}"));
        }
        Subject::PlotPoint(_) | Subject::Role(_) | Subject::Story(_) => {}
    }
}

/// The `story` is that of a plan, up to the cursor.
fn in_world(
    cx: &mut Context<'_>,
    world: WorldFiles,
    subject: &Subject,
    story: Option<Subject>,
) -> Option<String> {
    let Some(studied) = Studied::new(cx, world) else {
        let is_coming = !cx.studies.has_failed(cx.editor.workspace.fingerprint(world)?);
        return is_coming.then(|| wording::COMING.to_owned());
    };
    let game = studied.study.game();
    let is_about_values = !matches!(subject, Subject::Role(_));
    if is_about_values && !studied.study.has_values() {
        return None;
    }
    let mut text = Markdown::default();
    let mut is_pending = describe(cx, &studied, subject, &mut text)?;
    if game.plot.is_some()
        && let Some(Subject::Story(steps)) = story
    {
        match cx.studies.ask(studied.version, Question::BestIntervention(steps)) {
            Lookup::Known(answer) => word(&studied, subject, &answer, &mut text),
            Lookup::Pending => is_pending = true,
            Lookup::Unanswerable => {}
        }
    }
    if is_pending {
        text.line(wording::COMING);
    }
    if let Subject::PlotPoint(point) = *subject {
        let archive = Archive::open(cx.editor.workspace.playtests_path(studied.world));
        if let Some((mean, count)) = archive.rating_of(&game.task.world.drama.points[point].name) {
            wording::rating(mean, count, &mut text);
        }
    }
    if is_about_values {
        for caveat in studied.caveats() {
            text.line(format!("*{caveat}*"));
        }
    }
    text.finish()
}

/// Says whether more is coming. `None` where nothing can be said.
fn describe(
    cx: &mut Context<'_>,
    studied: &Studied,
    subject: &Subject,
    text: &mut Markdown,
) -> Option<bool> {
    let question = match subject {
        Subject::Action(_) => Question::Usages,
        Subject::InitFact(fact) if Cast::ROLES.contains(&fact.predicate.name().as_str()) => {
            text.line(
                "Who plays is inferred from this fact, so without it the game is another one.",
            );
            return Some(false);
        }
        Subject::InitFact(fact) => Question::WithoutFact(fact.clone()),
        Subject::Position(state, side) => {
            let valuer = &studied.study.valuer;
            let outlook = valuer.outlook(&valuer.game.position(state.clone()));
            position::outlook(&outlook, text);
            if let Outlook::Winnable { plan, .. } = &outlook {
                cx.editor.list_plan(studied.world, plan, text);
            }
            Question::Position(state.clone(), *side)
        }
        Subject::PlotPoint(_) => Question::PlotFrequencies,
        Subject::Role(_) => Question::RoleStatistics,
        Subject::Story(steps) => Question::BestIntervention(steps.clone()),
    };
    match cx.studies.ask(studied.version, question) {
        Lookup::Known(answer) => word(studied, subject, &answer, text),
        Lookup::Pending => return Some(true),
        Lookup::Unanswerable => return None,
    }
    Some(false)
}

fn word(studied: &Studied, subject: &Subject, answer: &Answer, text: &mut Markdown) {
    let study = &studied.study;
    match (subject, answer) {
        (Subject::Position(state, side), Answer::Position(appraisal)) => {
            studied.view(&study.game().position(state.clone()), *side).describe(appraisal, text);
            if let Some(Err(why)) = &studied.model {
                wording::unusable_model(why, text);
            }
        }
        (Subject::Action(schema), Answer::Usages(usages)) => {
            wording::usage(study, usages, *schema, studied.has_manager, text);
        }
        (Subject::InitFact(fact), Answer::WithoutFact(without)) => {
            wording::without_fact(fact, without, text);
        }
        (Subject::PlotPoint(point), Answer::PlotFrequencies(frequencies)) => {
            wording::plot_point(*point, frequencies, text);
        }
        (Subject::Role(symbol), Answer::RoleStatistics(statistics)) => {
            wording::methods(&study.game().task.source.network, symbol, statistics, text);
        }
        (_, Answer::BestIntervention(best)) => wording::best_intervention(best.as_ref(), text),
        _ => {}
    }
}

/// The value after each step of a plan.
pub(super) fn value_hints(cx: &mut Context<'_>, file: FileId, within: TextRange) -> Vec<Hint> {
    let mut hints = Vec::new();
    let world = cx.editor.layout.worlds_of(file).next();
    let Some(studied) = world.and_then(|world| Studied::new(cx, world)) else { return hints };
    if !studied.study.has_values() {
        return hints;
    }
    // The last one asked is the first answered.
    for (range, subject) in cx.editor.positions(file).into_iter().rev() {
        let Subject::Position(state, side) = subject else { continue };
        let position = studied.study.game().position(state);
        if within.contains_inclusive(range.end())
            && let Some(value) = value_of(cx, &studied, &position, side)
        {
            let (label, tooltip) = studied.view(&position, side).hint(value);
            hints.push(Hint { offset: range.end(), label, tooltip });
        }
    }
    hints.reverse();
    hints
}

/// `None` while it is being worked out.
fn value_of(
    cx: &mut Context<'_>,
    studied: &Studied,
    position: &Position,
    side: Side,
) -> Option<Value> {
    let valuer = &studied.study.valuer;
    let source = valuer.source();
    if source == Source::Computed {
        return Some(Value { expected_reward: valuer.look_up(position, side)?, source });
    }
    let question = Question::Position(position.state.clone(), side);
    let Lookup::Known(answer) = cx.studies.ask(studied.version, question) else { return None };
    let Answer::Position(appraisal) = &*answer else { return None };
    Some(Value { expected_reward: appraisal.value, source })
}

/// The end of a world's lens.
pub(super) fn value_remark(cx: &Context<'_>, world: WorldFiles) -> Option<String> {
    let version = cx.editor.workspace.fingerprint(world)?;
    let study = cx.studies.get(version).filter(|study| study.has_values())?;
    Some(values::remark(study.known_value()?, cx.studies.previous_value(world, version)))
}
