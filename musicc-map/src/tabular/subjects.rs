//! What is known of the proteins that hits name.

use std::borrow::Cow;

use itertools::Itertools;
use musicc_core::{
    Error, Ko, Remedy, Result,
    genome::{Labels, Proteome, ids},
    markers,
};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    alphabet::encode,
    index::{Index, partial},
    tally::{Catalog, gene_bases},
    taxonomy::{Lineages, Taxonomy},
};

/// The reference that another aligner searched.
#[derive(Debug)]
pub struct Subjects<'a> {
    catalog: Catalog,
    known: Known<'a>,
}

#[derive(Debug)]
enum Known<'a> {
    /// Every protein, by id; `None` where proteins that differ share one.
    Proteins { by_id: FxHashMap<Cow<'a, str>, Option<Subject<'a>>>, example: &'a str },
    /// Only the labelled proteins' KOs.
    Labels(&'a Labels),
}

/// A protein's KOs, as places in the catalog, and its length in residues.
#[derive(Debug, Clone)]
pub(super) struct Subject<'a> {
    pub kos: Cow<'a, [u32]>,
    pub residues: f64,
    /// How many times as long its whole gene is.
    pub pieces: f64,
    /// The genomes that have it under this id; none if they are unknown.
    pub genomes: Cow<'a, [u32]>,
}

impl<'a> Subjects<'a> {
    /// The proteins of an index.
    pub fn of_index(index: &'a Index) -> Result<Self> {
        let proteins = (0..index.protein_count() as u32).map(|protein| {
            let (kos, genome) = (index.kos_of(protein).into(), index.genome_of(protein));
            let residues = index.protein_length(protein).into();
            let pieces = gene_bases(index.gene_length(protein).into()) / gene_bases(residues);
            let subject = Subject { kos, residues, pieces, genomes: vec![genome].into() };
            (index.genome_name(genome), index.protein_name(protein), subject)
        });
        Ok(Self { catalog: Catalog::of_index(index)?, known: Known::of(proteins) })
    }

    /// Labelled proteins that were never indexed.
    pub fn of_proteomes(proteomes: &'a [Proteome]) -> Self {
        let all = (proteomes.iter().enumerate())
            .flat_map(|(genome, one)| one.proteins.iter().map(move |protein| (genome, protein)));
        let shapes = all.clone().map(|(genome, protein)| partial::Shape {
            genome: genome as u32,
            length: protein.residues.len() as u32,
            first: protein.residues.first().map(|&letter| encode(letter)),
            ko: protein.kos.first().copied(),
        });
        let wholes = partial::gene_lengths(&vec![0; proteomes.len()], shapes);
        let all = all.enumerate().map(|(at, (genome, protein))| {
            (
                genome,
                protein,
                wholes.get(at).map_or(protein.residues.len(), |&whole| whole as usize),
            )
        });
        let lengths = all
            .clone()
            .flat_map(|(_, protein, whole)| protein.kos.iter().map(move |&ko| (ko, whole)));
        let (kos, mean_lengths): (Vec<Ko>, _) = lengths
            .into_group_map()
            .into_iter()
            .sorted()
            .map(|(ko, residues)| {
                (ko, gene_bases(residues.iter().sum::<usize>() as f64 / residues.len() as f64))
            })
            .unzip();
        let known = Known::of(all.map(|(genome, protein, whole)| {
            let subject = Subject {
                kos: places(&kos, &protein.kos),
                residues: protein.residues.len() as f64,
                pieces: gene_bases(whole as f64) / gene_bases(protein.residues.len() as f64),
                genomes: vec![genome as u32].into(),
            };
            (proteomes[genome].name.as_str(), protein.id.as_str(), subject)
        }));
        let genomes = proteomes.iter().map(|Proteome { name, proteins }| {
            (
                &**name,
                proteins.iter().map(|protein| gene_bases(protein.residues.len() as f64)).sum(),
            )
        });
        let taxonomy = Taxonomy::new(genomes, &Lineages::new());
        Self { catalog: Catalog::new(kos, mean_lengths).with_taxonomy(taxonomy), known }
    }

