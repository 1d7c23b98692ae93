//! One pair of axes and its layers.

use super::{
    Axis, Colour, Layer, Point,
    axis::Scale,
    canvas::{Anchor, Canvas, FONT_SIZE, shorten, text_width},
    data::Datum,
    layer::{Mark, POINT, Shape},
    thin::thin,
};

/// The height of a line of text, in pixels.
pub const LINE: f64 = 1.4 * FONT_SIZE;
/// The length of a tick, and the unit of the gaps around texts.
const TICK: f64 = 4.0;
/// Pixels of panel for each point of a dense scatter.
const AREA_PER_POINT: f64 = 45.0;

/// One plot of a figure.
#[derive(Debug, Clone)]
pub struct Panel {
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) layers: Vec<Layer>,
    pub(super) title: String,
    note: String,
}

impl Panel {
    /// An empty panel.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, layers: Vec::new(), title: String::new(), note: String::new() }
    }

    /// Sets the heading.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets a grey line below the heading, such as `r = 0.98`.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Adds a layer, on top of the earlier ones.
    pub fn layer(self, layer: Layer) -> Self {
        self.layers([layer])
    }

    /// Adds layers.
    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.layers.extend(layers);
        self
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Point> + '_ {
        self.layers.iter().flat_map(|layer| &layer.marks).flat_map(|mark| &mark.1).copied()
    }
}

/// The room around a plotting area, in pixels.
#[derive(Clone, Copy, Default)]
pub struct Margins {
    pub left: f64,
    pub top: f64,
    pub bottom: f64,
}

/// A panel with settled scales, in its place on the canvas.
pub struct Frame<'a> {
    pub panel: &'a Panel,
    pub x: Scale<'a>,
    pub y: Scale<'a>,
    /// The top left corner of the plotting area.
    pub origin: Point,
    pub size: Point,
}

