//! What a panel shows. Each kind of layer is a few simple marks in data coordinates.

use itertools::Itertools;
use musicc_core::stats::summary::{finite, known, mean, quantile};
use ndarray::{ArrayView2, s};

use super::{Colour, Point, data::Datum};

/// A larger heat map is averaged down to this many rows and columns.
const MAX_HEAT_CELLS: usize = 100;
/// The kind of a scatter, whose data are the points that are drawn.
pub const POINT: &str = "point";

/// A shape through some points.
pub type Mark = (Shape, Vec<Point>);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Dots,
    Path,
    /// A translucent polygon.
    Area,
    /// An opaque rectangle, in the layer's colour unless it has its own.
    Block(Option<Colour>),
    /// A line across the panel; the coordinate along which it runs is NaN.
    Rule,
    Diagonal,
}

/// A colour bar: the values at its ends, and the colour at each share of the way.
#[derive(Debug, Clone, Copy)]
pub struct Ramp {
    pub ends: (f64, f64),
    pub colour: fn(f64) -> Colour,
}

/// Marks of one colour, with at most one entry in the legend.
#[derive(Debug, Clone)]
pub struct Layer {
    pub(super) marks: Vec<Mark>,
    pub(super) colour: Colour,
    pub(super) label: Option<String>,
    /// What the saved data call the layer, if not by its label.
    pub(super) name: Option<String>,
    /// What they call its marks.
    pub(super) kind: &'static str,
    /// The values that the marks stand for.
    pub(super) data: Vec<Datum>,
    pub(super) ramp: Option<Ramp>,
    pub(super) radius: f64,
    pub(super) width: f64,
    pub(super) opacity: f64,
    pub(super) dashed: bool,
}

impl Layer {
    fn of(marks: impl IntoIterator<Item = Mark>) -> Self {
        Self {
            marks: marks.into_iter().collect(),
            colour: Colour::series(0),
            label: None,
            name: None,
            kind: POINT,
            data: Vec::new(),
            ramp: None,
            radius: 3.0,
            width: 1.5,
            opacity: 1.0,
            dashed: false,
        }
    }

    fn showing(self, kind: &'static str, data: impl IntoIterator<Item = Datum>) -> Self {
        Self { kind, data: data.into_iter().collect(), ..self }
    }

    /// A scatter of `(x, y)`. Where thousands overlap, only enough are drawn to show the shape.
    pub fn points(points: impl IntoIterator<Item = Point>) -> Self {
        let points: Vec<_> = points.into_iter().collect();
        let (radius, opacity) = if points.len() > 200 { (1.75, 0.6) } else { (3.0, 0.85) };
        Self { radius, opacity, ..Self::of([(Shape::Dots, points)]) }
    }

    /// A line through `(x, y)`, in order. A missing value breaks it.
    pub fn line(points: impl IntoIterator<Item = Point>) -> Self {
        let points = Vec::from_iter(points);
        Self::of([(Shape::Path, points.clone())]).showing("line", points.into_iter().map(Datum::at))
    }

    /// A dot with an error bar for each `(x, value, low, high)`.
    pub fn intervals(items: impl IntoIterator<Item = (f64, f64, f64, f64)>) -> Self {
        let items = Vec::from_iter(items);
        let marks = items.iter().flat_map(|&(x, value, low, high)| {
            [(Shape::Dots, vec![(x, value)]), (Shape::Path, vec![(x, low), (x, high)])]
        });
        let data = items.iter().map(|&(x, y, low, high)| Datum { low, high, ..Datum::at((x, y)) });
        Self::of(marks).showing("interval", data)
    }

    /// A shaded band through `(x, low, high)`, in order.
    pub fn band(items: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let finite = items.into_iter().filter(|(x, low, high)| (x + low + high).is_finite());
        let (lower, upper): (Vec<_>, Vec<_>) =
            finite.map(|(x, low, high)| ((x, low), (x, high))).unzip();
        let outline = lower.iter().chain(upper.iter().rev()).copied().collect();
        let datum = |((x, low), (_, high))| Datum { low, high, ..Datum::at((x, f64::NAN)) };
        Self::of([(Shape::Area, outline)]).showing("band", lower.into_iter().zip(upper).map(datum))
    }

    /// A box plot at `x` with its points: quartiles, median, and whiskers to the last value within
    /// 1.5 box lengths. `width` is about 0.6 for one box per category.
    pub fn boxplot(x: f64, width: f64, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values = finite(values);
        // Multiples of the golden ratio spread the points evenly, with no random draw.
        let jitter = |i: usize| ((0.5 + i as f64 * 0.618_034).fract() - 0.5) * 0.7 * width;
        let dots = values.iter().enumerate().map(|(i, &v)| (x + jitter(i), v)).collect();
        let data = values.iter().map(|&value| Datum::at((x, value))).collect_vec();
        let [q1, median, q3] = [0.25, 0.5, 0.75].map(|share| quantile(&mut values, share));
        let fences = q1 - 1.5 * (q3 - q1)..=q3 + 1.5 * (q3 - q1);
        let inside = values.iter().copied().filter(|v| fences.contains(v));
        let (low, high) = inside.minmax().into_option().unwrap_or((q1, q3));
        let (left, right) = (x - width / 2.0, x + width / 2.0);
        let outline = vec![(left, q1), (right, q1), (right, q3), (left, q3), (left, q1)];
        let marks = [
            (Shape::Area, outline.clone()),
            (Shape::Dots, dots),
            (Shape::Path, outline),
            (Shape::Path, vec![(left, median), (right, median)]),
            (Shape::Path, vec![(x, low), (x, q1)]),
            (Shape::Path, vec![(x, q3), (x, high)]),
        ];
        Self { radius: 1.5, width: 1.25, opacity: 0.4, ..Self::of(marks) }.showing("box", data)
    }

