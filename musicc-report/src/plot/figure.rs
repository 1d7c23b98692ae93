//! Panels in a grid, under one legend.

use itertools::Itertools;

use super::{
    Colour, Layer, Panel, Point,
    canvas::{Anchor, Canvas, shorten, text_width},
    data::Data,
    layer::{Ramp, Shape},
    panel::{Frame, LINE, Margins},
};
use crate::significant;

/// The width of a page, in pixels.
const WIDTH: f64 = 960.0;
/// The room to the right of each panel.
const GAP: f64 = 22.0;
/// The room for a legend entry's sample of its marks.
const KEY_WIDTH: f64 = 18.0;
/// Three pixels for each step of colour.
const COLOUR_BAR_WIDTH: f64 = 96.0;

/// A captioned grid of panels.
#[derive(Debug, Clone)]
pub struct Figure {
    pub(crate) name: String,
    pub(crate) caption: String,
    panels: Vec<Panel>,
    columns: usize,
    height: Option<f64>,
    shared_x: bool,
}

impl Figure {
    /// A figure to be saved as `NAME.svg`, with up to three panels in a row (four as two by two).
    pub fn new(
        name: &str,
        caption: impl Into<String>,
        panels: impl IntoIterator<Item = Panel>,
    ) -> Self {
        let panels: Vec<_> = panels.into_iter().collect();
        Self {
            name: name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-"),
            caption: caption.into(),
            columns: if panels.len() == 4 { 2 } else { panels.len().clamp(1, 3) },
            panels,
            height: None,
            shared_x: false,
        }
    }

    /// Divides the page's width into this many columns, up to six; two make a lone panel half as wide.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: columns.clamp(1, 6), ..self }
    }

    /// Sets the height of each plotting area, in pixels. By default it suits the width, or the
    /// number of categories down the side.
    pub fn height(self, pixels: f64) -> Self {
        Self { height: Some(pixels), ..self }
    }

    /// Gives all panels the same x range.
    pub fn share_x(self) -> Self {
        Self { shared_x: true, ..self }
    }

    /// The figure as an SVG document.
    pub fn svg(&self) -> String {
        self.draw().0
    }

    /// The SVG document, and the values that it shows.
    pub(crate) fn draw(&self) -> (String, Data) {
        let cell = WIDTH / self.columns as f64;
        let width = cell * self.columns.min(self.panels.len()).max(1) as f64;
        let mut frames: Vec<_> = self.panels.iter().map(|panel| self.frame(panel, cell)).collect();
        let left = frames.iter().map(|frame| frame.margins().left).fold(0.0, f64::max);
        let (legend, mut top) = self.legend(left, width);
        let mut margins = Vec::new();
        for row in frames.chunks_mut(self.columns) {
            let mut room = Margins { left, ..Margins::default() };
            for frame in row.iter_mut() {
                frame.size.0 = (cell - left - GAP).max(GAP);
                let needed = frame.margins();
                (room.top, room.bottom) =
                    (room.top.max(needed.top), room.bottom.max(needed.bottom));
            }
            let height = row.iter().map(|frame| frame.size.1).fold(0.0, f64::max);
            for (column, frame) in row.iter_mut().enumerate() {
                frame.size.1 = height;
                frame.origin = (column as f64 * cell + left, top + room.top);
                margins.push(room);
            }
            top += room.top + height + room.bottom;
        }
        let mut data = Data::default();
        let svg = Canvas::svg((width.round(), top.max(LINE).round()), |canvas| {
            legend.iter().for_each(|(layer, label, at)| draw_key(canvas, layer, label, *at));
            for (frame, room) in frames.iter().zip(margins) {
                data.add(frame.panel, frame.draw(canvas, room));
            }
        });
        (svg, data)
    }

    fn frame<'a>(&'a self, panel: &'a Panel, cell: f64) -> Frame<'a> {
        let data = |shared: bool| {
            let panels = if shared { &self.panels[..] } else { std::slice::from_ref(panel) };
            panels.iter().flat_map(Panel::points)
        };
        let height = self.height.unwrap_or_else(|| match panel.y.categories_count() {
            Some(count) if count > 30 => (13.0 * count as f64).clamp(600.0, 1000.0),
            Some(count) => 20.0 * count.max(4) as f64,
            None => (0.68 * cell).min(270.0),
        });
        Frame {
            panel,
            x: panel.x.scale(data(self.shared_x).map(|point| point.0)),
            y: panel.y.scale(data(false).map(|point| point.1)),
            origin: (0.0, 0.0),
            size: (cell, height),
        }
    }

    /// Each legend entry with its place, and the height of them all.
    fn legend(&self, left: f64, width: f64) -> (Vec<(&Layer, String, Point)>, f64) {
        let layers = self.panels.iter().flat_map(|panel| &panel.layers);
        let keyed = layers.filter(|layer| layer.label.is_some() || layer.ramp.is_some());
        let (mut entries, mut x, mut y) = (Vec::new(), left, LINE / 2.0 + 2.0);
        for layer in keyed.unique_by(|layer| &layer.label) {
            let label = shorten(layer.label.as_deref().unwrap_or(""), 0.7 * width);
            let key = if layer.ramp.is_some() { 2.0 * COLOUR_BAR_WIDTH } else { KEY_WIDTH };
            let length = key + text_width(&label) + GAP;
            if x > left && x + length > width {
                (x, y) = (left, y + LINE);
            }
            entries.push((layer, label, (x, y)));
            x += length;
        }
        let height = if entries.is_empty() { 0.0 } else { y + LINE };
        (entries, height)
    }
}

