//! A catalogue's species, in the order in which a smaller reference should take them.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::server::is_plain_name;

/// MGnify's quality score is the completeness less this many times the contamination.
const CONTAMINATION_WEIGHT: f64 = 5.0;

/// A species, by the genome that represents it.
#[derive(Debug, Clone, PartialEq)]
pub struct Species {
    /// The genome's accession.
    pub id: String,
    /// Its GTDB lineage, with `;` between the ranks.
    pub lineage: String,
    /// Its bases.
    pub length: f64,
    quality: f64,
}

impl Species {
    /// Its folder in a release. Genomes are grouped by their accession less its last two digits.
    pub(super) fn folder(&self) -> String {
        let accession = self.id.split('.').next().unwrap_or(&self.id);
        format!(
            "species_catalogue/{}/{}/genome",
            &accession[..accession.len().saturating_sub(2)],
            self.id
        )
    }
}

#[derive(Debug)]
pub(super) struct Catalogue {
    /// The best genome of each domain, then of each other phylum, class and so on, and then the rest.
    pub species: Vec<Species>,
    /// The table's header and their rows.
    pub text: String,
}

impl Catalogue {
    /// Reads the table of all genomes, or says what is wrong with it.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let all = String::from_utf8_lossy(bytes);
        let mut lines = all.lines().zip(1..).filter(|(line, _)| !line.is_empty());
        let header = lines.next().map_or("", |(line, _)| line);
        let names = ["Genome", "Species_rep", "Lineage", "Length", "Completeness", "Contamination"];
        let column = |name: &str| {
            let found = header.split('\t').position(|own| own == name);
            found.ok_or_else(|| format!("what came is no table with a column {name}"))
        };
        let columns: Vec<_> = names.into_iter().map(column).try_collect()?;
        let (mut species, mut text, mut seen) =
            (Vec::new(), format!("{header}\n"), FxHashSet::default());
        for (line, number) in lines {
            let cells = line.split('\t').collect_vec();
            let [id, representative, lineage, length, completeness, contamination] = (columns
                .iter())
            .filter_map(|&at| cells.get(at).copied())
            .collect_array()
            .ok_or_else(|| format!("line {number} lacks some columns"))?;
            if id != representative || !seen.insert(id) {
                continue;
            } else if !is_plain_name(id) {
                return Err(format!("line {number} has {id:?} for an accession"));
            }
            let value =
                |cell: &str| cell.parse().ok().filter(|x: &f64| x.is_finite()).unwrap_or(0.0);
            let quality = value(completeness) - CONTAMINATION_WEIGHT * value(contamination);
            species.push(Species {
                id: id.into(),
                lineage: lineage.into(),
                length: value(length),
                quality,
            });
            text.extend([line, "\n"]);
        }
        if species.is_empty() {
            return Err("it lists no species representative".to_owned());
        }
        Ok(Self { species: spread(species), text })
    }
}

/// Orders the species by the highest rank at which each is the best of its taxon, and then by quality.
fn spread(mut species: Vec<Species>) -> Vec<Species> {
    species.sort_by(|a, b| b.quality.total_cmp(&a.quality).then_with(|| a.id.cmp(&b.id)));
    let mut taken = FxHashSet::default();
    let rank = |own: &Species| {
        // The taxa above the species, each with all that is above it.
        let taxa = own.lineage.match_indices(';').map(|(end, _)| own.lineage[..end].to_owned());
        let new = taxa.positions(|taxon| taken.insert(taxon)).collect_vec();
        new.first().copied().unwrap_or(usize::MAX)
    };
    let ranks = species.iter().map(rank).collect_vec();
    ranks.into_iter().zip(species).sorted_by_key(|(rank, _)| *rank).map(|(_, own)| own).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_phylum_comes_before_a_better_genome_of_a_known_genus() {
        let text = "Genome\tLength\tCompleteness\tContamination\tSpecies_rep\tLineage\n\
            G101\t9\t99\t0\tG101\td__B;p__A;g__X;s__1\n\
            G102\t9\t100\t0\tG101\td__B;p__A;g__X;s__1\n\
            G103\t9\t98\t0\tG103\td__B;p__A;g__X;s__2\n\
            G104\t9\t99\t2\tG104\td__B;p__A;g__Y;s__3\n\
            G205.1\t9\t60\t0\tG205.1\td__B;p__C;g__Z;s__4\n";
        let catalogue = Catalogue::parse(text.as_bytes()).unwrap();
        let ids = catalogue.species.iter().map(|species| &species.id).collect_vec();
        assert_eq!(ids, ["G101", "G205.1", "G104", "G103"]);
        assert_eq!(catalogue.species[1].folder(), "species_catalogue/G2/G205.1/genome");
        assert_eq!(Catalogue::parse(catalogue.text.as_bytes()).unwrap().species, catalogue.species);
        assert!(Catalogue::parse(text.replace("G104", "../x").as_bytes()).is_err());
    }
}
