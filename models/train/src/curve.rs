//! The learning curve, as an SVG chart.

use std::path::Path;

use aem_managers::model::About;
use plotters::prelude::*;

const KEPT: RGBColor = RGBColor(0, 114, 178);
const REFUSED: RGBColor = RGBColor(230, 159, 0);
const FONT: (&str, u32) = ("sans-serif", 17);

pub(crate) fn save(name: &str, about: &About, path: &Path) -> anyhow::Result<()> {
    let values = about.history.iter().flat_map(|it| [100.0 * it.value, 100.0 * it.candidate]);
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
    let margin = 1.0 + 0.05 * (high - low);
    let seconds = about.history.last().map_or(1.0, |it| it.seconds);

    let canvas = SVGBackend::new(path, (760, 440)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption(
            format!("{name}: training against the {} player", about.player.name()),
            ("sans-serif", 21),
        )
        .margin(20)
        .x_label_area_size(48)
        .y_label_area_size(64)
        .build_cartesian_2d(0.0..1.01 * seconds, low - margin..high + margin)?;
    let plain = |number: &f64| ((number * 100.0).round() / 100.0).to_string();
    (chart.configure_mesh().max_light_lines(0).label_style(FONT))
        .x_label_formatter(&plain)
        .y_label_formatter(&plain)
        .x_desc("seconds")
        .y_desc("value at the gate")
        .draw()?;

    let kept = about.history.iter().map(|it| (it.seconds, 100.0 * it.value));
    (chart.draw_series(LineSeries::new(kept, KEPT.stroke_width(2)))?.label("the current manager"))
        .legend(|(x, y)| PathElement::new([(x, y), (x + 20, y)], KEPT.stroke_width(2)));
    let refused = about.history.iter().filter(|it| it.candidate != it.value);
    (chart.draw_series(
        refused.map(|it| Circle::new((it.seconds, 100.0 * it.candidate), 3, REFUSED.filled())),
    )?)
    .label("a new one that the gate refused")
    .legend(|(x, y)| Circle::new((x + 10, y), 3, REFUSED.filled()));
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::LowerRight)
        .label_font(FONT)
        .background_style(WHITE)
        .draw()?;
    Ok(canvas.present()?)
}
