//! The random tree along which the panel evolves. All tips are at depth 1.

use itertools::{Itertools, izip};
use musicc_core::random::{self, Stream};
use rand::RngExt;

use super::{SyntheticDesign, families::Catalogue, lineage::Lineage, traits::Traits};

/// As large as the spread of [`Traits::labelled`], so that this correlates at about 0.7 with the
/// closeness of a genome's relative.
const STUDY_NOISE: f64 = 0.15;
/// To save memory, an ancestor is kept only if one in so many of the tips descend from it.
const KEPT_CLADES: usize = 10;

/// The genome at a node of the tree.
#[derive(Debug)]
pub(super) struct Clade {
    pub tips: std::ops::Range<usize>,
    /// The time from it to its tips.
    pub age: f64,
    pub lineage: Lineage,
}

struct Node {
    /// The length of the branch that leads here.
    time: f64,
    /// The tips beneath, which are consecutive.
    tips: std::ops::Range<usize>,
    /// Two, or none at a tip.
    children: Vec<Node>,
}

/// The tips in their order, and the ancestors of the larger clades.
pub(super) fn evolve(
    design: &SyntheticDesign,
    catalogue: &Catalogue,
    seed: u64,
) -> (Vec<Clade>, Vec<Clade>) {
    let (root, tips) = plant(design, seed);
    let stream = &mut random::stream(seed, "root", &[]);
    let first = Lineage::root(Traits::mean(&tips), catalogue, stream);
    let clades = root.descend((&first, 1.0), &tips, catalogue, seed);
    clades.into_iter().partition(|clade| clade.tips.len() == 1)
}

/// The tips, from the one that has the closest relative in a `set` to the one that has the farthest.
/// Well-studied clades have both more labels and more genomes in a reference.
pub(super) fn by_closeness(design: &SyntheticDesign, set: u64, seed: u64) -> Vec<usize> {
    let stream = &mut random::stream(seed, "divergences", &[set]);
    let study = |tip: Traits| tip.labelled + STUDY_NOISE * random::normal(stream);
    let studies = plant(design, seed).1.into_iter().map(study).enumerate();
    studies.sorted_by(|a, b| b.1.total_cmp(&a.1)).map(|(tip, _)| tip).collect()
}

/// The tree, and the traits of its tips.
fn plant(design: &SyntheticDesign, seed: u64) -> (Node, Vec<Traits>) {
    let stream = &mut random::stream(seed, "tree", &[]);
    let root = Node::grow(0..design.genomes, 0.0, stream);
    let [sizes, gcs, labelled] = [(); 3].map(|()| root.ranks(stream));
    let tips = izip!(sizes, gcs, labelled).map(|(size, gc, kos)| Traits::at(design, size, gc, kos));
    (root, tips.collect())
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

    /// The genomes of this node and of those beneath it. The `parent` lived `age` before the tips.
    fn descend(
        &self,
        (parent, age): (&Lineage, f64),
        tips: &[Traits],
        catalogue: &Catalogue,
        seed: u64,
    ) -> Vec<Clade> {
        let stream =
            &mut random::stream(seed, "branch", &[self.tips.start as u64, self.tips.end as u64]);
        let traits = Traits::mean(&tips[self.tips.clone()]);
        let lineage = parent.descend(self.time, traits, catalogue, stream);
        let own = Clade { tips: self.tips.clone(), age: age - self.time, lineage };
        let [left, right] = &self.children[..] else { return vec![Clade { age: 0.0, ..own }] };
        let descend = |child: &Self| child.descend((&own.lineage, own.age), tips, catalogue, seed);
        let (mut clades, right) = rayon::join(|| descend(left), || descend(right));
        clades.extend(right);
        clades.extend((self.tips.len() * KEPT_CLADES >= tips.len()).then_some(own));
        clades
    }
}
