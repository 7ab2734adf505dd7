//! Values and mediation plans, as they are shown in hovers, hints and lenses.

use aem_diagnostics::FileId;
use aem_diagnostics::wording::count;
use aem_engine::Move;
use aem_ide::WorldFiles;
use aem_ide::editor::{Hint, Markdown, Subject};
use aem_managers::advice::{Adviser, Appraisal, Source, Usage, Usages};
use aem_managers::{End, Game};
use aem_play::Archive;
use aem_semantics::{Cast, SchemaId, Side};
use itertools::Itertools;
use text_size::{TextRange, TextSize};

use super::models::Opinion;
use super::scholar::Answer;
use super::state::State;
use super::{cast, plot};
use crate::render::evaluation::caveats;

const COMING: &str = "*Values are being worked out: hover again in a moment.*";
/// A replanned story shows only its first steps.
const MAX_STEPS: usize = 4;

fn source_name(source: Source) -> &'static str {
    if source == Source::Exact { "exact" } else { "sampled" }
}

/// Times 100, as `aem eval` prints it, and with where it is from.
fn figure(value: f64, source: Source) -> String {
    match source {
        Source::Exact => format!("{:.1} (exact)", 100.0 * value),
        Source::Sampled => format!("{:.0} (sampled)", 100.0 * value),
    }
}

fn end_name(game: &Game, end: End) -> String {
    match end {
        End::Goal => "the goal".to_owned(),
        End::Ending(index) => format!("the ending `{}`", game.task.world.endings[index].name),
        End::DeadEnd | End::Draw => "a dead-end".to_owned(),
    }
}

impl State {
    /// What the game says of the thing at the cursor.
    pub(super) fn insight(&self, file: FileId, offset: TextSize) -> Option<(TextRange, String)> {
        let (world, range, subject) = self.editor().subject(file, offset)?;
        let (fingerprint, mut text) = (self.workspace.fingerprint(world)?, Markdown::default());
        let trained = self.trained(world);
        let mut studies = self.studies.borrow_mut();
        let Some((adviser, value)) =
            studies.get(fingerprint).map(|it| (it.adviser.clone(), it.value))
        else {
            return Some((range, COMING.to_owned()));
        };
        if !matches!(subject, Subject::Role(_)) {
            studies.of_game(fingerprint)?;
        }
        let answer = if matches!(subject, Subject::Action(_)) {
            None
        } else {
            studies.ask(fingerprint, &subject)
        };
        match (&subject, answer.as_deref()) {
            (Subject::Action(schema), _) => { describe_usage(&studies.get(fingerprint)?.usages, adviser.source(), *schema, &mut text); }
            (Subject::Position(state, side), Some(Answer::Position(it))) => {
                let opinion = trained.as_ref().and_then(|it| it.opinion(&adviser.game, &adviser.game.position(state.clone()), *side));
                describe_position(&adviser, it, opinion, *side, &mut text);
                trained.iter().filter_map(|it| it.excuse()).for_each(|excuse| text.line(format!("*{excuse}*")));
            }
            (Subject::InitFact(fact), _) if Cast::ROLES.contains(&fact.predicate.name().as_str()) => {
                text.line("Who plays is inferred from this fact, so without it the game is another one.");
            }
            (Subject::InitFact(fact), Some(Answer::Without(report, without))) => text.line(match without {
                Some((without, source)) => format!(
                    "Without `{fact}`: goal reachable, dead-ends **{}**, and the value would be **{}** in place of {}.",
                    report.dead_ends.name(),
                    figure(*without, *source),
                    figure(value, adviser.source())
                ),
                None => format!("Without `{fact}`: goal **{}**.", report.goal.name()),
            }),
            (Subject::PlotPoint(point), Some(Answer::Surveys(surveys))) => plot::describe_point(*point, surveys, &mut text),
            (Subject::Role(it), Some(Answer::Reviews(reviews))) => cast::describe(&adviser.game.task.source.network, (it.kind, &it.name), reviews, &mut text),
            (_, Some(_)) => return None,
            (_, None) => text.line(COMING),
        }
        if let Some(story) =
            self.editor().story_so_far(file, offset).filter(|_| adviser.game.plot.is_some())
        {
            match studies.ask(fingerprint, &story).as_deref() {
                Some(Answer::Intervention(advice)) => text.line(advice),
                None if answer.is_some() => text.line(COMING),
                _ => {}
            }
        }
        if let Subject::PlotPoint(point) = subject {
            let archive = Archive::open(self.workspace.playtests_path(world));
            if let Some((mean, ratings)) =
                archive.rating_of(&adviser.game.task.world.drama.points[point].name)
            {
                text.line(format!(
                    "Playtesters rate it **{mean:.1}** out of 5, in {}.",
                    count(ratings, "playtest")
                ));
            }
        }
        let has_rival = self
            .editor()
            .layout
            .worlds_of(file)
            .any(|it| it.problem == world.problem && it != world);
        if let Some(story) = self.workspace.story_name(world).filter(|_| has_rival) {
            text.line(format!("*In the story `{story}`.*"));
        }
        caveats(&adviser.game)
            .filter(|_| !matches!(subject, Subject::Role(_)))
            .for_each(|caveat| text.line(format!("*{caveat}*")));
        Some((range, text.finish()?))
    }

