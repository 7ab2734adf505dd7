//! Values, plans and what-if answers, as hovers, hints and lenses word them. Values are shown times 100.

use aem_diagnostics::wording::{count, grouped};
use aem_engine::Move;
use aem_evaluate::{
    Appraisal, BestIntervention, Falls, Opinion, Outlook, PlayerOption, PlotFrequencies,
    RoleStatistics, Source, Study, Usage, Usages, Value, WithoutFact,
};
use aem_game::{End, Game, PlayerKind};
use aem_ide::editor::Markdown;
use aem_managers::model::Unusable;
use aem_managers::registry::{FOR_MODEL, FOR_SAFETY};
use aem_semantics::network::Network;
use aem_semantics::{Atom, SchemaId, Side, Symbol, SymbolKind};
use itertools::Itertools;

pub(crate) const COMING: &str = "*Values are being worked out: hover again in a moment.*";
/// A replanned story shows only its first steps.
const MAX_STEPS: usize = 4;

fn source_name(source: Source) -> &'static str {
    match source {
        Source::Computed => "exact",
        Source::Sampled => "sampled",
    }
}

/// With where it is from. A sample has no decimals.
fn figure(Value { expected_reward, source }: Value) -> String {
    let decimals = usize::from(source == Source::Computed);
    format!("{:.decimals$} ({})", 100.0 * expected_reward, source_name(source))
}

fn models_figure(opinion: &Opinion) -> String {
    let value = 100.0 * opinion.value;
    match opinion.player {
        PlayerKind::Random => format!("{value:.1} ({FOR_MODEL})"),
        player => format!("{value:.1} ({FOR_MODEL}, against the {} player)", player.name()),
    }
}

fn end_name(game: &Game, end: End) -> String {
    match end {
        End::Goal => "the goal".to_owned(),
        End::Ending(index) => format!("the ending `{}`", game.task.world.endings[index].name),
        End::DeadEnd | End::Draw => "a dead-end".to_owned(),
    }
}

fn reply_name(reply: Option<&Move>) -> String {
    reply.map_or("to pass".to_owned(), |reply| format!("`{reply}`"))
}

pub(crate) fn value_tooltip(player: PlayerKind) -> String {
    format!("The expected reward from here, times 100, against a {} player.", player.name())
}

pub(crate) fn value_hint(value: Value, opinion: Option<&Opinion>, to_move: Side) -> String {
    let mut label = figure(value);
    if let Some(opinion) = opinion {
        label += &format!(", {}", models_figure(opinion));
        if to_move == Side::Manager {
            let reply = opinion.reply.as_ref().map_or("pass".to_owned(), Move::to_string);
            label += &format!(", reply: {reply}");
        }
    }
    label
}

pub(crate) fn value_remark(value: Value, before: Option<f64>) -> String {
    let mut remark = format!("; value {}", figure(value));
    if let Some(before) = before {
        remark += &format!(", {:+.1} by the last edit", 100.0 * (value.expected_reward - before));
    }
    remark
}

/// Its plan is to follow. How a game has ended is said with its value.
pub(crate) fn outlook(outlook: &Outlook, text: &mut Markdown) {
    match outlook {
        Outlook::Over(_) => {}
        Outlook::Winnable { plan, is_shortest } => {
            let bound = if *is_shortest { "" } else { "at most " };
            let moves = count(plan.len(), "move");
            text.line(format!("**It can still be won**, in {bound}{moves}. Mediation plan:"));
        }
        Outlook::WinnableSomehow => {
            text.line("**It can still be won**, though no plan from here was found.");
        }
        Outlook::Unknown => text.line(
            "It is **not known** whether it can still be won: no plan from here was found, and no known dead-end holds.",
        ),
    }
}

