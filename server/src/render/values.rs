//! Values as figures, and what a reader needs to make sense of them. They are shown times 100.

use aem_evaluate::{Opinion, Source, Study, Value};
use aem_game::PlayerKind;
use aem_managers::registry::FOR_MODEL;

pub(crate) fn source_name(source: Source) -> &'static str {
    match source {
        Source::Computed => "exact",
        Source::Sampled => "sampled",
    }
}

/// With where it is from. A sample has no decimals.
pub(crate) fn figure(Value { expected_reward, source }: Value) -> String {
    let decimals = usize::from(source == Source::Computed);
    format!("{:.decimals$} ({})", 100.0 * expected_reward, source_name(source))
}

pub(crate) fn models_figure(opinion: &Opinion) -> String {
    let value = 100.0 * opinion.value;
    match opinion.player {
        PlayerKind::Random => format!("{value:.1} ({FOR_MODEL})"),
        player => format!("{value:.1} ({FOR_MODEL}, against the {} player)", player.name()),
    }
}

/// What a value is, as the end of a sentence.
pub(crate) fn meaning(study: &Study) -> String {
    let player = match study.valuer.player {
        PlayerKind::Random => "a player who moves at random".to_owned(),
        player => format!("a {} player", player.name()),
    };
    let game = study.game();
    let scoring = &game.scoring;
    let [goal, draw, dead_end] =
        [scoring.goal, scoring.draw, scoring.dead_end].map(|it| 100.0 * it);
    let endings =
        if game.task.world.endings.is_empty() { "" } else { ", an ending 100 times its reward" };
    format!(
        "the average score of {player}, where the goal scores {goal:.0}{endings}, a dead-end {dead_end:.0}, and an unfinished game {draw:.0}"
    )
}

/// A link, for a client that has the command `aem.explain`.
pub(crate) fn further_reading(can_link: bool) -> &'static str {
    if can_link {
        "[What these numbers and terms mean](command:aem.explain?%22values%22)"
    } else {
        "`aem explain values` says what these numbers and terms mean."
    }
}

/// The end of a world's lens.
pub(crate) fn remark(value: Value, before: Option<f64>) -> String {
    let mut remark = format!("; value {}", figure(value));
    if let Some(before) = before {
        remark += &format!(", {:+.1} by the last edit", 100.0 * (value.expected_reward - before));
    }
    remark
}
