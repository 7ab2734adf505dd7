//! The results of `aem eval`, as tables and JSON. Values are shown times 100.

use std::io::{self, Write};

use aem_diagnostics::wording::{count, grouped};
use aem_managers::audit::Audit;
use aem_managers::breadth::Level;
use aem_managers::cast::Reviews;
use aem_managers::drama::Survey;
use aem_managers::players::Aim;
use aem_managers::statistics::{Estimate, Summary};
use aem_managers::{End, Game};
use itertools::{Itertools, chain};
use serde_json::{Value, json};

/// Larger counts have lost their last digits.
const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub(crate) struct Evaluation<'g> {
    pub(crate) name: String,
    pub(crate) game: &'g Game,
    pub(crate) aim: Aim,
    pub(crate) rows: Vec<Row>,
    /// Where the story has plot points.
    pub(crate) unmanaged: Option<Survey>,
}

pub(crate) struct Row {
    pub(crate) name: &'static str,
    pub(crate) summary: Summary,
    pub(crate) expected_value: Option<f64>,
    pub(crate) audit: Option<Audit>,
    pub(crate) survey: Option<Survey>,
    pub(crate) reviews: Option<Reviews>,
    pub(crate) levels: Vec<Level>,
}

/// What a reader must know before trusting a game's numbers.
pub(crate) fn caveats(game: &Game) -> impl Iterator<Item = &'static str> {
    let no_player = "No player is named, so every move is assumed to be the player's.";
    let unknown_losses = "Not every dead-end is known: a game that enters an unknown one counts as a draw, so values may be too high.";
    [
        (!game.task.world.cast.has_player()).then_some(no_player),
        (!game.knows_every_loss()).then_some(unknown_losses),
    ]
    .into_iter()
    .flatten()
}

