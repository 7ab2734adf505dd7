//! A story's outline, drawn.

use std::collections::HashMap;

use aem_diagnostics::wording::count;
use aem_engine::Move;
use aem_evaluate::outline::{Outline, Phase, Standing};
use aem_game::Game;
use anyhow::Context;
use itertools::Itertools;
use layout::backends::svg::SVGWriter;
use layout::gv::{DotParser, GraphBuilder};

const MAX_FACTS: usize = 5;

/// In Graphviz's language. Names hold no quote or backslash, so none needs escaping.
pub(crate) fn dot(game: &Game) -> Option<String> {
    let outline = Outline::new(game)?;
    let sharers = outline.phases.iter().flat_map(facts).counts();
    let phases = outline.phases.iter().enumerate().map(|(index, phase)| {
        let (title, colour) = look(game, phase.standing);
        let title = if index == 0 { format!("start: {title}") } else { title };
        format!(
            "  s{index} [shape=box, style=filled, fillcolor=\"{colour}\", label=\"{}\"];\n",
            label(title, phase, &sharers)
        )
    });
    let passages = outline
        .passages
        .iter()
        .map(|((from, to), moves)| format!("  s{from} -> s{to} [label=\"{}\"];\n", actions(moves)));
    Some(format!("digraph story {{\n{}}}\n", phases.chain(passages).format("")))
}

pub(crate) fn svg(dot: &str) -> anyhow::Result<String> {
    let mut builder = GraphBuilder::new();
    builder.visit_graph(&DotParser::new(dot).process().map_err(anyhow::Error::msg)?);
    let mut writer = SVGWriter::new();
    let mut graph = builder.get();
    graph.do_it(false, false, false, &mut writer);
    // The writer takes a label to be as tall as it is long, so its page is far too large. And black
    // lines need their own background on a dark page.
    let corners = graph.iter_nodes().map(|node| graph.pos(node).bbox(true).1);
    let (width, height) = corners.fold((0f64, 0f64), |(x, y), it| (x.max(it.x), y.max(it.y)));
    let drawing = writer.finalize();
    let (_, rest) = drawing.split_once(" xmlns=").context("the layout gave no picture")?;
    Ok(format!(
        "<svg style=\"background: white\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" xmlns={rest}"
    ))
}

fn look(game: &Game, standing: Standing) -> (String, &'static str) {
    let (title, colour) = match standing {
        Standing::Safe => ("safe", "#e3eefa"),
        Standing::Risky => ("partly safe", "#fdf3d0"),
        Standing::Unsafe => ("not safe", "#fbdcb8"),
        Standing::Goal => ("GOAL", "#bfe8c8"),
        Standing::DeadEnd => ("DEAD-END", "#f5b8b8"),
        Standing::Ending(index) => {
            let ending = &game.task.world.endings[index];
            return (
                format!("ENDING {}", ending.name),
                if ending.reward.wins() { "#bfe8c8" } else { "#dddddd" },
            );
        }
    };
    (title.to_owned(), colour)
}

fn facts(phase: &Phase) -> Vec<String> {
    if phase.standing.ends_the_game() {
        return Vec::new();
    }
    let lost = phase.lost.iter().map(|atom| format!("not {atom}"));
    phase.gained.iter().map(ToString::to_string).chain(lost).collect()
}

/// The facts that the fewest phases share come first, as they set this one apart.
fn label(title: String, phase: &Phase, sharers: &HashMap<String, usize>) -> String {
    let mut lines = facts(phase);
    lines.sort_by_key(|fact| sharers[fact]);
    if lines.len() > MAX_FACTS {
        let hidden = lines.drain(MAX_FACTS - 1..).count();
        lines.push(format!("and {hidden} more"));
    }
    lines.insert(0, format!("{title}, {}", count(phase.states, "state")));
    lines.join("\\n")
}

/// Each action's name, with the first and last of the arguments that all its moves here share.
fn actions(moves: &[Move]) -> String {
    let action = |moves: &[Move]| {
        let shared = moves[0]
            .arguments
            .iter()
            .enumerate()
            .filter(|(at, name)| moves.iter().all(|it| it.arguments[*at] == **name));
        let mut shared = shared.map(|(_, name)| name);
        [Some(&moves[0].name), shared.next(), shared.next_back()].into_iter().flatten().join(" ")
    };
    moves.chunk_by(|left, right| left.schema == right.schema).map(action).join("\\n")
}
