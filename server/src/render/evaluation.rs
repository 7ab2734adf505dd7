//! The results of `aem eval`, as tables and JSON. Values are shown times 100.

use std::io::{self, Write};

use aem_diagnostics::wording::{count, grouped};
use aem_evaluate::{
    Comparison, Estimate, Evaluation, ManagerResult, PlotStatistics, RoleStatistics,
};
use aem_game::{End, Game, Pitfall};
use itertools::Itertools;
use serde_json::{Value, json};

/// Larger counts have lost their last digits.
const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub(super) fn title(world: &str, evaluation: &Evaluation) -> String {
    let games = count(evaluation.results[0].summary.rewards.len(), "game");
    format!("{world}: {games} each against the {} player", evaluation.player.name())
}

fn end_name(game: &Game, end: End) -> &str {
    match end {
        End::Goal => "goal",
        End::Ending(index) => &game.task.world.endings[index].name,
        End::DeadEnd => "dead-end",
        End::Draw => "unfinished",
    }
}

pub(crate) fn text(out: &mut Vec<u8>, world: &str, evaluation: &Evaluation) -> io::Result<()> {
    let Evaluation { game, results, unmanaged, .. } = evaluation;
    let horizon = count(game.scoring.horizon, "round");
    let title = title(world, evaluation);
    writeln!(out, "{title}, of at most {horizon}, with 95% confidence intervals\n")?;
    outcomes(game, results).write(out)?;
    if !game.lore.pitfalls.is_empty() {
        writeln!(
            out,
            "\nThe % of games that end in each finding of `aem check`, the worst first\n"
        )?;
        falls(game, results).write(out)?;
    }
    if let Some(unmanaged) = unmanaged {
        let among = grouped(unmanaged.qualities.len());
        writeln!(out, "\nThe stories, with percentiles among {among} unmanaged ones\n")?;
        qualities(results, unmanaged).write(out)?;
    }
    for roles in results.iter().filter_map(|result| result.roles.as_ref()) {
        let stories = grouped(roles.distinct);
        let replans = roles.replans;
        writeln!(
            out,
            "\nThe cast told {stories} different stories, and replanned {replans:.2} times in each\n"
        )?;
        endings(game, roles).write(out)?;
    }
    for ManagerResult { name, audit, .. } in results {
        if let Some(audit) = audit {
            let error = 100.0 * audit.value_error;
            writeln!(
                out,
                "\nWhere `{name}` plays, its values are {error:.1} from the exact ones on average."
            )?;
        }
    }
    if results.len() > 1 {
        writeln!(out, "\nMann-Whitney U tests of the rewards\n")?;
        comparisons(evaluation).write(out)?;
    }
    if !results[0].levels.is_empty() {
        writeln!(out, "\nDead-ends by each depth, over every choice of the player's\n")?;
        dead_ends_by_depth(results).write(out)?;
    }
    for note in &evaluation.notes {
        writeln!(out, "\n{note}")?;
    }
    Ok(())
}

fn scaled(Estimate { mean, interval: [low, high] }: Estimate, scale: f64) -> String {
    format!("{:.1} ({:.1} to {:.1})", mean * scale, low * scale, high * scale)
}

fn outcomes(game: &Game, results: &[ManagerResult]) -> Table {
    let mut table = Table::new(&[
        "manager",
        "rounds",
        "goal %",
        "dead-end %",
        "losing ending %",
        "value, sampled",
        "exact",
    ]);
    for ManagerResult { name, summary, expected_value, .. } in results {
        let mut row = vec![name.to_string(), scaled(summary.rounds, 1.0)];
        for estimate in [summary.wins, summary.dead_ends, summary.lost, summary.value] {
            row.push(scaled(estimate, 100.0));
        }
        row.push(expected_value.map_or("-".to_owned(), |value| format!("{:.1}", 100.0 * value)));
        table.rows.push(row);
    }
    if game.task.world.endings.iter().all(|ending| ending.reward.wins()) {
        table.remove_column("losing ending %");
    }
    table
}

fn falls(game: &Game, results: &[ManagerResult]) -> Table {
    let mut table = Table::new(&["fatal move"]);
    table.rows[0].extend(results.iter().map(|result| result.name.to_owned()));
    let rates = |pitfall: usize| results.iter().map(move |result| result.summary.falls[pitfall]);
    let total = |pitfall: &usize| rates(*pitfall).map(|it| it.mean).sum::<f64>();
    let pitfalls = &game.lore.pitfalls;
    for pitfall in (0..pitfalls.len()).sorted_by(|left, right| total(right).total_cmp(&total(left)))
    {
        let mut row = vec![pitfalls[pitfall].fatal.to_string()];
        row.extend(rates(pitfall).map(|rate| scaled(rate, 100.0)));
        table.rows.push(row);
    }
    table
}

fn qualities(results: &[ManagerResult], unmanaged: &PlotStatistics) -> Table {
    let mut table = Table::new(&[
        "manager",
        "quality",
        "percentile",
        "plot points",
        "interventions",
        "different stories",
    ]);
    for result in results {
        let Some(plot) = &result.plot else { continue };
        table.rows.push(vec![
            result.name.to_owned(),
            scaled(plot.quality(), 100.0),
            scaled(plot.percentile(unmanaged), 100.0),
            format!("{:.1}", plot.mean_length),
            format!("{:.1}", plot.mean_interventions),
            plot.distinct.to_string(),
        ]);
    }
    table
}

