//! Linear least squares by modified Gram–Schmidt, whose sums have one order on every processor.

/// A column counts as explained when this share of its length is left, as in R's `lm`.
const TOLERANCE: f64 = 1e-7;

/// Predictors, factored once to fit any number of responses.
///
/// ```
/// use musicc_core::stats::regression::LeastSquares;
/// let line = LeastSquares::with_intercept(3, &[[0.0, 1.0, 2.0]]).coefficients(&[1.0, 3.0, 5.0]);
/// assert!((line[0] - 1.0).abs() < 1e-12 && (line[1] - 2.0).abs() < 1e-12);
/// ```
#[derive(Debug, Clone, Default)]
pub struct LeastSquares {
    axes: Vec<Axis>,
    columns: usize,
}

/// What one column adds to those before it.
#[derive(Debug, Clone)]
struct Axis {
    column: usize,
    direction: Vec<f64>,
    /// The column's coordinates on the earlier axes and, last, on this one.
    coordinates: Vec<f64>,
}

impl LeastSquares {
    /// A model of these columns, without an intercept.
    pub fn new<C: AsRef<[f64]>>(columns: &[C]) -> Self {
        let mut model = Self::default();
        columns.iter().for_each(|column| model.push(column.as_ref()));
        model
    }

    /// A model of an intercept, which comes first, and these columns of `rows` values.
    pub fn with_intercept<C: AsRef<[f64]>>(rows: usize, columns: &[C]) -> Self {
        let mut model = Self::new(&[vec![1.0; rows]]);
        columns.iter().for_each(|column| model.push(column.as_ref()));
        model
    }

    fn push(&mut self, column: &[f64]) {
        let (mut coordinates, mut direction) = self.project(column);
        if !is_negligible(&direction, column) {
            let length = dot(&direction, &direction).sqrt();
            direction.iter_mut().for_each(|value| *value /= length);
            coordinates.push(length);
            self.axes.push(Axis { column: self.columns, direction, coordinates });
        }
        self.columns += 1;
    }

    /// The number of columns that the ones before them do not explain.
    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    /// How much of a row's own value its fit takes: the diagonal of the hat matrix.
    pub fn leverage(&self, row: usize) -> f64 {
        self.axes.iter().map(|axis| axis.direction[row] * axis.direction[row]).sum()
    }

    /// Whether `y` is a combination of the columns, but for rounding.
    pub fn explains(&self, y: &[f64]) -> bool {
        is_negligible(&self.residuals(y), y)
    }

    /// `y` less its fit.
    pub fn residuals(&self, y: &[f64]) -> Vec<f64> {
        self.project(y).1
    }

    /// Each column's coefficient; 0 for a column that the ones before it explain.
    pub fn coefficients(&self, y: &[f64]) -> Vec<f64> {
        let (mut left, _) = self.project(y);
        let mut coefficients = vec![0.0; self.columns];
        for (at, axis) in self.axes.iter().enumerate().rev() {
            coefficients[axis.column] = left[at] / axis.coordinates[at];
            subtract(&mut left, coefficients[axis.column], &axis.coordinates);
        }
        coefficients
    }

    /// The coordinates of `y` on the axes, and its residuals.
    fn project(&self, y: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut left = y.to_vec();
        let coordinates = self.axes.iter().map(|axis| {
            let coordinate = dot(&axis.direction, &left);
            subtract(&mut left, coordinate, &axis.direction);
            coordinate
        });
        (coordinates.collect(), left)
    }
}

/// The sum of the products of paired values.
pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn subtract(from: &mut [f64], times: f64, values: &[f64]) {
    from.iter_mut().zip(values).for_each(|(from, value)| *from -= times * value);
}

fn is_negligible(part: &[f64], whole: &[f64]) -> bool {
    dot(part, part) <= TOLERANCE * TOLERANCE * dot(whole, whole)
}