    /// The value after each step of a plan.
    pub(super) fn value_hints(&self, file: FileId, within: TextRange) -> Option<Vec<Hint>> {
        let world = self.editor().layout.worlds_of(file).next()?;
        let (fingerprint, trained) = (self.workspace.fingerprint(world)?, self.trained(world));
        let mut studies = self.studies.borrow_mut();
        let adviser = studies.of_game(fingerprint)?.adviser.clone();
        let positions = self
            .editor()
            .positions(file)
            .into_iter()
            .filter(|(range, _)| within.contains_inclusive(range.end()));
        let hint = |(range, subject): (TextRange, Subject)| {
            let Subject::Position(state, side) = &subject else { return None };
            let position = adviser.game.position(state.clone());
            let value = match adviser.source() {
                Source::Exact => adviser.value(&position, *side),
                Source::Sampled => match &*studies.ask(fingerprint, &subject)? {
                    Answer::Position(appraisal) => appraisal.value,
                    _ => return None,
                },
            };
            let tooltip =
                "The expected reward from here, times 100, against a random player.".to_owned();
            let mut label = figure(value, adviser.source());
            if let Some(Opinion { figure, reply }) =
                trained.as_ref().and_then(|it| it.opinion(&adviser.game, &position, *side))
            {
                label += &format!(", {figure}");
                label.extend(
                    (*side == Side::Manager)
                        .then(|| format!(", reply: {}", reply.as_deref().unwrap_or("pass"))),
                );
            }
            Some(Hint { offset: range.end(), label, tooltip })
        };
        // The last one asked is the first answered.
        Some(positions.rev().filter_map(hint).collect_vec().into_iter().rev().collect())
    }

    /// The end of a world's lens.
    pub(super) fn value_remark(&self, world: WorldFiles) -> Option<String> {
        let (fingerprint, studies) = (self.workspace.fingerprint(world)?, self.studies.borrow());
        let study = studies.of_game(fingerprint)?;
        let change = studies
            .previous_value(world, fingerprint)
            .map(|before| format!(", {:+.1} by the last edit", 100.0 * (study.value - before)));
        Some(format!(
            "; value {}{}",
            figure(study.value, study.adviser.source()),
            change.unwrap_or_default()
        ))
    }
}

fn describe_position(
    adviser: &Adviser,
    appraisal: &Appraisal,
    learned: Option<Opinion>,
    to_move: Side,
    text: &mut Markdown,
) {
    let (game, source) = (&adviser.game, adviser.source());
    if let Some(end) = appraisal.end {
        return text.line(format!(
            "**Value {}**: {}.",
            figure(appraisal.value, Source::Exact),
            end_name(game, end)
        ));
    }
    let safety = match appraisal.is_safe {
        Some(true) => "**Safe**: the manager can keep the story winnable.",
        Some(false) => "**Not safe**: the manager cannot be sure to keep the story winnable.",
        None => "The world is too large to say here whether this is safe.",
    };
    let learned_value = learned.as_ref().map(|it| format!(" and **{}**", it.figure));
    text.line(format!(
        "**Value {}**{}, with the {} to move. {safety}",
        figure(appraisal.value, source),
        learned_value.unwrap_or_default(),
        to_move.name()
    ));
    let reply = appraisal.reply.as_ref().map_or("to pass".to_owned(), |reply| format!("`{reply}`"));
    text.line(format!("The manager's best reply here ({}): {reply}.", source_name(source)));
    if let Some(Opinion { reply, .. }) = learned {
        text.line(format!(
            "The learned manager prefers {}.",
            reply.map_or("to pass".to_owned(), |reply| format!("`{reply}`"))
        ));
    }
    if let Some(plan) = &appraisal.plan {
        text.line("Mediation plan:");
        text.listing("plan", plan);
    }
    let options = appraisal.options.iter().map(|option| {
        let attempt = option.attempt.as_ref().map_or("pass".to_owned(), |it| format!("`{it}`"));
        let class = option.class.map(|class| format!("{}, ", class.name())).unwrap_or_default();
        let sequel = match (option.end, &option.replanned) {
            (Some(end), _) => format!(": {}", end_name(game, end)),
            (None, Some(plan)) => format!(", then {}", story(plan)),
            (None, None) => String::new(),
        };
        format!("- {attempt}: {class}{}{sequel}", figure(option.value, source))
    });
    let more =
        (appraisal.hidden_options > 0).then(|| format!("- and {} more", appraisal.hidden_options));
    text.line(format!("The player's moves:\n{}", options.chain(more).join("\n")));
}

fn story(plan: &[Move]) -> String {
    let more = plan
        .len()
        .checked_sub(MAX_STEPS)
        .filter(|&more| more > 0)
        .map(|more| format!(" and {more} more"));
    format!("`{}`{}", plan.iter().take(MAX_STEPS).join(" "), more.unwrap_or_default())
}

fn describe_usage(usages: &Usages, source: Source, schema: SchemaId, text: &mut Markdown) {
    let line = |(manager, usage): (&str, &Usage)| {
        let change = (usage.uses > 0.0).then(|| {
            format!(
                " Compared with passing, a use changes the value by {:+.1} on average.",
                100.0 * usage.change / usage.uses
            )
        });
        let [wins, losses] = [usage.wins, usage.losses].map(|share| 100.0 * share);
        format!(
            "- With {manager}, it ends {wins:.1}% of games in a win and {losses:.1}% in a loss.{}",
            change.unwrap_or_default()
        )
    };
    let managed = usages.managed.iter().map(|usage| ("the best safe manager", &usage[schema]));
    let lines =
        [("no manager", &usages.unmanaged[schema])].into_iter().chain(managed).map(line).join("\n");
    text.line(format!("Against a random player ({}):\n{lines}", source_name(source)));
}
