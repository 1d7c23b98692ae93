//! Axes: their ranges and ticks.

use itertools::Itertools;

use super::canvas::shorten;
use crate::thousands;

/// The widest category label, in pixels.
const MAX_LABEL_WIDTH: f64 = 190.0;

/// One axis of a panel. Unless its range is fixed, it spans the data.
#[derive(Debug, Clone)]
pub struct Axis {
    pub(super) title: String,
    kind: Kind,
    range: Option<(f64, f64)>,
    included: Vec<f64>,
    label_width: f64,
}

#[derive(Debug, Clone)]
enum Kind {
    Linear,
    Log,
    Categories(Vec<String>),
}

impl Axis {
    /// A linear axis.
    pub fn linear(title: impl Into<String>) -> Self {
        let (title, included) = (title.into(), Vec::new());
        Self { title, kind: Kind::Linear, range: None, included, label_width: MAX_LABEL_WIDTH }
    }

    /// A logarithmic axis.
    pub fn log(title: impl Into<String>) -> Self {
        Self { kind: Kind::Log, ..Self::linear(title) }
    }

    /// An axis with the `i`th name at position `i`, from the left or from the top.
    pub fn categories(
        title: impl Into<String>,
        names: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let names = names.into_iter().map(|name| name.to_string()).collect();
        Self { kind: Kind::Categories(names), ..Self::linear(title) }
    }

    /// Gives its categories' names half the page, for a panel that has the page to itself.
    pub fn with_long_names(self) -> Self {
        Self { label_width: 2.5 * MAX_LABEL_WIDTH, ..self }
    }

    /// Fixes the range. Marks beyond it are cut off.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    /// Widens the range to hold `value`.
    pub fn include(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    pub(super) fn categories_count(&self) -> Option<usize> {
        if let Kind::Categories(names) = &self.kind { Some(names.len()) } else { None }
    }

    /// The category at `value`, if the axis has categories.
    pub(super) fn category(&self, value: f64) -> Option<&str> {
        let Kind::Categories(names) = &self.kind else { return None };
        names.get(value.round() as usize).filter(|_| value > -0.5).map(String::as_str)
    }

    /// The value in the axis's own even units; NaN if it has no place.
    fn transform(&self, value: f64) -> f64 {
        let value = if matches!(self.kind, Kind::Log) { libm::log10(value) } else { value };
        if value.abs() < 1e300 { value } else { f64::NAN }
    }

    /// Settles the range for these data.
    pub(super) fn scale(&self, data: impl Iterator<Item = f64>) -> Scale<'_> {
        let fixed = match &self.kind {
            Kind::Categories(names) => Some((-0.5, names.len().max(1) as f64 - 0.5)),
            _ => self.range.map(|(low, high)| (self.transform(low), self.transform(high))),
        };
        let distinct = |(low, high): (f64, f64)| high - low > 1e-9 * high.abs().max(1e-290);
        let (low, high) = fixed.filter(|&range| distinct(range)).unwrap_or_else(|| {
            let values = data.chain(self.included.iter().copied()).map(|v| self.transform(v));
            let (low, high) =
                values.filter(|v| !v.is_nan()).minmax().into_option().unwrap_or((0.0, 1.0));
            if !distinct((low, high)) {
                let margin = (0.1 * high.abs()).max(0.5);
                return (low - margin, high + margin);
            }
            let margin = 0.04 * (high - low);
            let from_zero = low == 0.0 && matches!(self.kind, Kind::Linear);
            (if from_zero { low } else { low - margin }, high + margin)
        });
        Scale { axis: self, low, high }
    }
}

/// An axis whose range is settled.
pub struct Scale<'a> {
    pub axis: &'a Axis,
    low: f64,
    high: f64,
}

impl Scale<'_> {
    /// Where `value` lies: 0 at the start, 1 at the end, NaN if nowhere.
    pub fn share(&self, value: f64) -> f64 {
        (self.axis.transform(value) - self.low) / (self.high - self.low)
    }

    /// The values at the two ends.
    pub fn ends(&self) -> [f64; 2] {
        let log = matches!(self.axis.kind, Kind::Log);
        [self.low, self.high].map(|end| if log { libm::exp10(end) } else { end })
    }

    /// About `count` round values with their labels, or every category.
    pub fn ticks(&self, count: f64) -> Vec<(f64, String)> {
        let [low, high] = self.ends();
        let decades = self.high - self.low;
        let values: Vec<f64> = match &self.axis.kind {
            Kind::Categories(names) => {
                let labels = names.iter().map(|name| shorten(name, self.axis.label_width));
                return (0..).map(f64::from).zip(labels).collect();
            }
            Kind::Log if decades > 0.8 => {
                let multiples: &[f64] = match count / decades {
                    3.2.. => &[1.0, 2.0, 5.0],
                    2.0.. => &[1.0, 3.0],
                    _ => &[1.0],
                };
                let stride = (decades / count).ceil().max(1.0) as i32;
                (self.low.floor() as i32..=self.high.ceil() as i32)
                    .filter(|power| power % stride == 0)
                    .flat_map(|power| multiples.iter().map(move |m| m * libm::exp10(power.into())))
                    .collect()
            }
            _ => {
                let rough = (high - low) / count;
                let power = libm::exp10(libm::log10(rough).floor());
                let multiple = [1.0, 2.0, 5.0].into_iter().find(|m| m * power * 1.3 >= rough);
                let step = power * multiple.unwrap_or(10.0);
                (0..=2 * count as u32 + 1)
                    .map(|i| ((low / step).floor() + f64::from(i)) * step)
                    .collect()
            }
        };
        let shown = values.into_iter().filter(|&v| (-1e-6..=1.0 + 1e-6).contains(&self.share(v)));
        shown.map(|value| (value, label(value))).collect()
    }
}

/// The shortest text for a round value.
pub fn label(value: f64) -> String {
    // Multiples of a step carry rounding noise in their last digits.
    let value = format!("{value:.9e}").parse().unwrap_or(value) + 0.0;
    match f64::abs(value) {
        0.0 | 1e-4..1e4 => value.to_string(),
        1e4..=1e6 if value > 0.0 && value.fract() == 0.0 => thousands(value as u64),
        _ => format!("{value:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, data: [f64; 2]) -> Vec<String> {
        axis.scale(data.into_iter()).ticks(5.0).into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(&Axis::linear(""), [0.0, 0.41]), ["0", "0.1", "0.2", "0.3", "0.4"]);
        assert_eq!(labels(&Axis::log(""), [0.01, 20.0]), ["0.01", "0.1", "1", "10"]);
        assert_eq!(labels(&Axis::log(""), [1e4, 1e5]), ["10,000", "20,000", "50,000", "100,000"]);
    }
}