    /// Labels alone. The hits must give the proteins' lengths.
    pub fn of_labels(labels: &'a Labels) -> Self {
        let kos = labels.all_kos().unique().sorted().collect_vec();
        let published = kos
            .iter()
            .map(|ko| markers::mean_length(&ko.to_string()).unwrap_or(f64::NAN))
            .collect();
        Self { catalog: Catalog::new(kos, published), known: Known::Labels(labels) }
    }

    /// The reference's KOs.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Tells references apart, by their proteins' ids, KOs and lengths.
    pub fn checksum(&self) -> u64 {
        let hash = |id: &str, subject: &Subject<'_>| {
            let kos =
                subject.kos.iter().map(|&at| u64::from(self.catalog.kos()[at as usize].number()));
            let seed = kos.fold(subject.residues.to_bits(), |seed, ko| seed.rotate_left(17) ^ ko);
            xxh3_64_with_seed(id.as_bytes(), seed)
        };
        // A sum does not depend on the order of the map.
        match &self.known {
            Known::Proteins { by_id, .. } => by_id
                .iter()
                .filter_map(|(id, subject)| Some(hash(id, subject.as_ref()?)))
                .fold(0, u64::wrapping_add),
            Known::Labels(labels) => labels
                .all_kos()
                .fold(0, |seed, ko| xxh3_64_with_seed(&ko.number().to_le_bytes(), seed)),
        }
    }

    /// The labels, if they are all that is known.
    pub(super) fn only_labels(&self) -> Option<&Labels> {
        match self.known {
            Known::Labels(labels) => Some(labels),
            Known::Proteins { .. } => None,
        }
    }

    /// The protein with this id, whose length the hit gives as `residues`, or NaN.
    pub(super) fn find(&self, id: &str, residues: f64) -> Result<Subject<'_>> {
        match &self.known {
            Known::Labels(labels) => Ok(Subject {
                kos: places(self.catalog.kos(), labels.get(id).unwrap_or(&[])),
                residues,
                pieces: 1.0,
                genomes: Cow::default(),
            }),
            Known::Proteins { by_id, example } => {
                match ids::spellings(id).find_map(|id| by_id.get(id)) {
                    Some(Some(Subject { kos, residues, pieces, genomes })) => {
                        let (kos, genomes) = (Cow::Borrowed(&**kos), Cow::Borrowed(&**genomes));
                        Ok(Subject { kos, residues: *residues, pieces: *pieces, genomes })
                    }
                    Some(None) => Err(unknown(format!(
                        "different proteins of the reference are named {id:?}"
                    ))),
                    None => Err(unknown(format!(
                        "{id:?} is not in the reference, which has ids such as {example:?}"
                    ))),
                }
            }
        }
    }
}

fn unknown(message: String) -> Error {
    Error::unsuitable(message).remedy(Remedy::Proteins)
}

impl<'a> Known<'a> {
    /// From each protein's genome, id and facts.
    fn of(proteins: impl Iterator<Item = (&'a str, &'a str, Subject<'a>)> + Clone) -> Self {
        let insert = |map: &mut FxHashMap<_, Option<Subject<'a>>>, id, subject: &Subject<'a>| {
            let add = |known: &mut Option<Subject<'a>>| {
                known.take_if(|it| (&it.kos, it.residues) != (&subject.kos, subject.residues));
                known.iter_mut().for_each(|it| it.genomes.to_mut().extend(&*subject.genomes));
            };
            map.entry(id).and_modify(add).or_insert_with(|| Some(subject.clone()));
        };
        let mut by_id = FxHashMap::default();
        proteins
            .clone()
            .for_each(|(_, id, subject)| insert(&mut by_id, Cow::Borrowed(id), &subject));
        // Other spellings never displace a protein's own id.
        let mut others = FxHashMap::default();
        let example = proteins.clone().next().map_or("", |(_, id, _)| id);
        for (genome, id, subject) in proteins {
            ids::spellings(id)
                .skip(1)
                .for_each(|other| insert(&mut others, other.into(), &subject));
            if by_id[id].is_none() {
                insert(&mut others, ids::qualified(genome, id).into(), &subject);
            }
        }
        others.into_iter().for_each(|(id, subject)| _ = by_id.entry(id).or_insert(subject));
        Self::Proteins { by_id, example }
    }
}

fn places(catalog: &[Ko], kos: &[Ko]) -> Cow<'static, [u32]> {
    kos.iter().filter_map(|ko| catalog.binary_search(ko).ok()).map(|at| at as u32).collect()
}