impl Frame<'_> {
    /// The room that the texts need at the present size.
    pub fn margins(&self) -> Margins {
        let line = |text: &str| if text.is_empty() { 0.0 } else { LINE };
        let (ticks, upright) = self.x_ticks();
        // Turned labels are mostly ids, whose capitals and digits are wider than average.
        let labels = if upright { 1.2 * widest(&ticks) } else { LINE };
        Margins {
            left: widest(&self.y_ticks()) + line(&self.panel.y.title) + 3.0 * TICK,
            top: line(&self.panel.title) + line(&self.panel.note) + 2.0 * TICK,
            bottom: labels + line(&self.panel.x.title) + 5.0 * TICK,
        }
    }

    /// Draws the panel, and gives the values that each layer shows.
    pub fn draw(&self, canvas: &mut Canvas, margins: Margins) -> Vec<Vec<Datum>> {
        self.draw_axes(canvas, margins);
        let layers = &self.panel.layers;
        let marks =
            || (0..layers.len()).flat_map(|at| layers[at].marks.iter().map(move |mark| (at, mark)));
        let mut scatters: Vec<Vec<_>> = marks()
            .map(|(_, mark)| match mark {
                (Shape::Dots, points) => self.visible(points).collect(),
                _ => Vec::new(),
            })
            .collect();
        thin(&mut scatters, ((self.size.0 * self.size.1 / AREA_PER_POINT) as usize).min(3000));
        let mut shown: Vec<_> = layers.iter().map(|layer| layer.data.clone()).collect();
        for ((at, mark), dots) in marks().zip(scatters) {
            let layer = &layers[at];
            for (pixel, point) in dots {
                canvas.dot(pixel, layer.radius, layer.colour, layer.opacity);
                shown[at].extend((layer.kind == POINT).then(|| Datum::at(point)));
            }
            self.draw_mark(canvas, layer, mark);
        }
        shown
    }

    fn draw_mark(&self, canvas: &mut Canvas, layer: &Layer, (shape, points): &Mark) {
        let ([left, right], [bottom, top]) = (self.x.ends(), self.y.ends());
        match shape {
            Shape::Dots => {}
            Shape::Path => self.draw_path(canvas, layer, points),
            Shape::Rule => {
                for &(x, y) in points {
                    let ends =
                        if x.is_nan() { [(left, y), (right, y)] } else { [(x, bottom), (x, top)] };
                    self.draw_path(canvas, layer, &ends);
                }
            }
            Shape::Diagonal => self.draw_path(canvas, layer, &[(left, left), (right, right)]),
            Shape::Area => canvas.polygon(&self.clamped(points), layer.colour, 0.16),
            Shape::Block(colour) => {
                if let [a, b] = self.clamped(points)[..] {
                    canvas.rectangle(a, b, colour.unwrap_or(layer.colour));
                }
            }
        }
    }

    fn draw_path(&self, canvas: &mut Canvas, layer: &Layer, points: &[Point]) {
        let mut runs: Vec<Vec<Point>> = Vec::new();
        for pair in points.windows(2) {
            let Some(ends) = clip(self.shares(pair[0]), self.shares(pair[1])) else { continue };
            let [from, to] = ends.map(|end| self.pixel(end));
            match runs.last_mut().filter(|run| run.last() == Some(&from)) {
                Some(run) => run.push(to),
                None => runs.push(vec![from, to]),
            }
        }
        let stroke = if layer.dashed { Canvas::dashes } else { Canvas::line };
        runs.iter().for_each(|run| stroke(canvas, run, layer.width, layer.colour));
    }

    fn draw_axes(&self, canvas: &mut Canvas, margins: Margins) {
        let ((left, top), (width, height)) = (self.origin, self.size);
        let (right, bottom) = (left + width, top + height);
        let Panel { x, y, title, note, .. } = self.panel;
        let (ticks, upright) = self.x_ticks();
        for (value, label) in &ticks {
            let at = self.pixel((self.x.share(*value), 0.0)).0;
            if x.categories_count().is_none() {
                canvas.line(&[(at, top), (at, bottom)], 0.75, Colour::FAINT);
            }
            canvas.line(&[(at, bottom), (at, bottom + TICK)], 0.75, Colour::INK);
            let (drop, anchor) =
                if upright { (2.0, Anchor::UpEnd) } else { (LINE / 2.0, Anchor::Middle) };
            canvas.text(label, (at, bottom + TICK + drop), anchor, Colour::INK);
        }
        for (value, label) in self.y_ticks() {
            let at = self.pixel((0.0, self.y.share(value))).1;
            canvas.line(&[(left, at), (right, at)], 0.75, Colour::FAINT);
            canvas.line(&[(left - TICK, at), (left, at)], 0.75, Colour::INK);
            canvas.text(&label, (left - TICK - 2.0, at), Anchor::End, Colour::INK);
        }
        canvas.line(&[(left, top), (left, bottom), (right, bottom)], 0.75, Colour::INK);
        let mut write = |text: &str, room, at, anchor, colour| {
            canvas.text(&shorten(text, room), at, anchor, colour);
        };
        let below = (left + width / 2.0, bottom + self.margins().bottom - 3.0 * TICK - LINE / 2.0);
        write(&x.title, width + 50.0, below, Anchor::Middle, Colour::INK);
        let beside = (left - self.margins().left + LINE / 2.0, top + height / 2.0);
        write(&y.title, height + 70.0, beside, Anchor::UpMiddle, Colour::INK);
        let above = top - margins.top + LINE / 2.0 + 2.0;
        write(title, width + 20.0, (left, above), Anchor::Heading, Colour::INK);
        let grey = Colour::GREY.mix(Colour::INK, 0.4);
        write(note, width + 40.0, (left, top - LINE / 2.0 - TICK), Anchor::Start, grey);
    }

    /// The ticks, and whether their labels must stand upright to fit.
    fn x_ticks(&self) -> (Vec<(f64, String)>, bool) {
        let ticks = self.x.ticks((self.size.0 / 55.0).clamp(4.0, 8.0));
        let crowded = (widest(&ticks) + 2.0) * ticks.len() as f64 > self.size.0;
        let upright = crowded && self.panel.x.categories_count().is_some();
        let room = if upright { FONT_SIZE } else { 0.85 * widest(&ticks) };
        (spaced(ticks, room, self.size.0), upright)
    }

    fn y_ticks(&self) -> Vec<(f64, String)> {
        spaced(self.y.ticks((self.size.1 / 42.0).clamp(3.0, 8.0)), FONT_SIZE, self.size.1)
    }

    fn shares(&self, (x, y): Point) -> Point {
        (self.x.share(x), self.y.share(y))
    }

    fn pixel(&self, (x, y): Point) -> Point {
        let down = if self.panel.y.categories_count().is_some() { y } else { 1.0 - y };
        (self.origin.0 + x * self.size.0, self.origin.1 + down * self.size.1)
    }

    /// The points that lie within the axes, each after its pixel.
    fn visible(&self, points: &[Point]) -> impl Iterator<Item = (Point, Point)> {
        let shares = points.iter().map(|&point| (self.shares(point), point));
        let inside = shares.filter(|((x, y), _)| INSIDE.contains(x) && INSIDE.contains(y));
        inside.map(|(shares, point)| (self.pixel(shares), point))
    }

    /// The pixels of a filled shape, pressed into the axes. On a log axis, zero is the low end.
    fn clamped(&self, points: &[Point]) -> Vec<Point> {
        let press = |share: f64| if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
        let shares = points.iter().filter(|(x, y)| !(x + y).is_nan()).map(|&p| self.shares(p));
        shares.map(|(x, y)| self.pixel((press(x), press(y)))).collect()
    }
}

/// The shares of an axis, with room for rounding.
const INSIDE: std::ops::RangeInclusive<f64> = -1e-9..=1.0 + 1e-9;

fn widest(ticks: &[(f64, String)]) -> f64 {
    ticks.iter().map(|(_, label)| text_width(label)).fold(0.0, f64::max)
}

/// Every nth tick, so that each has `room` pixels of the axis's `length`.
fn spaced(ticks: Vec<(f64, String)>, room: f64, length: f64) -> Vec<(f64, String)> {
    let stride = (ticks.len() as f64 * room / length.max(1.0)).ceil() as usize;
    ticks.into_iter().step_by(stride.max(1)).collect()
}

/// The part of a segment within the unit square (Liang–Barsky).
fn clip(a: Point, b: Point) -> Option<[Point; 2]> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, step) in [(a.0, b.0 - a.0), (a.1, b.1 - a.1)] {
        if !step.is_finite() || (step == 0.0 && !INSIDE.contains(&start)) {
            return None;
        }
        if step != 0.0 {
            let [low, high] = [INSIDE.start(), INSIDE.end()].map(|edge| (edge - start) / step);
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        }
    }
    let between = |from: f64, to: f64, t: f64| (from * (1.0 - t) + to * t).clamp(0.0, 1.0);
    (enter <= leave).then(|| [enter, leave].map(|t| (between(a.0, b.0, t), between(a.1, b.1, t))))
}
