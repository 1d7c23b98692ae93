//! Joins exons that have ids of their own into the gene that is their parent.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Assembly, features::Cds};
use crate::genome::Strand;

/// Replaces the children of each parent by one CDS of the parent's id, where they can be its exons.
pub(super) fn join(all: Vec<Cds>, assembly: &Assembly<'_>) -> Vec<Cds> {
    let children = all.iter().enumerate().flat_map(|(at, cds)| {
        let parents = cds.parents.iter().filter(|parent| assembly.features.is_gene(parent));
        parents.map(move |parent| ((parent, &cds.sequence, cds.strand == Strand::Forward), at))
    });
    // The genes that take the place of each exon: the first has them, and the others none.
    let mut joined: BTreeMap<usize, Vec<Cds>> = BTreeMap::new();
    let families = children.into_group_map().into_iter().filter(|(_, places)| places.len() > 1);
    for ((parent, ..), places) in families.sorted() {
        let (first, exons) = (&all[places[0]], places.iter().map(|&at| &all[at]));
        let pieces = exons.clone().flat_map(|exon| &exon.pieces).map(|(piece, _)| piece);
        if !assembly.site(first).is_ok_and(|site| site.are_exons(pieces)) {
            continue;
        }
        let (id, parents) = (parent.clone(), vec![parent.clone()]);
        let mut gene = Cds { id, parents, pieces: Vec::new(), ..first.clone() };
        for exon in exons {
            gene.fault = gene.fault.or_else(|| exon.fault.clone());
            for (piece, mut attributes) in exon.pieces.iter().cloned() {
                attributes.aliases.push(exon.id.clone());
                gene.pieces.push((piece, attributes));
            }
        }
        places.iter().for_each(|&at| _ = joined.entry(at).or_default());
        joined.entry(places[0]).or_default().push(gene);
    }
    all.into_iter()
        .enumerate()
        .flat_map(|(at, cds)| joined.remove(&at).unwrap_or_else(|| vec![cds]))
        .collect()
}
