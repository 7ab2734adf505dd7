//! A story's outline, drawn.

use aem_diagnostics::wording::count;
use aem_engine::Move;
use aem_managers::Game;
use aem_managers::outline::{Kind, Outline, Stage};
use itertools::Itertools;
use layout::backends::svg::SVGWriter;
use layout::gv::{DotParser, GraphBuilder};

const MAX_FACTS: usize = 3;

/// In Graphviz's language. Names hold no quote or backslash, so none needs escaping.
pub(crate) fn dot(game: &Game) -> Option<String> {
    let outline = Outline::new(game, game.atlas()?);
    let stages = outline.stages.iter().enumerate().map(|(index, stage)| {
        let (title, colour) = look(game, stage.kind);
        let title = if index == 0 { format!("start: {title}") } else { title };
        format!(
            "  s{index} [shape=box, style=filled, fillcolor=\"{colour}\", label=\"{}\"];\n",
            label(title, stage)
        )
    });
    let passages = outline
        .passages
        .iter()
        .map(|((from, to), moves)| format!("  s{from} -> s{to} [label=\"{}\"];\n", actions(moves)));
    Some(format!("digraph story {{\n{}}}\n", stages.chain(passages).format("")))
}

pub(crate) fn svg(dot: &str) -> anyhow::Result<String> {
    let mut builder = GraphBuilder::new();
    builder.visit_graph(&DotParser::new(dot).process().map_err(anyhow::Error::msg)?);
    let mut writer = SVGWriter::new();
    builder.get().do_it(false, false, false, &mut writer);
    // Black lines need their own background on a dark page.
    Ok(writer.finalize().replacen("<svg ", "<svg style=\"background: white\" ", 1))
}

fn look(game: &Game, kind: Kind) -> (String, &'static str) {
    let (title, colour) = match kind {
        Kind::Safe => ("safe", "#e3eefa"),
        Kind::Risky => ("partly safe", "#fdf3d0"),
        Kind::Unsafe => ("not safe", "#fbdcb8"),
        Kind::Goal => ("GOAL", "#bfe8c8"),
        Kind::DeadEnd => ("DEAD-END", "#f5b8b8"),
        Kind::Ending(index) => {
            let ending = &game.task.world.endings[index];
            return (
                format!("ENDING {}", ending.name),
                if ending.reward.wins() { "#bfe8c8" } else { "#dddddd" },
            );
        }
    };
    (title.to_owned(), colour)
}

fn label(title: String, stage: &Stage) -> String {
    let facts = stage
        .gained
        .iter()
        .map(ToString::to_string)
        .chain(stage.lost.iter().map(|atom| format!("not {atom}")));
    let shown = if stage.kind < Kind::Goal { MAX_FACTS } else { 0 };
    [format!("{title}, {}", count(stage.states, "state"))]
        .into_iter()
        .chain(facts.take(shown))
        .join("\\n")
}

/// Each action's name, with the first two arguments that all its moves here share.
fn actions(moves: &[Move]) -> String {
    let action = |moves: &[Move]| {
        let shared = moves[0]
            .arguments
            .iter()
            .enumerate()
            .filter(|(at, name)| moves.iter().all(|it| it.arguments[*at] == **name));
        [&moves[0].name].into_iter().chain(shared.map(|(_, name)| name).take(2)).join(" ")
    };
    moves.chunk_by(|left, right| left.schema == right.schema).map(action).join("\\n")
}