fn draw_key(canvas: &mut Canvas, layer: &Layer, label: &str, (x, y): Point) {
    if let Some(Ramp { ends: (low, high), colour }) = layer.ramp {
        let heading = format!("{label}: {}", significant(low, 2));
        let start = x + text_width(&heading);
        canvas.text(&heading, (start - 4.0, y), Anchor::End, Colour::INK);
        // Each step runs to the end, since abutting ones would show seams.
        for step in (0..32).map(f64::from) {
            let [from, to] = [step, 32.0].map(|at| start + at / 32.0 * COLOUR_BAR_WIDTH);
            canvas.rectangle((from, y - 5.0), (to, y + 5.0), colour(step / 31.0));
        }
        let end = (start + COLOUR_BAR_WIDTH + 4.0, y);
        return canvas.text(&significant(high, 2), end, Anchor::Start, Colour::INK);
    }
    let stroke = [(x, y), (x + KEY_WIDTH - 4.0, y)];
    match layer.marks.first().map(|mark| mark.0) {
        Some(Shape::Dots) => canvas.dot((x + 8.0, y), 3.5, layer.colour, 1.0),
        Some(Shape::Area | Shape::Block(_)) => {
            canvas.rectangle((x + 3.0, y - 5.0), (x + 13.0, y + 5.0), layer.colour);
        }
        _ if layer.dashed => canvas.dashes(&stroke, 1.5, layer.colour),
        _ => canvas.line(&stroke, 2.0, layer.colour),
    }
    canvas.text(label, (x + KEY_WIDTH, y), Anchor::Start, Colour::INK);
}

#[cfg(test)]
mod tests {
    use ndarray::ArrayView2;
    use proptest::{collection::vec, num::f64::ANY, prelude::*};

    use super::*;
    use crate::Axis;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_values_give_a_small_figure(values in vec(prop_oneof![ANY, -2.0..2.0], 0..6)) {
            let all = || values.iter().copied();
            let pairs = || all().zip(all().rev());
            let (first, last) = pairs().next().unwrap_or((0.0, 0.0));
            let heat = ArrayView2::from_shape((1, values.len()), &values).unwrap();
            let layers = [
                Layer::points(pairs()),
                Layer { dashed: true, ..Layer::line(pairs()) },
                Layer::band(pairs().map(|(a, b)| (a, b, a))),
                Layer::intervals(pairs().map(|(a, b)| (a, b, a, b))).horizontal(),
                Layer::boxplot(0.0, 0.6, all()),
                Layer::bars(pairs()),
                Layer::heat(heat, (first, last)),
                Layer::vertical_rule(first),
                Layer::diagonal(),
            ];
            let axes = [Axis::linear(""), Axis::log("").range(first, last), Axis::categories("", all())];
            let panels = axes.iter().cartesian_product(&axes).map(|(x, y)| {
                Panel::new(x.clone(), y.clone()).layers(layers.clone())
            });
            let svg = Figure::new("any", "", panels).svg();
            prop_assert!(svg.ends_with("</svg>\n") && svg.len() < 500_000);
            prop_assert!(!svg.contains("2147483647") && !svg.contains("=\"-2"));
        }
    }
}
