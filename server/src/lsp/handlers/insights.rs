//! What the game adds to hovers, hints and lenses. `aem_evaluate` works it out, and `render` words it.

use std::sync::Arc;

use aem_diagnostics::FileId;
use aem_evaluate::{Answer, Opinion, Outlook, Question, Source, Study, Value, caveats};
use aem_game::Position;
use aem_ide::editor::{Hint, Markdown, Subject};
use aem_ide::{Fingerprint, WorldFiles};
use aem_play::Archive;
use aem_semantics::{Cast, Side};
use text_size::{TextRange, TextSize};

use super::Context;
use crate::lsp::studies::{Lookup, StoredModel};
use crate::render::insights as wording;

/// One version of a world, which has been studied.
struct Studied {
    world: WorldFiles,
    version: Fingerprint,
    study: Arc<Study>,
    model: Option<StoredModel>,
}

impl Studied {
    fn new(cx: &mut Context<'_>, world: WorldFiles) -> Option<Self> {
        let version = cx.editor.workspace.fingerprint(world)?;
        let study = cx.studies.get(version)?.clone();
        Some(Self { world, version, study, model: cx.model(world) })
    }

    fn opinion(&self, position: &Position, to_move: Side) -> Option<Opinion> {
        self.study.opinion(self.model.as_ref()?.as_ref().ok()?, position, to_move)
    }
}

/// What the game says of the thing at the cursor.
pub(super) fn hover(
    cx: &mut Context<'_>,
    file: FileId,
    offset: TextSize,
) -> Option<(TextRange, String)> {
    let (world, range, subject) = cx.editor.subject(file, offset)?;
    let Some(studied) = Studied::new(cx, world) else {
        let is_coming = !cx.studies.has_failed(cx.editor.workspace.fingerprint(world)?);
        return is_coming.then_some((range, wording::COMING.to_owned()));
    };
    let game = studied.study.game();
    let is_about_values = !matches!(subject, Subject::Role(_));
    if is_about_values && !studied.study.has_values() {
        return None;
    }
    let mut text = Markdown::default();
    let mut is_pending = describe(cx, &studied, &subject, &mut text)?;
    if game.plot.is_some()
        && let Some(Subject::Story(steps)) = cx.editor.story_so_far(file, offset)
    {
        match cx.studies.ask(studied.version, Question::BestIntervention(steps)) {
            Lookup::Known(answer) => word(&studied, &subject, &answer, &mut text),
            Lookup::Pending => is_pending = true,
            Lookup::Unanswerable => {}
        }
    }
    if is_pending {
        text.line(wording::COMING);
    }
    if let Subject::PlotPoint(point) = subject {
        let archive = Archive::open(cx.editor.workspace.playtests_path(studied.world));
        if let Some((mean, count)) = archive.rating_of(&game.task.world.drama.points[point].name) {
            wording::rating(mean, count, &mut text);
        }
    }
    let mut worlds = cx.editor.layout.worlds_of(file);
    let has_another_story = worlds.any(|other| other.problem == world.problem && other != world);
    if has_another_story && let Some(story) = cx.editor.workspace.story_name(world) {
        text.line(format!("*In the story `{story}`.*"));
    }
    if is_about_values {
        for caveat in caveats(game) {
            text.line(format!("*{caveat}*"));
        }
    }
    Some((range, text.finish()?))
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
            wording::outlook(&outlook, text);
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
            let opinion = studied.opinion(&study.game().position(state.clone()), *side);
            wording::position(study, appraisal, opinion.as_ref(), *side, text);
            if let Some(Err(why)) = &studied.model {
                wording::unusable_model(why, text);
            }
        }
        (Subject::Action(schema), Answer::Usages(usages)) => {
            wording::usage(study, usages, *schema, text);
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
            hints.push(Hint {
                offset: range.end(),
                label: wording::value_hint(value, studied.opinion(&position, side).as_ref(), side),
                tooltip: wording::value_tooltip(studied.study.valuer.player),
            });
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
    Some(wording::value_remark(study.known_value()?, cx.studies.previous_value(world, version)))
}
