//! The random tree along which the panel evolves. All tips are at depth 1.

use itertools::Itertools;
use musicc_core::random::{self, Stream};
use rand::RngExt;

use super::{
    SyntheticDesign,
    families::Catalogue,
    lineage::{Lineage, Traits},
};

/// The range of GC contents, just inside 30–68% so that chance cannot carry a genome outside.
const GC: (f64, f64) = (0.304, 0.676);

struct Node {
    /// The length of the branch that leads here.
    time: f64,
    /// The tips beneath, which are consecutive.
    tips: std::ops::Range<usize>,
    /// Two, or none at a tip.
    children: Vec<Node>,
}

/// The genomes at the tips.
pub(super) fn evolve(design: &SyntheticDesign, catalogue: &Catalogue, seed: u64) -> Vec<Lineage> {
    let stream = &mut random::stream(seed, "tree", &[]);
    let root = Node::grow(0..design.genomes, 0.0, stream);
    let (sizes, gcs) = (root.ranks(stream), root.ranks(stream));
    let traits = sizes.into_iter().zip(gcs).map(|(size, gc)| Traits {
        length: (1e6 * design.min_mb * libm::pow(design.max_mb / design.min_mb, size)).round()
            as usize,
        gc: GC.0 + (GC.1 - GC.0) * gc,
    });
    let traits: Vec<_> = traits.collect();
    root.descend(&Lineage::root(root.traits(&traits), catalogue, stream), &traits, catalogue, seed)
}

/// `count` values from 0 to 1, or 0.5 alone.
pub(super) fn even_steps(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |step| if count == 1 { 0.5 } else { step as f64 / (count - 1) as f64 })
}

impl Node {
    fn grow(tips: std::ops::Range<usize>, parent_depth: f64, stream: &mut Stream) -> Self {
        let left = 1.0 - parent_depth;
        if tips.len() == 1 {
            return Self { time: left, tips, children: Vec::new() };
        }
        // Large clades split soon, which keeps sister tips apart as different species.
        let time = left * stream.random_range(0.3..1.3) / (tips.len() as f64).sqrt();
        let cut = stream.random_range(tips.start + 1..tips.end);
        let children = [tips.start..cut, cut..tips.end]
            .map(|tips| Self::grow(tips, parent_depth + time, stream));
        Self { time, tips, children: children.into() }
    }

    /// For each tip, the rank from 0 to 1 of a trait that drifts along the tree. Ranks make every
    /// panel span the whole range, while relatives stay alike.
    fn ranks(&self, stream: &mut Stream) -> Vec<f64> {
        let mut values = vec![0.0; self.tips.len()];
        self.drift(&mut values, stream);
        let mut ranks = values.clone();
        let order = (0..values.len()).sorted_by(|&a, &b| values[a].total_cmp(&values[b]));
        order.zip(even_steps(values.len())).for_each(|(tip, rank)| ranks[tip] = rank);
        ranks
    }

    fn drift(&self, values: &mut [f64], stream: &mut Stream) {
        let step = self.time.sqrt() * random::normal(stream);
        values[self.tips.clone()].iter_mut().for_each(|value| *value += step);
        self.children.iter().for_each(|child| child.drift(values, stream));
    }

    /// The mean of the tips' traits.
    fn traits(&self, tips: &[Traits]) -> Traits {
        let tips = &tips[self.tips.clone()];
        Traits {
            length: tips.iter().map(|tip| tip.length).sum::<usize>() / tips.len(),
            gc: tips.iter().map(|tip| tip.gc).sum::<f64>() / tips.len() as f64,
        }
    }

    fn descend(
        &self,
        parent: &Lineage,
        tips: &[Traits],
        catalogue: &Catalogue,
        seed: u64,
    ) -> Vec<Lineage> {
        let stream =
            &mut random::stream(seed, "branch", &[self.tips.start as u64, self.tips.end as u64]);
        let lineage = parent.descend(self.time, self.traits(tips), catalogue, stream);
        let [left, right] = &self.children[..] else { return vec![lineage] };
        let descend = |child: &Self| child.descend(&lineage, tips, catalogue, seed);
        let (mut left, right) = rayon::join(|| descend(left), || descend(right));
        left.extend(right);
        left
    }
}
