//! Keeps dense scatters small.

use rustc_hash::FxHashSet;

use super::Point;

/// A scatter with no more points is drawn whole, since each of them may matter.
const SMALL: usize = 200;

/// Thins large scatters, of pixels and what each stands for, until they hold `budget` points together.
///
/// One point stays in each cell of a grid, so outliers and the outline survive. The scatters take
/// turns, so that none hides the others.
pub fn thin<T: Copy>(scatters: &mut [Vec<(Point, T)>], budget: usize) {
    let mut large: Vec<_> = scatters.iter_mut().filter(|points| points.len() > SMALL).collect();
    let mut cell = 1.0;
    while large.iter().map(|points| points.len()).sum::<usize>() > budget.max(SMALL) {
        let mut taken = FxHashSet::default();
        let mut kept = vec![Vec::new(); large.len()];
        for turn in 0..large.iter().map(|points| points.len()).max().unwrap_or(0) {
            for scatter in (0..large.len()).map(|offset| (turn + offset) % large.len()) {
                if let Some(&((x, y), meaning)) = large[scatter].get(turn)
                    && taken.insert(((x / cell) as i32, (y / cell) as i32))
                {
                    kept[scatter].push(((x, y), meaning));
                }
            }
        }
        large.iter_mut().zip(kept).for_each(|(points, kept)| **points = kept);
        cell *= 1.25;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outliers_and_small_scatters_survive() {
        let cloud = (0..10_000).map(|i| (f64::from(i % 100), f64::from(i / 100)));
        let cloud = cloud.chain([(300.0, 300.0)]).zip(0..);
        let mut scatters = [cloud.collect(), vec![((1.0, 1.0), 0); 5]];
        thin(&mut scatters, 500);
        assert!(
            (200..=500).contains(&scatters[0].len())
                && scatters[0].contains(&((300.0, 300.0), 10_000))
        );
        assert_eq!(scatters[1].len(), 5);
    }
}
