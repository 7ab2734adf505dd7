//! The puzzle dependency chart, drawn.

use aem_diagnostics::wording::{count, series};
use aem_engine::chart::{Chart, Step};
use aem_language::Narrator;
use aem_semantics::World;
use aem_semantics::claims::End;
use itertools::Itertools;

const MAX_FACTS: usize = 2;
const MAX_UNNEEDED: usize = 24;

const EVERY_WIN: &str = "#d5e8f7";
const SOME_WINS: &str = "#fde9c4";
const OTHER: &str = "#ffffff";

/// In Graphviz's language. Each box says in words what its colour does.
pub(crate) fn dot(world: &World, chart: &Chart, narrator: &Narrator) -> String {
    let node = |name: String, colour: &str, lines: Vec<String>| {
        let label = lines.join("\\n");
        format!("  {name} [shape=box, style=filled, fillcolor=\"{colour}\", label=\"{label}\"];\n")
    };
    let mut text = "digraph puzzles {\n".to_owned();
    for (index, step) in chart.steps.iter().enumerate() {
        let (colour, lines) = look(world, chart, step, narrator);
        text += &node(format!("s{index}"), colour, lines);
    }
    if !chart.unneeded.is_empty() {
        let facts = abridged(chart.unneeded.iter().map(ToString::to_string), MAX_UNNEEDED);
        text += &node("unneeded".into(), "#eeeeee", [vec!["NOTHING NEEDS".into()], facts].concat());
    }
    if chart.open_questions > 0 {
        let questions = count(chart.open_questions, "question");
        let lines = vec![format!("{questions} not settled:"), "arrows may be missing".into()];
        text += &node("open".into(), "#fdf3d0", lines);
    }
    for (first, second) in &chart.arrows {
        text += &format!("  s{first} -> s{second};\n");
    }
    text + "}\n"
}

/// Each arrow as the claim that it stands for.
pub(crate) fn claims(world: &World, chart: &Chart) -> Vec<String> {
    let condition = |step: usize| match &chart.steps[step] {
        Step::End(end) => format!("(ending {})", world.name_of(*end)),
        Step::Feat { facts, .. } => facts[0].to_string(),
    };
    let claim = |&(first, second): &(usize, usize)| {
        format!("(before {} {})", condition(first), condition(second))
    };
    chart.arrows.iter().map(claim).collect()
}

fn look(
    world: &World,
    chart: &Chart,
    step: &Step,
    narrator: &Narrator,
) -> (&'static str, Vec<String>) {
    match step {
        Step::End(End::Goal) => ("#bfe8c8", vec!["GOAL".to_owned()]),
        Step::End(end) => {
            let colour = if world.is_a_win(*end) { "#bfe8c8" } else { "#dddddd" };
            (colour, vec![format!("ENDING {}", world.name_of(*end))])
        }
        Step::Feat { facts, by, needed_by, is_optional } => {
            let is_a_win = |step: &&Step| matches!(step, Step::End(end) if world.is_a_win(*end));
            let (colour, role) = match needed_by.len() {
                0 => (OTHER, is_optional.then(|| "optional".to_owned())),
                wins if wins == chart.steps.iter().filter(is_a_win).count() => (EVERY_WIN, None),
                _ => {
                    let names = series(needed_by.iter().map(|&end| world.name_of(end)), "and");
                    (SOME_WINS, Some(format!("for {names}")))
                }
            };
            let command = by.map(|action| narrator.command(action));
            let facts = abridged(facts.iter().map(ToString::to_string), MAX_FACTS);
            (colour, command.into_iter().chain(facts).chain(role).collect())
        }
    }
}

fn abridged(lines: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut lines = lines.collect_vec();
    if lines.len() > most {
        let hidden = lines.drain(most - 1..).count();
        lines.push(format!("and {hidden} more"));
    }
    lines
}
