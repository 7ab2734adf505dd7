//! What hovers say of the plot. The scholar works it out, by sampling.

use aem_engine::{ActionId, Cancel};
use aem_ide::editor::Markdown;
use aem_managers::arena::Table;
use aem_managers::drama::{Director, Effort, Purpose, Stage, Survey};
use aem_managers::managers::{Kind, Options};
use aem_managers::players::Aim;
use aem_managers::{Game, seeded};

use super::stories;

const UNMANAGED_STORIES: usize = 2000;
const MANAGED_STORIES: usize = 40;
const QUICK: Effort = Effort { samples: 200, ..Effort::USUAL };

/// With no manager, and with `drama`.
pub(super) fn surveys(game: &Game, cancel: &Cancel) -> Option<[Survey; 2]> {
    let survey = |kind: Kind, count: usize| {
        let manager = kind.prepare(game, Options { effort: QUICK, ..Options::default() })?;
        let records = stories::sample(game, &manager, Aim::Plot, count, cancel)?;
        Some(Survey::new(game, game.plot.as_ref()?, &records))
    };
    Some([survey(Kind::Idle, UNMANAGED_STORIES)?, survey(Kind::Drama, MANAGED_STORIES)?])
}

pub(super) fn describe_point(
    point: usize,
    [unmanaged, managed]: &[Survey; 2],
    text: &mut Markdown,
) {
    let [without, with] = [unmanaged, managed].map(|survey| 100.0 * survey.frequencies[point]);
    text.line(format!(
        "It happens in **{without:.0}%** of stories with no manager, and **{with:.0}%** with `drama` (sampled from {UNMANAGED_STORIES} and {MANAGED_STORIES})."
    ));
}

/// What `drama` would do after these moves, in a sentence of Markdown.
pub(super) fn best_intervention(game: &Game, moves: &[ActionId]) -> Option<String> {
    let (stage, mut table) = (Stage::new(game)?, Table::new(game, game.start()));
    let levers = &stage.plot.levers;
    moves.iter().for_each(|&action| table.take(game, action));
    table.end(game).is_none().then_some(())?;
    let mut telling = *table.telling?;
    telling.state = table.position.state;
    let options =
        Director::new(stage, Purpose::Best, Effort::USUAL).appraise(&telling, &mut seeded((0, 0)));
    let (&(_, unmanaged), &(best, quality)) =
        (options.first()?, options.iter().rev().max_by(|left, right| left.1.total_cmp(&right.1))?);
    let Some(lever) = best.map(|it| &levers[it]) else {
        return Some("The best intervention here is **none** (sampled).".to_owned());
    };
    let [quality, unmanaged] = [quality, unmanaged].map(|it| 100.0 * it);
    let mut text = Markdown::default();
    text.line(format!("The best intervention here is `{}`: a quality of **{quality:.1}**, against {unmanaged:.1} with none (sampled).", lever.name));
    lever.text.iter().for_each(|it| text.quote(it));
    text.finish()
}
