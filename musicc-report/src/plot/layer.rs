//! What a panel shows. Each kind of layer is a few simple marks in data coordinates.

use itertools::Itertools;
use musicc_core::stats::summary::{mean, quantile};
use ndarray::{ArrayView2, s};

use super::{Colour, Point, Ramp};

/// A larger heat map is averaged down to this many rows and columns.
const MAX_HEAT_CELLS: usize = 100;

#[derive(Debug, Clone)]
pub enum Mark {
    Dots(Vec<Point>),
    Path(Vec<Point>),
    /// A translucent polygon.
    Area(Vec<Point>),
    /// An opaque rectangle, in the layer's colour unless it has its own.
    Block(Vec<Point>, Option<Colour>),
    Text(Vec<Point>, String),
    /// A line across the panel; the coordinate along which it runs is NaN.
    Rule(Vec<Point>),
    Diagonal,
}

impl Mark {
    pub fn points(&self) -> &[Point] {
        match self {
            Self::Dots(p) | Self::Path(p) | Self::Area(p) | Self::Rule(p) => p,
            Self::Block(p, _) | Self::Text(p, _) => p,
            Self::Diagonal => &[],
        }
    }

    fn transpose(&mut self) {
        match self {
            Self::Dots(p)
            | Self::Path(p)
            | Self::Area(p)
            | Self::Rule(p)
            | Self::Block(p, _)
            | Self::Text(p, _) => {
                p.iter_mut().for_each(|point| *point = (point.1, point.0));
            }
            Self::Diagonal => {}
        }
    }
}