    /// A bar from zero for each `(x, height)`, one per category.
    pub fn bars(items: impl IntoIterator<Item = Point>) -> Self {
        let items = Vec::from_iter(items);
        Self::blocks(items.iter().map(|&(x, height)| ((x - 0.35, 0.0), (x + 0.35, height))))
            .showing("bar", items.into_iter().map(Datum::at))
    }

    /// Rectangles given by opposite corners, for grouped or stacked bars.
    pub fn blocks(corners: impl IntoIterator<Item = (Point, Point)>) -> Self {
        let corners = Vec::from_iter(corners);
        let marks = corners.iter().map(|&(a, b)| (Shape::Block(None), vec![a, b]));
        let data = corners.iter().flat_map(|&(a, b)| [a, b].map(Datum::at));
        Self::of(marks).showing("corner", data)
    }

    /// A heat map of `values[[y, x]]`, for two category axes: blue at `low` and below, red at
    /// `high` and above. Its label names the colour bar.
    pub fn heat(values: ArrayView2<'_, f64>, (low, high): (f64, f64)) -> Self {
        let spans = |length: usize| {
            let step = length.div_ceil(MAX_HEAT_CELLS).max(1);
            (0..length).step_by(step).map(move |start| (start, length.min(start + step)))
        };
        let cells = spans(values.nrows()).cartesian_product(spans(values.ncols()));
        let marks = cells.map(|((top, bottom), (left, right))| {
            let value = mean(&known(values.slice(s![top..bottom, left..right])));
            let share = (value - low) / (high - low);
            let colour = if value.is_nan() { Colour::MISSING } else { Colour::heat(share) };
            let corner = |x: usize, y: usize| (x as f64 - 0.5, y as f64 - 0.5);
            let mark = (Shape::Block(Some(colour)), vec![corner(left, top), corner(right, bottom)]);
            (mark, Datum { value, ..Datum::at((left as f64, top as f64)) })
        });
        let (marks, data): (Vec<_>, Vec<_>) = marks.unzip();
        let ramp = Some(Ramp { ends: (low, high), colour: Colour::heat });
        Self { ramp, ..Self::of(marks) }.showing("cell", data)
    }

    /// The colour bar of layers that [`Colour::gradient`] colours, from `low` to `high`.
    pub fn colour_bar(label: impl Into<String>, (low, high): (f64, f64)) -> Self {
        let ramp = Some(Ramp { ends: (low, high), colour: Colour::gradient });
        Self { ramp, ..Self::of([]) }.label(label)
    }

    /// A dashed reference line at `y`.
    pub fn horizontal_rule(y: f64) -> Self {
        Self::reference((Shape::Rule, vec![(f64::NAN, y)]))
    }

    /// A dashed reference line at `x`.
    pub fn vertical_rule(x: f64) -> Self {
        Self::horizontal_rule(x).horizontal()
    }

    /// The dashed line y = x, for two axes of the same kind.
    pub fn diagonal() -> Self {
        Self::reference((Shape::Diagonal, Vec::new()))
    }

    fn reference(mark: Mark) -> Self {
        Self { width: 1.0, colour: Colour::GREY, dashed: true, ..Self::of([mark]) }
    }

    /// Leaves out the dots: for a box plot whose values are too many, or are drawn apart.
    pub fn without_dots(mut self) -> Self {
        self.marks.retain(|mark| mark.0 != Shape::Dots);
        self
    }

    /// Swaps x and y: for bars, boxes and intervals with the categories down the side.
    pub fn horizontal(mut self) -> Self {
        self.marks.iter_mut().flat_map(|mark| &mut mark.1).for_each(|p| *p = (p.1, p.0));
        self.data.iter_mut().for_each(|datum| datum.at = (datum.at.1, datum.at.0));
        self
    }

    /// Draws each x at another place, so that layers do not hide each other. The saved data keep it.
    pub fn set_apart(mut self, place: impl Fn(f64) -> f64) -> Self {
        self.marks.iter_mut().flat_map(|mark| &mut mark.1).for_each(|p| p.0 = place(p.0));
        self
    }

    /// Names the layer in the saved data, with no entry in the legend.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets the colour.
    pub fn colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    /// Names the layer in the figure's legend. Equal labels share one entry.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Multiplies the size of dots and the width of lines.
    pub fn size(self, factor: f64) -> Self {
        Self { radius: self.radius * factor, width: self.width * factor, ..self }
    }
}
