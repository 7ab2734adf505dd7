//! The results of `aem eval` as an SVG chart.

use aem_evaluate::{Evaluation, ManagerResult, PlotStatistics};
use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::evaluation;

/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
];
/// The width of a histogram's bar.
const BIN: f64 = 2.0;
const WIDTH: u32 = 760;
const HEIGHT: u32 = 440;
const FONT: (&str, u32) = ("sans-serif", 17);

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub(crate) fn svg(world: &str, evaluation: &Evaluation) -> anyhow::Result<String> {
    let results = &evaluation.results;
    let title = evaluation::title(world, evaluation);
    if !results[0].levels.is_empty() {
        let title = format!("{world}: dead-ends over every choice of the player's");
        return draw(HEIGHT, |canvas| dead_ends(canvas, &title, results));
    }
    match &evaluation.unmanaged {
        Some(unmanaged) => {
            let height = 60 + 230 * results.len() as u32;
            draw(height, |canvas| qualities(canvas, &title, results, unmanaged))
        }
        None => draw(HEIGHT, |canvas| values(canvas, &title, results)),
    }
}

fn draw(
    height: u32,
    paint: impl FnOnce(&Canvas<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    canvas.fill(&WHITE)?;
    paint(&canvas)?;
    canvas.present()?;
    drop(canvas);
    Ok(svg)
}

fn values(canvas: &Canvas<'_>, title: &str, results: &[ManagerResult]) -> anyhow::Result<()> {
    let ends = results.iter().flat_map(|row| row.summary.value.interval);
    let (low, high) =
        ends.fold((0.0, 1.0), |(low, high): (f64, f64), it| (low.min(it), high.max(it)));
    let mut chart = frame(canvas, title)
        .build_cartesian_2d(-0.5..results.len() as f64 - 0.5, 105.0 * low..105.0 * high)?;
    let name = |place: &f64| match results.get(*place as usize) {
        Some(result) if place.fract() == 0.0 && *place >= 0.0 => result.name.to_owned(),
        _ => String::new(),
    };
    (chart.configure_mesh().disable_x_mesh().max_light_lines(0).label_style(FONT))
        .x_labels(results.len() + 1)
        .x_label_formatter(&name)
        .y_label_formatter(&|value| format!("{value:.0}"))
        .y_desc("value, with its 95% confidence interval")
        .draw()?;
    for (place, (row, colour)) in
        (0..).map(f64::from).zip(results.iter().zip(COLOURS.iter().cycle()))
    {
        let mean = 100.0 * row.summary.value.mean;
        let [low, high] = row.summary.value.interval.map(|it| 100.0 * it);
        chart.draw_series([Rectangle::new(
            [(place - 0.3, 0.0), (place + 0.3, mean)],
            colour.filled(),
        )])?;
        chart.draw_series([ErrorBar::new_vertical(place, low, mean, high, BLACK.filled(), 10)])?;
    }
    Ok(())
}

/// A histogram for each manager, over that of the unmanaged stories.
fn qualities(
    canvas: &Canvas<'_>,
    title: &str,
    results: &[ManagerResult],
    unmanaged: &PlotStatistics,
) -> anyhow::Result<()> {
    let bars = |plot: &PlotStatistics| {
        let bins = plot
            .qualities
            .iter()
            .map(|it| (100.0 * it / BIN).floor().min(100.0 / BIN - 1.0))
            .dedup_with_count();
        bins.map(|(count, bin)| (BIN * bin, 100.0 * count as f64 / plot.qualities.len() as f64))
            .collect_vec()
    };
    let plots = results.iter().filter_map(|row| Some((row.name, row.plot.as_ref()?)));
    let highest = plots
        .clone()
        .flat_map(|(_, it)| bars(it))
        .chain(bars(unmanaged))
        .fold(1.0, |high: f64, it| high.max(it.1));
    let panels = canvas.titled(title, ("sans-serif", 21))?.split_evenly((results.len(), 1));
    for ((name, plot), (panel, colour)) in plots.zip(panels.iter().zip(COLOURS.iter().cycle())) {
        let mut chart = ChartBuilder::on(panel)
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..100.0, 0.0..1.1 * highest)?;
        let whole = |number: &f64| format!("{number:.0}");
        (chart.configure_mesh().disable_x_mesh().max_light_lines(0).label_style(FONT).y_labels(4))
            .x_label_formatter(&whole)
            .y_label_formatter(&whole)
            .x_desc("quality")
            .y_desc("% of stories")
            .draw()?;
        let title = format!("{name}: percentile {:.0}", 100.0 * plot.percentile(unmanaged).mean);
        for (label, plot, style) in [
            ("no manager".to_owned(), unmanaged, BLACK.mix(0.22).filled()),
            (title, plot, colour.mix(0.7).filled()),
        ] {
            let bars = bars(plot)
                .into_iter()
                .map(|(left, height)| Rectangle::new([(left, 0.0), (left + BIN, height)], style));
            chart
                .draw_series(bars)?
                .label(label)
                .legend(move |(x, y)| Rectangle::new([(x, y - 6), (x + 18, y + 6)], style));
        }
        draw_legend(&mut chart)?;
    }
    Ok(())
}

fn dead_ends(canvas: &Canvas<'_>, title: &str, results: &[ManagerResult]) -> anyhow::Result<()> {
    let points = |row: usize| {
        (1..)
            .zip(&results[row].levels)
            .map(|(depth, it)| (f64::from(depth), 100.0 * it.dead_ends / it.branches))
    };
    let highest =
        (0..results.len()).flat_map(points).fold(1.0, |high: f64, (_, share)| high.max(share));
    let mut chart = frame(canvas, title).build_cartesian_2d(
        1.0..results[0].levels.len().max(2) as f64,
        -0.02 * highest..1.1 * highest,
    )?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(FONT)
        .x_labels(results[0].levels.len().min(10))
        .x_label_formatter(&|depth| format!("{depth:.0}"))
        .x_desc("rounds")
        .y_desc("% of branches")
        .draw()?;
    for (row, colour) in (0..results.len()).zip(COLOURS.into_iter().cycle()) {
        // Each line is thinner than the last, so that those which coincide all show.
        let style = colour.stroke_width(2 * (results.len() - row) as u32);
        let line = chart.draw_series(LineSeries::new(points(row), style))?;
        line.label(results[row].name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    draw_legend(&mut chart)?;
    Ok(())
}

fn draw_legend<'a, 'b: 'a>(
    chart: &mut ChartContext<'a, SVGBackend<'b>, impl CoordTranslate>,
) -> anyhow::Result<()> {
    let mut legend = chart.configure_series_labels();
    Ok(legend
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(FONT)
        .background_style(WHITE)
        .draw()?)
}

fn frame<'a, 'b>(canvas: &'a Canvas<'b>, title: &str) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(canvas);
    builder
        .caption(title, ("sans-serif", 21))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(64);
    builder
}
