//! The order of a story's plot points, drawn.

use aem_engine::Report;
use aem_semantics::drama::Drama;
use itertools::Itertools;

const COLOURS: [&str; 5] = ["#d5e8f7", "#fde9c4", "#d3f0df", "#f3d9e8", "#e4ddf5"];
const NO_SUBPLOT: &str = "#eeeeee";

/// In Graphviz's language, coloured by subplot. An arrow says that one point must come before another,
/// and is left out where others imply it.
pub(crate) fn dot(drama: &Drama, report: &Report) -> anyhow::Result<String> {
    anyhow::ensure!(
        report.goal.plan().is_some(),
        "the plot is drawn only for a story that can be finished: see `aem check`"
    );
    let order = &report.plot.order;
    let subplots = drama.points.iter().filter_map(|it| it.subplot.as_ref()).unique().collect_vec();
    let points = drama.points.iter().enumerate().map(|(index, point)| {
        let subplot = subplots.iter().position(|&it| Some(it) == point.subplot.as_ref());
        let colour = subplot.map_or(NO_SUBPLOT, |it| COLOURS[it % COLOURS.len()]);
        format!(
            "  p{index} [shape=box, style=filled, fillcolor=\"{colour}\", label=\"{}\"];\n",
            point.name
        )
    });
    let precedes = |first: usize, then: usize| {
        order.binary_search(&(first, then)).is_ok() && order.binary_search(&(then, first)).is_err()
    };
    let is_direct = |&&(first, then): &&(usize, usize)| {
        precedes(first, then)
            && !(0..drama.points.len())
                .any(|between| precedes(first, between) && precedes(between, then))
    };
    let arrows =
        order.iter().filter(is_direct).map(|(first, then)| format!("  p{first} -> p{then};\n"));
    Ok(format!("digraph plot {{\n  rankdir=LR;\n{}}}\n", points.chain(arrows).format("")))
}
