//! irlog's lead over its fastest peer, as bars.

use std::path::Path;

use plotters::prelude::*;

const COLOURS: [RGBColor; 2] = [RGBColor(0x1f, 0x5f, 0xa8), RGBColor(0xe0, 0x8a, 0x1e)];

/// Each workload has its lead on one thread and on two.
pub fn draw(leads: &[(&str, [f64; 2])], path: &Path) -> anyhow::Result<()> {
    let area = SVGBackend::new(path, (760, 90 + 30 * leads.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let (most, rows) = (leads.iter().flat_map(|it| it.1).fold(4.0, f64::max) * 1.5, leads.len() as f64);
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(150)
        .build_cartesian_2d((0.5..most).log_scale().base(2.0), rows - 0.5..-0.5)?;
    let name =
        |row: &f64| leads.get(*row as usize).filter(|_| row.fract() == 0.0).map_or("", |it| it.0).to_owned();
    chart
        .configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .label_style(("sans-serif", 15))
        .y_labels(leads.len() + 1)
        .y_label_formatter(&name)
        .x_label_formatter(&|lead| format!("{lead}×"))
        .x_desc("The fastest peer's time over irlog's")
        .draw()?;
    for (at, (label, colour)) in ["1 thread", "2 threads"].into_iter().zip(COLOURS).enumerate() {
        let bar = |(row, (_, lead)): (usize, &(&str, [f64; 2]))| {
            let top = row as f64 - 0.36 + 0.36 * at as f64;
            Rectangle::new([(1.0, top), (lead[at], top + 0.34)], colour.filled())
        };
        let key = move |(x, y)| Rectangle::new([(x, y - 5), (x + 12, y + 5)], colour.filled());
        chart.draw_series(leads.iter().enumerate().map(bar))?.label(label).legend(key);
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .label_font(("sans-serif", 15))
        .draw()?;
    Ok(area.present()?)
}
