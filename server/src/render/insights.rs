//! What hovers say of actions, facts, plot points and methods.

use aem_diagnostics::wording::{count, grouped};
use aem_evaluate::{
    BestIntervention, Falls, PlotFrequencies, RoleStatistics, Study, Usage, Usages, WithoutFact,
};
use aem_game::Game;
use aem_ide::editor::Markdown;
use aem_managers::model::Unusable;
use aem_semantics::network::Network;
use aem_semantics::{Atom, SchemaId, Symbol, SymbolKind};

use super::values::{figure, source_name};

pub(crate) const COMING: &str = "*Values are being worked out: hover again in a moment.*";

pub(crate) fn unusable_model(why: &Unusable, text: &mut Markdown) {
    match why {
        Unusable::Stale(why) => {
            text.line(format!("*The trained model is stale, and is not used: {why}.*"))
        }
        Unusable::Unreadable(why) => text.line(format!(
            "*The trained model cannot be read: {}.*",
            Markdown::escaped(&why.to_string())
        )),
    }
}

pub(crate) fn usage(
    study: &Study,
    usages: &Usages,
    schema: SchemaId,
    has_manager: bool,
    text: &mut Markdown,
) {
    if let Some(all) = &usages.falls {
        falls(study.game(), all, schema, has_manager, text);
    }
    let (player, source) = (study.valuer.player.name(), source_name(study.valuer.source()));
    let lead = format!("In the games of a {player} player ({source})");
    let unmanaged = usage_line(usages.unmanaged[schema]);
    if !has_manager {
        return text.line(format!("{lead}, {unmanaged}"));
    }
    let mut lines = format!("{lead}:\n- With no manager, {unmanaged}");
    if let Some(managed) = &usages.managed {
        lines += &format!("\n- With the best safe manager, {}", usage_line(managed[schema]));
    }
    text.line(lines);
}

/// A line for each finding that an action has a part in.
fn falls(game: &Game, falls: &Falls, schema: SchemaId, has_manager: bool, text: &mut Markdown) {
    let Falls { unmanaged, managed, manager, games } = falls;
    for (index, pitfall) in game.lore.pitfalls.iter().enumerate() {
        if pitfall.entrances.iter().any(|entrance| entrance.schema == schema) {
            let fatal = &pitfall.fatal;
            let [without, with] = [unmanaged, managed].map(|rates| 100.0 * rates[index].mean);
            let games = grouped(games);
            let rest = if has_manager {
                format!(
                    "with no manager, and **{with:.1}%** with `{manager}` (sampled from {games} each)"
                )
            } else {
                format!("(sampled from {games})")
            };
            text.line(format!(
                "A curious player falls into the dead-end of `{fatal}` in **{without:.1}%** of games {rest}."
            ));
        }
    }
}

fn usage_line(usage: Usage) -> String {
    let [wins, losses] = [usage.wins, usage.losses].map(|share| 100.0 * share);
    let mut line = format!("it ends {wins:.1}% of games in a win and {losses:.1}% in a loss.");
    if usage.uses > 0.0 {
        let change = 100.0 * usage.change / usage.uses;
        line +=
            &format!(" Compared with passing, a use changes the value by {change:+.1} on average.");
    }
    line
}

pub(crate) fn without_fact(fact: &Atom, without: &WithoutFact, text: &mut Markdown) {
    text.line(match without.value {
        Some(value) => format!(
            "Without `{fact}`: goal reachable, dead-ends **{}**, and the value would be **{}** in place of {}.",
            without.dead_ends.name(),
            figure(value),
            figure(without.with)
        ),
        None => format!("Without `{fact}`: goal **{}**.", without.goal.name()),
    });
}

pub(crate) fn plot_point(point: usize, frequencies: &PlotFrequencies, text: &mut Markdown) {
    let PlotFrequencies { unmanaged, managed, manager } = frequencies;
    let [without, with] = [unmanaged, managed].map(|it| 100.0 * it.frequencies[point]);
    let [count_without, count_with] = [unmanaged, managed].map(|it| it.qualities.len());
    text.line(format!(
        "It happens in **{without:.0}%** of stories with no manager, and **{with:.0}%** with `{manager}` (sampled from {count_without} and {count_with})."
    ));
}

pub(crate) fn rating(mean: f64, playtests: usize, text: &mut Markdown) {
    let playtests = count(playtests, "playtest");
    text.line(format!("Playtesters rate it **{mean:.1}** out of 5, in {playtests}."));
}

pub(crate) fn best_intervention(best: Option<&BestIntervention>, text: &mut Markdown) {
    let Some(BestIntervention { intervention, quality, otherwise }) = best else {
        return text.line("The best intervention here is **none** (sampled).");
    };
    let name = &intervention.name;
    let [quality, otherwise] = [quality, otherwise].map(|it| 100.0 * it);
    text.line(format!(
        "The best intervention here is `{name}`: a quality of **{quality:.1}**, against {otherwise:.1} with none (sampled)."
    ));
    if let Some(said) = &intervention.text {
        text.quote(said);
    }
}

/// A task gets a line for each of its methods.
pub(crate) fn methods(
    network: &Network,
    symbol: &Symbol,
    statistics: &RoleStatistics,
    text: &mut Markdown,
) {
    let task_of =
        |method: usize| network.methods[method].task.as_ref().map(|it| it.predicate.name());
    let uses_of = |method: usize| statistics.methods.get(&method).copied().unwrap_or_default();
    let stories = statistics.story_count;
    let mut lines = format!("In {stories} stories that the cast plays by itself (sampled):");
    for (index, method) in network.methods.iter().enumerate() {
        let name = &method.name;
        let known_as = if symbol.kind == SymbolKind::Task { task_of(index) } else { Some(name) };
        if known_as != Some(&symbol.name) {
            continue;
        }
        let uses = uses_of(index);
        if uses.chosen == 0 {
            lines += &format!("\n- `{name}` is never chosen.");
            continue;
        }
        let rivals = (0..network.methods.len()).filter(|&it| task_of(it) == task_of(index));
        let choices: usize = rivals.map(|it| uses_of(it).chosen).sum();
        let share = (100 * uses.chosen) as f64 / choices as f64;
        let each = uses.chosen as f64 / stories as f64;
        let failures = (100 * uses.failed) as f64 / uses.chosen as f64;
        lines += &format!(
            "\n- `{name}` is **{share:.0}%** of the choices for its task ({each:.2} a story), and fails **{failures:.0}%** of the time."
        );
    }
    text.line(lines);
}