impl Evaluation<'_> {
    pub(super) fn title(&self) -> String {
        let games = count(self.rows[0].summary.rewards.len(), "game");
        format!("{}: {games} each against the {} player", self.name, self.aim.name())
    }

    fn end_name(&self, end: End) -> &str {
        match end {
            End::Goal => "goal",
            End::Ending(index) => &self.game.task.world.endings[index].name,
            End::DeadEnd => "dead-end",
            End::Draw => "unfinished",
        }
    }

    fn comparisons(&self) -> impl Iterator<Item = (&'static str, &'static str, f64, f64)> {
        self.rows.iter().tuple_combinations().filter_map(|(left, right)| {
            left.summary.compare(&right.summary).map(|(u, p)| (left.name, right.name, u, p))
        })
    }

    pub(crate) fn text(&self, out: &mut Vec<u8>) -> io::Result<()> {
        writeln!(out, "{}, with 95% confidence intervals\n", self.title())?;
        let cell = |Estimate { mean, interval: [low, high] }, scale: f64| {
            format!("{:.1} ({:.1} to {:.1})", mean * scale, low * scale, high * scale)
        };
        let can_lose = self.game.task.world.endings.iter().any(|it| !it.reward.wins());
        let rows = self.rows.iter().map(|Row { name, summary, expected_value, .. }| {
            let expected =
                expected_value.map_or("-".to_owned(), |value| format!("{:.1}", 100.0 * value));
            let lost = can_lose.then_some(summary.lost);
            let rates = chain!([summary.wins, summary.dead_ends], lost, [summary.value])
                .map(|it| cell(it, 100.0));
            [name.to_string(), cell(summary.rounds, 1.0)]
                .into_iter()
                .chain(rates)
                .chain([expected])
                .collect()
        });
        let lost = can_lose.then_some("losing ending %");
        let titles = chain!(
            ["manager", "rounds", "goal %", "dead-end %"],
            lost,
            ["value, sampled", "exact"]
        );
        table(out, titles.map(String::from).collect(), rows)?;

        if let Some(unmanaged) = &self.unmanaged {
            writeln!(
                out,
                "\nThe stories, with percentiles among {} unmanaged ones\n",
                grouped(unmanaged.qualities.len())
            )?;
            let rows = self.rows.iter().filter_map(|row| {
                let survey = row.survey.as_ref()?;
                let [quality, percentile] =
                    [survey.quality(), survey.percentile(unmanaged)].map(|it| cell(it, 100.0));
                Some(vec![
                    row.name.to_owned(),
                    quality,
                    percentile,
                    format!("{:.1}", survey.length),
                    format!("{:.1}", survey.interventions),
                    survey.distinct.to_string(),
                ])
            });
            table(
                out,
                [
                    "manager",
                    "quality",
                    "percentile",
                    "plot points",
                    "interventions",
                    "different stories",
                ]
                .map(String::from)
                .into(),
                rows,
            )?;
        }
        for Reviews { endings, distinct, replans, .. } in
            self.rows.iter().flat_map(|row| &row.reviews)
        {
            writeln!(
                out,
                "\nThe cast told {} different stories, and replanned {replans:.2} times in each\n",
                grouped(distinct)
            )?;
            let rows = endings.iter().map(|&(end, share)| {
                vec![self.end_name(end).to_owned(), format!("{:.1}", 100.0 * share)]
            });
            table(out, ["ending", "%"].map(String::from).into(), rows)?;
        }
        for audit in self.rows.iter().filter_map(|row| row.audit) {
            writeln!(
                out,
                "\nWhere `learned` plays, its values are {:.1} from the exact ones on average.",
                100.0 * audit.value_error
            )?;
        }
        if self.rows.len() > 1 {
            writeln!(out, "\nMann-Whitney U tests of the rewards\n")?;
            let p_value = |p: f64| if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") };
            let rows = self.comparisons().map(|(left, right, u, p)| {
                vec![format!("{left} against {right}"), u.to_string(), p_value(p)]
            });
            table(out, ["managers", "U", "p"].map(String::from).into(), rows)?;
        }
        if let depth @ 1.. = self.rows[0].levels.len() {
            writeln!(out, "\nDead-ends by each depth, over every choice of the player's\n")?;
            let rows = self.rows.iter().map(|row| {
                let counts = row.levels.iter().map(|level| match level.dead_ends {
                    exact @ ..EXACT_BELOW => grouped(format!("{exact:.0}")),
                    rounded => format!("{rounded:.3e}"),
                });
                let share = format!(
                    "{:.2}",
                    100.0 * row.levels[depth - 1].dead_ends / row.levels[depth - 1].branches
                );
                [row.name.to_owned()].into_iter().chain(counts).chain([share]).collect()
            });
            let titles =
                ["manager".to_owned()].into_iter().chain((1..=depth).map(|it| it.to_string()));
            table(out, titles.chain(["% of branches".to_owned()]).collect(), rows)?;
        }
        caveats(self.game).try_for_each(|caveat| writeln!(out, "\n{caveat}"))
    }

    pub(crate) fn json(&self) -> Value {
        let manager =
            |Row { name, summary, expected_value, audit, survey, reviews, levels }: &Row| {
                let (quality, percentile) = survey
                    .as_ref()
                    .zip(self.unmanaged.as_ref())
                    .map(|(own, unmanaged)| (own.quality(), own.percentile(unmanaged)))
                    .unzip();
                let ending =
                    |&(end, rate): &(End, f64)| json!({ "name": self.end_name(end), "rate": rate });
                let level = |(depth, it): (u32, &Level)| json!({ "depth": depth, "branches": it.branches, "dead_ends": it.dead_ends });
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
                    "plot_points": survey.as_ref().map(|it| it.length),
                    "interventions": survey.as_ref().map(|it| it.interventions),
                    "distinct_stories": reviews.as_ref().map(|it| it.distinct).or(survey.as_ref().map(|it| it.distinct)),
                    "replans": reviews.as_ref().map(|it| it.replans),
                    "endings": reviews.as_ref().map(|it| it.endings.iter().map(ending).collect::<Value>()),
                    "breadth": (1..).zip(levels).map(level).collect::<Value>(),
                })
            };
        let comparison = |(left, right, u, p)| json!({ "managers": [left, right], "u": u, "p": p });
        json!({
            "player": self.aim.name(),
            "managers": self.rows.iter().map(manager).collect::<Value>(),
            "comparisons": self.comparisons().map(comparison).collect::<Value>(),
            "notes": caveats(self.game).collect::<Value>(),
        })
    }
}

fn table(
    out: &mut Vec<u8>,
    titles: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let rows = [titles].into_iter().chain(rows).collect_vec();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    for row in &rows {
        let others =
            (1..row.len()).map(|column| format!("{:>1$}", row[column], width(column))).join("   ");
        writeln!(out, "{:2$}   {}", row[0], others, width(0))?;
    }
    Ok(())
}
