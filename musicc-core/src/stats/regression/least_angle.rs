//! Least-angle regression (Efron, Hastie, Johnstone & Tibshirani 2004, Ann Stat 32:407), used only
//! to choose a penalty.
//!
//! It follows scikit-learn's `lars_path`, on which MUSiCC 1.0.4 rests, in one departure from the
//! paper: after a weight has crossed zero, its variable's sign is reversed and the next step adds no
//! variable. On real tables that shifts the chosen penalty by more than the random folds do.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::{Fold, add_scaled, product};

/// A variable with less of its own variance than this repeats those in the model.
const DEGENERATE: f64 = 1e-10;
/// The default `max_iter` of `lars_path`.
const MOST_STEPS: usize = 500;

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
        let mut path = Path::new(self, y, fold);
        let mut best = Knot { penalty: 0.0, error: f64::INFINITY };
        let mut crossed = false;
        for _ in 0..MOST_STEPS {
            let strength = |&at: &usize| path.state[path.waiting[at]].abs();
            let next = (0..path.waiting.len()).max_by(|a, b| strength(a).total_cmp(&strength(b)));
            let level = next.as_ref().map_or(0.0, strength);
            let error = path.state[2 * path.variables..].iter().map(|miss| miss * miss).sum();
            if error < best.error {
                best = Knot { penalty: level / fold.train.len() as f64, error };
            }
            let Some(next) = next.filter(|_| level > 0.0) else { break };
            if !crossed {
                path.enter(next);
            }
            crossed = path.advance(level);
        }
        best
    }
}

/// A point on the path.
///
/// Its vectors have three parts: each variable's correlation with the residual, each variable's
/// weight (negated), and each held-out residual. A step subtracts `direction` from `state`.
struct Path<'a> {
    gram: &'a Array2<f64>,
    held_out: Vec<Vec<f64>>,
    variables: usize,
    state: Vec<f64>,
    direction: Vec<f64>,
    /// One orthonormal vector for each variable in the model.
    basis: Vec<f64>,
    waiting: Vec<usize>,
    signs: Vec<f64>,
}

impl<'a> Path<'a> {
    fn new(design: &'a LeastAngle<'_>, y: ArrayView1<'_, f64>, fold: &Fold) -> Self {
        let variables = design.x.ncols();
        let mut state = vec![0.0; 2 * variables];
        for &i in &fold.train {
            state.iter_mut().zip(design.x.row(i)).for_each(|(sum, x)| *sum += y[i] * x);
        }
        state.extend(fold.test.iter().map(|&i| y[i]));
        Self {
            gram: &design.gram,
            held_out: fold.test.iter().map(|&i| design.x.row(i).to_vec()).collect(),
            variables,
            direction: vec![0.0; state.len()],
            basis: Vec::with_capacity(variables * state.len()),
            state,
            waiting: (0..variables).collect(),
            signs: vec![0.0; variables],
        }
    }

    /// Moves the variable at this place among those waiting into the model.
    fn enter(&mut self, place: usize) {
        let (j, width) = (self.waiting.swap_remove(place), self.state.len());
        let mut row = Vec::with_capacity(width);
        row.extend(self.gram.row(j));
        self.held_out.iter().for_each(|x| add_scaled(&mut row, -x[j], x));
        row.resize(2 * self.variables, 0.0);
        row[self.variables + j] = 1.0;
        row.extend(self.held_out.iter().map(|x| x[j]));
        self.basis.chunks_exact(width).for_each(|vector| add_scaled(&mut row, -vector[j], vector));
        if row[j] > DEGENERATE * self.gram[[j, j]] {
            let scale = 1.0 / row[j].sqrt();
            row.iter_mut().for_each(|value| *value *= scale);
            self.signs[j] = self.state[j].signum();
            let weight = (self.signs[j] - self.direction[j]) * scale;
            add_scaled(&mut self.direction, weight, &row);
            self.basis.extend_from_slice(&row);
        }
    }

    /// Steps until a waiting variable's correlation meets the falling `level`, and says whether a
    /// weight crossed zero on the way.
    fn advance(&mut self, level: f64) -> bool {
        let mut step = level;
        for &k in &self.waiting {
            for sign in [1.0, -1.0] {
                let reach = (level - sign * self.state[k]) / (1.0 - sign * self.direction[k]);
                step = if reach > 0.0 && reach < step { reach } else { step };
            }
        }
        let weights = self.variables..2 * self.variables;
        let zeros = weights.map(|at| (self.state[at] / self.direction[at], at));
        let first = zeros
            .filter(|&(reach, _)| reach > 0.0 && reach < step)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        add_scaled(&mut self.state, -step, &self.direction);
        if let Some((_, at)) = first {
            let sign = &mut self.signs[at - self.variables];
            *sign = -*sign;
            for vector in self.basis.chunks_exact(self.state.len()) {
                add_scaled(&mut self.direction, 2.0 * *sign * vector[at], vector);
            }
        }
        first.is_some()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::{
        super::{fixture, labelled_folds},
        *,
    };

    #[test]
    fn the_best_knots_match_scikit_learn() {
        let data = fixture("least-angle-data.tsv");
        let folds: Vec<_> =
            labelled_folds(&(0..data.nrows()).map(|i| i % 5).collect::<Vec<_>>()).collect();
        let paths = LeastAngle::new(data.slice(s![.., ..35]));
        for row in fixture("least-angle.tsv").rows() {
            let knot = paths.best_knot(data.column(35 + row[0] as usize), &folds[row[1] as usize]);
            assert!(
                (knot.penalty - row[2]).abs() < 1e-9 && (knot.error - row[3]).abs() < 1e-9,
                "{knot:?} against {row}"
            );
        }
    }
}