fn endings(game: &Game, roles: &RoleStatistics) -> Table {
    let mut table = Table::new(&["ending", "%"]);
    for &(end, share) in &roles.endings {
        table.rows.push(vec![end_name(game, end).to_owned(), format!("{:.1}", 100.0 * share)]);
    }
    table
}

fn comparisons(evaluation: &Evaluation) -> Table {
    let mut table = Table::new(&["managers", "U", "p"]);
    for ([left, right], Comparison { u, p }) in evaluation.comparisons() {
        let p = if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") };
        table.rows.push(vec![format!("{left} against {right}"), u.to_string(), p]);
    }
    table
}

fn dead_ends_by_depth(results: &[ManagerResult]) -> Table {
    let mut table = Table::new(&["manager"]);
    table.rows[0].extend((1..=results[0].levels.len()).map(|depth| depth.to_string()));
    table.rows[0].push("% of branches".to_owned());
    for ManagerResult { name, levels, .. } in results {
        let mut row = vec![name.to_string()];
        for level in levels {
            row.push(match level.dead_ends {
                exact @ ..EXACT_BELOW => grouped(format!("{exact:.0}")),
                rounded => format!("{rounded:.3e}"),
            });
        }
        if let Some(last) = levels.last() {
            row.push(format!("{:.2}", 100.0 * last.dead_ends / last.branches));
        }
        table.rows.push(row);
    }
    table
}

/// The first row has the titles. The first column is set to the left, and the others to the right.
struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    fn new(titles: &[&str]) -> Self {
        Self { rows: vec![titles.iter().map(ToString::to_string).collect()] }
    }

    fn remove_column(&mut self, title: &str) {
        let Some(column) = self.rows[0].iter().position(|it| it == title) else { return };
        for row in &mut self.rows {
            row.remove(column);
        }
    }

    fn write(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let width =
            |column: usize| self.rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        for row in &self.rows {
            let mut others =
                (1..row.len()).map(|column| format!("{:>1$}", row[column], width(column)));
            writeln!(out, "{:2$}   {}", row[0], others.join("   "), width(0))?;
        }
        Ok(())
    }
}

pub(crate) fn json(evaluation: &Evaluation) -> Value {
    let comparison =
        |(managers, Comparison { u, p })| json!({ "managers": managers, "u": u, "p": p });
    json!({
        "player": evaluation.player.name(),
        "horizon": evaluation.game.scoring.horizon,
        "managers": evaluation.results.iter().map(|it| result_as_json(evaluation, it)).collect::<Value>(),
        "comparisons": evaluation.comparisons().map(comparison).collect::<Value>(),
        "notes": evaluation.notes,
    })
}

fn result_as_json(evaluation: &Evaluation, result: &ManagerResult) -> Value {
    let ManagerResult { name, summary, expected_value, audit, levels, .. } = result;
    let plot = result.plot.as_ref();
    let roles = result.roles.as_ref();
    let quality = plot.map(PlotStatistics::quality);
    let percentile = plot.zip(evaluation.unmanaged.as_ref()).map(|(own, all)| own.percentile(all));
    let ending = |&(end, rate): &(End, f64)| json!({ "name": end_name(&evaluation.game, end), "rate": rate });
    let fall = |(pitfall, rate): (&Pitfall, &Estimate)| json!({ "fatal_move": pitfall.fatal.to_string(), "rate": rate.mean, "rate_ci95": rate.interval });
    let mut breadth = Vec::new();
    for (depth, level) in (1..).zip(levels) {
        breadth.push(
            json!({ "depth": depth, "branches": level.branches, "dead_ends": level.dead_ends }),
        );
    }
    json!({
        "name": name,
        "games": summary.rewards.len(),
        "moves": summary.moves,
        "mean_rounds": summary.rounds.mean,
        "mean_rounds_ci95": summary.rounds.interval,
        "goal_rate": summary.wins.mean,
        "goal_rate_ci95": summary.wins.interval,
        "dead_end_rate": summary.dead_ends.mean,
        "dead_end_rate_ci95": summary.dead_ends.interval,
        "findings": evaluation.game.lore.pitfalls.iter().zip(&summary.falls).map(fall).collect::<Value>(),
        "losing_ending_rate": summary.lost.mean,
        "losing_ending_rate_ci95": summary.lost.interval,
        "value": 100.0 * summary.value.mean,
        "value_ci95": summary.value.interval.map(|it| 100.0 * it),
        "expected_value": expected_value.map(|it| 100.0 * it),
        "expected_dead_end_rate": audit.map(|it| it.dead_end_chance),
        "value_error": audit.map(|it| 100.0 * it.value_error),
        "quality": quality.map(|it| 100.0 * it.mean),
        "quality_ci95": quality.map(|it| it.interval.map(|it| 100.0 * it)),
        "quality_percentile": percentile.map(|it| 100.0 * it.mean),
        "quality_percentile_ci95": percentile.map(|it| it.interval.map(|it| 100.0 * it)),
        "plot_points": plot.map(|it| it.mean_length),
        "interventions": plot.map(|it| it.mean_interventions),
        "distinct_stories": roles.map(|it| it.distinct).or(plot.map(|it| it.distinct)),
        "replans": roles.map(|it| it.replans),
        "endings": roles.map(|it| it.endings.iter().map(ending).collect::<Value>()),
        "breadth": breadth,
    })
}