pub(crate) fn position(
    study: &Study,
    appraisal: &Appraisal,
    opinion: Option<&Opinion>,
    to_move: Side,
    text: &mut Markdown,
) {
    let expected_reward = appraisal.value;
    if let Some(end) = appraisal.end {
        let value = figure(Value { expected_reward, source: Source::Computed });
        return text.line(format!("**Value {value}**: {}.", end_name(study.game(), end)));
    }
    let source = study.valuer.source();
    let mut values = format!("**Value {}**", figure(Value { expected_reward, source }));
    if let Some(opinion) = opinion {
        values += &format!(" and **{}**", models_figure(opinion));
    }
    let safety = match appraisal.is_safe {
        Some(true) => "**Safe**: the manager can keep the story winnable.",
        Some(false) => "**Not safe**: the manager cannot be sure to keep the story winnable.",
        None => "The world is too large to say here whether this is safe.",
    };
    text.line(format!("{values}, with the {} to move. {safety}", to_move.name()));
    let reply = reply_name(appraisal.reply.as_ref());
    if let Some(games) = study.valuer.games_played() {
        text.line(format!(
            "A random player never wins here, so that is from {games} games against a curious one, with the manager `{FOR_SAFETY}`. Its reply here: {reply}."
        ));
    } else {
        text.line(format!("The manager's best reply here ({}): {reply}.", source_name(source)));
    }
    if let Some(opinion) = opinion {
        text.line(format!(
            "The {FOR_MODEL} manager prefers {}.",
            reply_name(opinion.reply.as_ref())
        ));
    }
    let mut options = appraisal.options.iter().map(|it| player_option(study, it)).collect_vec();
    if appraisal.hidden_options > 0 {
        options.push(format!("- and {} more", appraisal.hidden_options));
    }
    text.line(format!("The player's moves:\n{}", options.join("\n")));
}

fn player_option(study: &Study, option: &PlayerOption) -> String {
    let mut line = match &option.attempt {
        Some(attempt) => format!("- `{attempt}`: "),
        None => "- pass: ".to_owned(),
    };
    let source = study.valuer.source();
    let value = option.value.map(|expected_reward| figure(Value { expected_reward, source }));
    line += &option.class.map(|class| class.name().to_owned()).into_iter().chain(value).join(", ");
    if let Some(end) = option.end {
        line += &format!(": {}", end_name(study.game(), end));
    } else if let Some(plan) = &option.replanned {
        line += &format!(", then `{}`", plan.iter().take(MAX_STEPS).join(" "));
        if plan.len() > MAX_STEPS {
            line += &format!(" and {} more", plan.len() - MAX_STEPS);
        }
    }
    line
}

pub(crate) fn unusable_model(why: &Unusable, text: &mut Markdown) {
    match why {
        Unusable::Missing => {}
        Unusable::Stale(why) => {
            text.line(format!("*The trained model is stale, and is not used: {why}.*"))
        }
        Unusable::Unreadable(why) => {
            text.line(format!("*The trained model cannot be read: {why}.*"))
        }
    }
}

pub(crate) fn usage(study: &Study, usages: &Usages, schema: SchemaId, text: &mut Markdown) {
    if let Some(all) = &usages.falls {
        falls(study.game(), all, schema, text);
    }
    let mut lines = usage_line("no manager", usages.unmanaged[schema]);
    if let Some(managed) = &usages.managed {
        lines += &format!("\n{}", usage_line("the best safe manager", managed[schema]));
    }
    let (player, source) = (study.valuer.player.name(), source_name(study.valuer.source()));
    text.line(format!("Against a {player} player ({source}):\n{lines}"));
}

/// A line for each finding that an action has a part in.
fn falls(game: &Game, falls: &Falls, schema: SchemaId, text: &mut Markdown) {
    let Falls { unmanaged, managed, manager, games } = falls;
    for (index, pitfall) in game.lore.pitfalls.iter().enumerate() {
        if pitfall.entrances.iter().any(|entrance| entrance.schema == schema) {
            let fatal = &pitfall.fatal;
            let [without, with] = [unmanaged, managed].map(|rates| 100.0 * rates[index].mean);
            let games = grouped(games);
            text.line(format!(
                "A curious player falls into the dead-end of `{fatal}` in **{without:.1}%** of games with no manager, and **{with:.1}%** with `{manager}` (sampled from {games} each)."
            ));
        }
    }
}

fn usage_line(manager: &str, usage: Usage) -> String {
    let [wins, losses] = [usage.wins, usage.losses].map(|share| 100.0 * share);
    let mut line = format!(
        "- With {manager}, it ends {wins:.1}% of games in a win and {losses:.1}% in a loss."
    );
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