/// Marks of one colour, with at most one entry in the legend.
#[derive(Debug, Clone)]
pub struct Layer {
    pub(super) marks: Vec<Mark>,
    pub(super) colour: Colour,
    pub(super) label: Option<String>,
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
            ramp: None,
            radius: 3.0,
            width: 1.5,
            opacity: 1.0,
            dashed: false,
        }
    }

    /// A scatter of `(x, y)`. Where thousands overlap, only enough are drawn to show the shape.
    pub fn points(points: impl IntoIterator<Item = Point>) -> Self {
        let points: Vec<_> = points.into_iter().collect();
        let (radius, opacity) = if points.len() > 200 { (1.75, 0.6) } else { (3.0, 0.85) };
        Self { radius, opacity, ..Self::of([Mark::Dots(points)]) }
    }

    /// A line through `(x, y)`, in order. A missing value breaks it.
    pub fn line(points: impl IntoIterator<Item = Point>) -> Self {
        Self::of([Mark::Path(points.into_iter().collect())])
    }

    /// A dot with an error bar for each `(x, value, low, high)`.
    pub fn intervals(items: impl IntoIterator<Item = (f64, f64, f64, f64)>) -> Self {
        Self::of(items.into_iter().flat_map(|(x, value, low, high)| {
            [Mark::Dots(vec![(x, value)]), Mark::Path(vec![(x, low), (x, high)])]
        }))
    }

    /// A shaded band through `(x, low, high)`, in order.
    pub fn band(items: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let (lower, upper): (Vec<_>, Vec<_>) = items
            .into_iter()
            .filter(|(x, low, high)| (x + low + high).is_finite())
            .map(|(x, low, high)| ((x, low), (x, high)))
            .unzip();
        Self::of([Mark::Area(lower.into_iter().chain(upper.into_iter().rev()).collect())])
    }

    /// A box plot at `x` with its points: quartiles, median, and whiskers to the last value within
    /// 1.5 box lengths. `width` is about 0.6 for one box per category.
    pub fn boxplot(x: f64, width: f64, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().filter(|v| v.is_finite()).collect();
        // Multiples of the golden ratio spread the points evenly, with no random draw.
        let jitter = |i: usize| ((0.5 + i as f64 * 0.618_034).fract() - 0.5) * 0.7 * width;
        let dots = values.iter().enumerate().map(|(i, &v)| (x + jitter(i), v)).collect();
        let [q1, median, q3] = [0.25, 0.5, 0.75].map(|share| quantile(&mut values, share));
        let fences = q1 - 1.5 * (q3 - q1)..=q3 + 1.5 * (q3 - q1);
        let inside = values.iter().copied().filter(|v| fences.contains(v));
        let (low, high) = inside.minmax().into_option().unwrap_or((q1, q3));
        let (left, right) = (x - width / 2.0, x + width / 2.0);
        let outline = vec![(left, q1), (right, q1), (right, q3), (left, q3), (left, q1)];
        let marks = [
            Mark::Area(outline.clone()),
            Mark::Dots(dots),
            Mark::Path(outline),
            Mark::Path(vec![(left, median), (right, median)]),
            Mark::Path(vec![(x, low), (x, q1)]),
            Mark::Path(vec![(x, q3), (x, high)]),
        ];
        Self { radius: 1.5, width: 1.25, opacity: 0.4, ..Self::of(marks) }
    }

    /// A bar from zero for each `(x, height)`, one per category.
    pub fn bars(items: impl IntoIterator<Item = Point>) -> Self {
        Self::blocks(items.into_iter().map(|(x, height)| ((x - 0.35, 0.0), (x + 0.35, height))))
    }

    /// Rectangles given by opposite corners, for grouped or stacked bars.
    pub fn blocks(corners: impl IntoIterator<Item = (Point, Point)>) -> Self {
        Self::of(corners.into_iter().map(|(a, b)| Mark::Block(vec![a, b], None)))
    }

    /// Counts of the values in `bins` equal bins from `low` to `high`.
    pub fn histogram(
        values: impl IntoIterator<Item = f64>,
        (low, high): (f64, f64),
        bins: usize,
    ) -> Self {
        let mut counts = vec![0.0; bins.max(1)];
        let (last, step) = (counts.len() - 1, (high - low) / counts.len() as f64);
        for value in values.into_iter().filter(|v| (low..=high).contains(v)) {
            counts[(((value - low) / step) as usize).min(last)] += 1.0;
        }
        let starts = (0..).map(|bin| low + f64::from(bin) * step);
        Self::blocks(
            starts.zip(counts).map(|(x, n)| ((x + 0.04 * step, 0.0), (x + 0.96 * step, n))),
        )
    }

    /// A heat map of `values[[y, x]]`, for two category axes. Its label names the colour bar.
    pub fn heat(values: ArrayView2<'_, f64>, ramp: Ramp) -> Self {
        let spans = |length: usize| {
            let step = length.div_ceil(MAX_HEAT_CELLS).max(1);
            (0..length).step_by(step).map(move |start| (start, length.min(start + step)))
        };
        let cells = spans(values.nrows()).cartesian_product(spans(values.ncols()));
        let marks = cells.map(|((top, bottom), (left, right))| {
            let cell = values.slice(s![top..bottom, left..right]);
            let known: Vec<f64> = cell.iter().copied().filter(|v| !v.is_nan()).collect();
            let corner = |x: usize, y: usize| (x as f64 - 0.5, y as f64 - 0.5);
            Mark::Block(vec![corner(left, top), corner(right, bottom)], Some(ramp.of(mean(&known))))
        });
        Self { ramp: Some(ramp), ..Self::of(marks) }
    }

    /// Texts centred on `(x, y)`.
    pub fn texts(items: impl IntoIterator<Item = (f64, f64, impl ToString)>) -> Self {
        Self::of(items.into_iter().map(|(x, y, text)| Mark::Text(vec![(x, y)], text.to_string())))
            .colour(Colour::INK)
    }

    /// A dashed reference line at `y`.
    pub fn horizontal_rule(y: f64) -> Self {
        Self::reference(Mark::Rule(vec![(f64::NAN, y)]))
    }

    /// A dashed reference line at `x`.
    pub fn vertical_rule(x: f64) -> Self {
        Self::horizontal_rule(x).horizontal()
    }

    /// The dashed line y = x, for two axes of the same kind.
    pub fn diagonal() -> Self {
        Self::reference(Mark::Diagonal)
    }

    fn reference(mark: Mark) -> Self {
        Self { width: 1.0, ..Self::of([mark]) }.colour(Colour::GREY).dashed()
    }

    /// Swaps x and y: for bars, boxes and intervals with the categories down the side.
    pub fn horizontal(mut self) -> Self {
        self.marks.iter_mut().for_each(Mark::transpose);
        self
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

    /// Dashes the lines.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }
}
