//! The report: one page that holds its script, its style and its data, and can load nothing.
//!
//! All that an author wrote is in the data, from which the script makes only text nodes.

use std::collections::BTreeMap;

use aem_diagnostics::{Diagnostic, FileId, Level};
use aem_engine::Task;
use aem_engine::chart::Chart;
use aem_engine::report::Fate;
use aem_ide::{Checked, TestResult};
use aem_play::Storyteller;
use aem_repair::Repair;
use anyhow::Context;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Location, View, picture, puzzles, text};

const PAGE: &str = include_str!("../../assets/report.html");
const STYLES: [&str; 2] =
    [include_str!("../../assets/common.css"), include_str!("../../assets/report.css")];
/// Each uses only those before it.
const MODULES: [&str; 4] = [
    include_str!("../../assets/dom.js"),
    include_str!("../../assets/map.js"),
    include_str!("../../assets/viewport.js"),
    include_str!("../../assets/report.js"),
];

pub(crate) struct Remedy {
    pub(crate) repair: Repair,
    /// The files with it made.
    pub(crate) texts: BTreeMap<FileId, String>,
}

pub(crate) struct Contents<'a> {
    pub(crate) task: &'a Task,
    pub(crate) checked: &'a Checked,
    /// Each with its finding. `None` where none were looked for.
    pub(crate) remedies: Option<Vec<(Diagnostic, Remedy)>>,
    pub(crate) chart: anyhow::Result<Chart>,
    pub(crate) storyteller: Storyteller,
}

impl View<'_> {
    pub(crate) fn report(&self, contents: &Contents<'_>) -> anyhow::Result<String> {
        // In JSON a `<` can stand only in a string, so this leaves nothing that could end the element.
        let data = self.report_data(contents)?.to_string().replace('<', "\\u003c");
        let mut script =
            MODULES.iter().flat_map(|it| it.lines()).filter(|it| !it.starts_with("import "));
        let page =
            PAGE.replace("/*style*/", &STYLES.concat()).replace("/*script*/", &script.join("\n"));
        Ok(page.replace("/*data*/", &data))
    }

    fn report_data(&self, contents: &Contents<'_>) -> anyhow::Result<Value> {
        let Contents { task, checked, storyteller, .. } = contents;
        let world = checked.worlds.first().context("there is no world")?;
        let endings =
            world.endings.iter().zip(&task.source.endings).map(|((name, fate), ending)| {
                let way = if let Fate::Reachable(way) = fate { Some(way) } else { None };
                json!({
                    "name": name.as_str(),
                    "wins": ending.reward.wins(),
                    "verdict": fate.verdict(),
                    "story": way.map(|way| storyteller.tell(way.iter().map(ToString::to_string))),
                })
            });
        let test = |test: &TestResult| {
            json!({
                "name": test.name,
                "verdict": test.verdict.name(),
                "message": test.evidence.message,
                "story": story(storyteller, &test.evidence),
            })
        };
        let new = checked.diagnostics.iter().map(|it| (it, false));
        let known = checked.baseline.iter().flat_map(|it| &it.known).map(|it| (it, true));
        let findings = new.chain(known).filter(|(it, _)| it.level > Level::Note);
        let findings =
            findings.sorted_by_key(|(it, _)| (it.cause.is_none(), std::cmp::Reverse(it.level)));
        let chart = match &contents.chart {
            Ok(chart) => json!({
                "svg": picture::svg(&puzzles::dot(&task.source, chart, &storyteller.narrator))?,
                "claims": puzzles::claims(&task.source, chart),
            }),
            Err(error) => json!({ "trouble": error.to_string() }),
        };
        Ok(json!({
            "name": world.name.as_str(),
            "totals": text::counts(checked),
            "goal": world.goal.name(),
            "plan": world.goal.plan().map(|plan| storyteller.tell(plan.iter().map(ToString::to_string))),
            "dead_ends": world.dead_ends.name(),
            "is_settled": !checked.diagnostics.iter().chain(checked.baseline.iter().flat_map(|it| &it.known)).any(|it| it.is_unsettled),
            "places": storyteller.places(),
            "endings": endings.collect::<Value>(),
            "tests": checked.tests.iter().map(test).collect::<Value>(),
            "findings": findings.map(|(it, is_known)| self.reported(contents, it, is_known)).collect::<Value>(),
            "chart": chart,
        }))
    }

    fn reported(&self, contents: &Contents<'_>, finding: &Diagnostic, is_known: bool) -> Value {
        let Location { file, line, .. } = self.locate(finding.span);
        let described = |(_, Remedy { repair, texts }): &(Diagnostic, Remedy)| {
            json!({
                "title": repair.title,
                "remarks": format!("{} {}", repair.describe_toll(), repair.describe_assurance()),
                "patch": self.patch(texts),
            })
        };
        let repairs = contents.remedies.as_ref().map(|remedies| {
            remedies
                .iter()
                .filter(|(it, _)| it.message == finding.message)
                .map(described)
                .collect::<Value>()
        });
        json!({
            "rule": finding.rule.code(),
            "level": finding.level.name(),
            "is_known": is_known,
            "is_dead_end": finding.cause.is_some(),
            "place": format!("{file}:{line}"),
            "message": finding.message,
            "why": finding.why,
            "notes": finding.notes,
            "story": story(&contents.storyteller, finding),
            "repairs": repairs,
        })
    }
}

fn story(storyteller: &Storyteller, diagnostic: &Diagnostic) -> Value {
    let steps = diagnostic.witness.as_ref().map(|it| it.steps.iter().map(|step| step.text.clone()));
    json!(steps.map(|steps| storyteller.tell(steps)))
}
