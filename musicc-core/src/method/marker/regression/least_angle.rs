//! Least-angle regression (Efron, Hastie, Johnstone & Tibshirani 2004, Ann Stat 32:407), used only
//! to choose a penalty.
//!
//! The path is followed through the correlations and the held-out residuals alone. Each variable
//! that enters adds one row to a Cholesky factor, and the weights are never formed.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::{Fold, add_scaled, product};

/// A variable with less of its own variance than this repeats those in the model.
const DEGENERATE: f64 = 1e-10;

/// A design, with the sums of products of its columns.
#[derive(Debug)]
pub struct LeastAngle<'a> {
    x: ArrayView2<'a, f64>,
    gram: Array2<f64>,
}

/// A corner of the path.
#[derive(Debug, Clone, Copy)]
pub struct Knot {
    /// The lasso penalty at which it lies.
    pub penalty: f64,
    /// The sum of squared held-out residuals.
    pub error: f64,
}

impl<'a> LeastAngle<'a> {
    pub fn new(x: ArrayView2<'a, f64>) -> Self {
        Self { x, gram: product(x.t(), x) }
    }

    /// The knot, on the path of the fold's training part without an intercept, that best predicts
    /// its test part.
    pub fn best_knot(&self, y: ArrayView1<'_, f64>, fold: &Fold) -> Knot {
        let variables = self.x.ncols();
        let width = variables + fold.test.len();
        let held_out: Vec<_> = fold.test.iter().map(|&i| self.x.row(i).to_vec()).collect();
        // Each vector holds one value per variable, then one per held-out observation.
        let mut state = vec![0.0; variables];
        for &i in &fold.train {
            state.iter_mut().zip(self.x.row(i)).for_each(|(sum, x)| *sum += y[i] * x);
        }
        state.extend(fold.test.iter().map(|&i| y[i]));
        let mut direction = vec![0.0; width];
        let mut factor = Vec::with_capacity(variables * width);
        let mut waiting: Vec<_> = (0..variables).collect();

        let knot = |level: f64, state: &[f64]| Knot {
            penalty: level / fold.train.len() as f64,
            error: state[variables..].iter().map(|miss| miss * miss).sum(),
        };
        let mut level = state[..variables].iter().fold(0.0, |most, c| c.abs().max(most));
        let mut best = knot(level, &state);
        let mut entering = state[..variables].iter().position(|c| c.abs() == level);
        let mut row = Vec::with_capacity(width);
        while let Some(at) = entering.filter(|_| level > 0.0) {
            let j = waiting.swap_remove(at);
            row.clear();
            row.extend(self.gram.row(j));
            held_out.iter().for_each(|x| add_scaled(&mut row, -x[j], x));
            row.extend(held_out.iter().map(|x| x[j]));
            factor.chunks_exact(width).for_each(|f: &[f64]| add_scaled(&mut row, -f[j], f));
            if row[j] > DEGENERATE * self.gram[[j, j]] {
                let scale = 1.0 / row[j].sqrt();
                row.iter_mut().for_each(|value| *value *= scale);
                let weight = (state[j].signum() - direction[j]) * scale;
                add_scaled(&mut direction, weight, &row);
                factor.extend_from_slice(&row);
            }
            let mut step = level;
            entering = None;
            for (at, &k) in waiting.iter().enumerate() {
                for sign in [1.0, -1.0] {
                    let reach = (level - sign * state[k]) / (1.0 - sign * direction[k]);
                    if reach > 0.0 && reach < step {
                        (step, entering) = (reach, Some(at));
                    }
                }
            }
            add_scaled(&mut state, -step, &direction);
            level -= step;
            let next = knot(level, &state);
            best = if next.error < best.error { next } else { best };
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn an_orthogonal_design_gives_soft_thresholds() {
        // The training correlations are 3, 2 and 1, so the weights at the knots are (0, 0, 0),
        // (1, 0, 0), (2, -1, 0) and (3, -2, 1). The held-out value is met at the third.
        let x = array![[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, -1.0, 1.0]];
        let fold = Fold { train: vec![0, 1, 2], test: vec![3] };
        let knot = LeastAngle::new(x.view()).best_knot(array![3.0, -2.0, 1.0, 3.0].view(), &fold);
        assert!((knot.penalty - 1.0 / 3.0).abs() < 1e-12 && knot.error < 1e-20, "{knot:?}");
    }
}
