use bio::alphabets::dna::revcomp;
use musicc_core::{
    Ko,
    genome::{GeneticCode, Protein, Proteome},
    random::{Stream, stream},
};
use rand::{RngExt, distr::weighted::WeightedIndex, seq::IndexedRandom};

use super::*;
use crate::alphabet::{AMINO_ACIDS, BACKGROUND, encode};

fn random_protein(random: &mut Stream, length: usize) -> Vec<u8> {
    let background = WeightedIndex::new(BACKGROUND).unwrap();
    (0..length).map(|_| AMINO_ACIDS[random.sample(&background)]).collect()
}

fn random_bases(random: &mut Stream, letters: &[u8], length: usize) -> Vec<u8> {
    (0..length).map(|_| *letters.choose(random).unwrap()).collect()
}

fn gene(random: &mut Stream, protein: &[u8]) -> Vec<u8> {
    let code = GeneticCode::Bacterial.amino_acids();
    let mut codon = |residue: &u8| {
        let synonyms: Vec<usize> = (0..64).filter(|&codon| code[codon] == *residue).collect();
        let codon = *synonyms.choose(random).unwrap();
        [codon / 16, codon / 4 % 4, codon % 4].map(|base| b"ACGT"[base])
    };
    protein.iter().chain(b"*").flat_map(&mut codon).collect()
}

fn proteome(name: &str, proteins: &[Vec<u8>]) -> Proteome {
    let protein = |(residues, number): (&Vec<u8>, u32)| Protein {
        id: number.to_string(),
        residues: residues.clone(),
        kos: Vec::from_iter(Ko::new(number)),
    };
    Proteome { name: name.to_owned(), proteins: proteins.iter().zip(0..).map(protein).collect() }
}

fn reference(count: usize) -> (Stream, Vec<Vec<u8>>, Index) {
    let mut random = stream(1, "search", &[]);
    let proteins: Vec<_> = (0..count).map(|_| random_protein(&mut random, 300)).collect();
    let index = Index::build(&[proteome("a", &proteins)]).unwrap();
    (random, proteins, index)
}

fn results(searcher: &mut Searcher<'_>, reads: &[Vec<u8>]) -> Vec<(Option<Miss>, Vec<Hit>)> {
    let hits = searcher.search(&reads.iter().map(Vec::as_slice).collect::<Vec<_>>());
    (0..reads.len()).map(|read| (hits.miss(read), hits.of(read).to_vec())).collect()
}

fn search(index: &Index, reads: &[Vec<u8>]) -> Vec<(Option<Miss>, Vec<Hit>)> {
    results(&mut Searcher::new(index, Settings::default()), reads)
}

/// One read from each protein after redrawing this share of its residues.
fn diverged_reads(
    random: &mut Stream,
    proteins: &[Vec<u8>],
    share: f64,
    length: usize,
) -> Vec<Vec<u8>> {
    let read = |protein: &Vec<u8>| {
        let other = random_protein(random, protein.len());
        let relative: Vec<u8> = protein
            .iter()
            .zip(other)
            .map(|(&own, other)| if random.random_bool(share) { other } else { own })
            .collect();
        let read = gene(random, &relative)[random.random_range(0..600)..][..length].to_vec();
        if random.random() { revcomp(read) } else { read }
    };
    proteins.iter().map(read).collect()
}

#[test]
fn a_read_belongs_to_the_gene_over_its_middle_on_either_strand() {
    let (mut random, proteins, index) = reference(2);
    let first = gene(&mut random, &proteins[0]);
    let contig = [&first[..], b"C", &revcomp(gene(&mut random, &proteins[1]))].concat();
    for length in [101, 151, 301] {
        let reads: Vec<_> = contig.windows(length).map(<[u8]>::to_vec).collect();
        let opposite: Vec<_> =
            reads.iter().map(|read| revcomp(read).to_ascii_lowercase()).collect();
        for found in [search(&index, &reads), search(&index, &opposite)] {
            let mut missed = 0;
            for (middle, (_, hits)) in (length / 2..).zip(found) {
                let names: Vec<_> =
                    hits.iter().map(|hit| index.protein_name(hit.protein)).collect();
                let owed: &[&str] =
                    [&["0"][..], &[], &["1"]][(middle.cmp(&first.len()) as i8 + 1) as usize];
                assert!(names == owed || names.is_empty(), "{middle}: {names:?}");
                missed += usize::from(names != owed);
            }
            assert!(missed <= reads.len() / 100, "{missed}");
        }
    }
}

#[test]
fn a_read_of_a_few_bases_gets_nothing_of_its_neighbours() {
    let (mut random, proteins, index) = reference(60);
    let reads = diverged_reads(&mut random, &proteins, 0.0, 101);
    let stubs = (0..6).cycle().map(|length| b"ACGTAC"[..length].to_vec());
    let mixed = Vec::from_iter(reads.iter().cloned().zip(stubs).flat_map(<[_; 2]>::from));
    let expected = search(&index, &reads).into_iter();
    let expected = expected.flat_map(|own| [own, (Some(Miss::TooShort), Vec::new())]);
    assert_eq!(search(&index, &mixed), Vec::from_iter(expected));
}

#[test]
fn a_gene_gets_its_reads_however_little_it_looks_like_one() {
    let (mut random, proteins, _) = reference(90);
    let enrich = |(protein, &rich): (&Vec<u8>, &u8)| {
        Vec::from_iter(protein.iter().map(|&own| if random.random_bool(0.2) { rich } else { own }))
    };
    let proteins = Vec::from_iter(proteins.iter().zip(b"RPC".iter().cycle()).map(enrich));
    let index = Index::build(&[proteome("a", &proteins)]).unwrap();
    for length in [101, 150, 250] {
        let found = search(&index, &diverged_reads(&mut random, &proteins, 0.0, length));
        assert!(found.iter().all(|(_, hits)| !hits.is_empty()), "{length}");
    }
}

#[test]
fn a_hit_describes_its_alignment() {
    let (mut random, proteins, index) = reference(1);
    let mut peptide = proteins[0][100..133].to_vec();
    peptide[16] = if peptide[16] == b'W' { b'D' } else { b'W' };
    let score: i32 =
        peptide.iter().zip(&proteins[0][100..]).map(|(&a, &b)| bio::scores::blosum62(a, b)).sum();
    let expected =
        [Hit { protein: 0, score: score as u16, identities: 32, aligned: 33, compared: 33 }];
    assert_eq!(search(&index, &[gene(&mut random, &peptide)[..99].to_vec()])[0].1, expected);
    let codes: Vec<u8> = peptide.into_iter().map(encode).collect();
    assert_eq!(
        Searcher::new(&index, Settings::default()).search_peptides(&[&codes]).of(0),
        expected
    );
}

#[test]
fn diverged_homologs_are_found_and_sensitive_finds_more() {
    let (mut random, proteins, index) = reference(1000);
    let mut found = |share, sensitive| {
        let reads = diverged_reads(&mut random, &proteins, share, 101);
        let found = results(
            &mut Searcher::new(&index, Settings { sensitive, ..Settings::default() }),
            &reads,
        );
        found
            .iter()
            .zip(0..)
            .filter(|((_, hits), source)| {
                hits.iter().any(|hit| index.protein_name(hit.protein) == source.to_string())
            })
            .count()
    };
    assert!(found(0.0, false) >= 995);
    assert!(found(0.2, false) >= 900);
    assert!(found(0.4, true) >= found(0.4, false) + 50);
}

#[test]
fn chance_hits_stay_within_the_evalue() {
    let (mut random, _, index) = reference(1000);
    let reads: Vec<_> = (0..20_000).map(|_| random_bases(&mut random, b"ACGT", 101)).collect();
    let found = search(&index, &reads).iter().filter(|(_, hits)| !hits.is_empty()).count();
    assert!(found as f64 <= Settings::default().max_evalue * reads.len() as f64, "{found}");
}

#[test]
fn all_ties_are_found_in_any_order_unless_excluded() {
    let (mut random, proteins, _) = reference(20);
    let mut genomes: Vec<_> =
        (0..30).map(|genome| proteome(&format!("{genome:02}"), &proteins)).collect();
    let index = Index::build(&genomes).unwrap();
    genomes.reverse();
    genomes[3].proteins.reverse();
    assert_eq!(Index::build(&genomes).unwrap().checksum(), index.checksum());
    let reads = diverged_reads(&mut random, &proteins, 0.0, 101);
    let mut searcher = Searcher::new(&index, Settings::default());
    for excluded in [0, 29, 30] {
        searcher.exclude(&Vec::from_iter(0..excluded));
        for (_, hits) in results(&mut searcher, &reads) {
            assert_eq!(
                Vec::from_iter(hits.iter().map(|hit| index.genome_of(hit.protein))),
                Vec::from_iter(excluded..30)
            );
        }
    }
}

/// Strains of the proteins, with a few substitutions, a lost start and a deletion.
fn strains(random: &mut Stream, proteins: &[Vec<u8>], count: usize) -> Vec<Vec<Vec<u8>>> {
    let mut strain = |protein: &Vec<u8>| {
        let mut own = protein[random.random_range(0..4) * 10..].to_vec();
        for _ in 0..4 {
            let at = random.random_range(0..own.len());
            own[at] = *AMINO_ACIDS.choose(random).unwrap();
        }
        if random.random_bool(0.2) {
            own.remove(random.random_range(0..own.len()));
        }
        own
    };
    (0..count).map(|_| proteins.iter().map(&mut strain).collect()).collect()
}

#[test]
fn kin_share_their_seeds_and_a_read_still_ties_on_all_that_hold_it() {
    let (mut random, proteins, _) = reference(100);
    let strains = strains(&mut random, &proteins, 40);
    let genomes = strains.iter().enumerate().map(|(at, own)| proteome(&format!("{at:02}"), own));
    let index = Index::build(&Vec::from_iter(genomes)).unwrap();
    assert!(index.file_bytes() < index.residue_count() * 5 / 2, "{}", index.file_bytes());
    let mut searcher = Searcher::new(&index, Settings::default());
    let (mut whole, mut all) = (0, 0);
    for left_out in [0, 20, 39] {
        searcher.exclude(&Vec::from_iter(0..left_out));
        for (family, protein) in strains[39].iter().enumerate() {
            let peptide = &protein[random.random_range(0..200)..][..33];
            let holds = |strain: &u32| {
                strains[*strain as usize][family].windows(33).any(|own| own == peptide)
            };
            let hits =
                searcher.search_peptides(&[&Vec::from_iter(peptide.iter().copied().map(encode))]);
            let exact = hits.of(0).iter().filter(|hit| hit.identities == 33);
            let mut found = Vec::from_iter(exact.map(|hit| index.genome_of(hit.protein)));
            found.sort_unstable();
            assert!(found.contains(&39) && found[0] >= left_out, "{family}: {found:?}");
            whole += usize::from(found == Vec::from_iter((left_out..40).filter(holds)));
            all += 1;
        }
    }
    assert!(100 * whole >= 98 * all, "{whole} of {all}");
}

#[test]
fn an_unrelated_protein_lists_few_seeds_but_keeps_its_reads() {
    let (mut random, proteins, labelled) = reference(300);
    let mut genome = proteome("a", &proteins);
    genome.proteins[1..].iter_mut().for_each(|protein| protein.kos.clear());
    let index = Index::build(&[genome]).unwrap();
    assert!(5 * index.seed_table().signatures.len() < labelled.seed_table().signatures.len());
    let found = search(&index, &diverged_reads(&mut random, &proteins, 0.0, 101));
    assert!(found.iter().filter(|(_, hits)| !hits.is_empty()).count() >= 290);
}

#[test]
fn ties_past_the_cap_fill_it() {
    let (mut random, proteins, _) = reference(1);
    let reads = diverged_reads(&mut random, &proteins, 0.0, 101);
    for copies in [256, 257, 600] {
        let copies = proteome("a", &vec![proteins[0].clone(); copies]);
        let found = search(&Index::build(&[copies]).unwrap(), &reads);
        assert_eq!(found[0].1.len(), 256);
    }
}

#[test]
fn low_complexity_gets_no_hit_even_where_the_reference_has_it() {
    let mut random = stream(1, "repeats", &[]);
    let repeats = ["A", "AT", "CAG", "GGGGCC", "GAAAAAAAG", "GCTCCAGCTCCG"]
        .map(|unit| unit.repeat(300).into_bytes());
    let mut genes = repeats.to_vec();
    genes.push(random_bases(&mut random, b"AAAAAAG", 900));
    let proteins: Vec<_> =
        genes.iter().map(|gene| GeneticCode::Bacterial.translate(gene)).collect();
    let index = Index::build(&[proteome("a", &proteins)]).unwrap();
    let mut reads: Vec<_> = repeats.iter().map(|repeat| repeat[..101].to_vec()).collect();
    reads.extend((0..50).map(|_| random_bases(&mut random, b"AAAAAAG", 101)));
    for (read, (_, hits)) in reads.iter().zip(search(&index, &reads)) {
        assert!(hits.is_empty(), "{}", read.escape_ascii());
    }
    assert_eq!(search(&index, &reads)[0].0, Some(Miss::LowComplexity));
}

#[test]
fn results_depend_on_neither_the_batch_nor_the_kernel() {
    let (mut random, proteins, index) = reference(150);
    let mut reads = diverged_reads(&mut random, &proteins, 0.3, 250);
    reads.extend(diverged_reads(&mut random, &proteins, 0.3, 101));
    reads.extend((0..220).map(|length| (0..length).map(|_| random.random()).collect()));
    reads.extend((0..220).map(|length| random_bases(&mut random, b"ACGTACGTACGTacgtN", length)));
    let mut searcher = Searcher::new(&index, Settings::default());
    let alone: Vec<_> = reads.chunks(1).flat_map(|read| results(&mut searcher, read)).collect();
    assert_eq!(alone[300].0, Some(Miss::TooShort));
    for (name, kernel) in Choice::available() {
        searcher.kernel = kernel;
        assert!(results(&mut searcher, &reads) == alone, "{name}");
    }
}

#[test]
fn a_stored_index_is_the_same_and_any_damage_is_refused() {
    let (mut random, proteins, index) = reference(3);
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("index");
    index.write(&path).unwrap();
    let reads = diverged_reads(&mut random, &proteins, 0.1, 101);
    assert_eq!(search(&Index::open(&path).unwrap(), &reads), search(&index, &reads));

    let bytes = std::fs::read(&path).unwrap();
    let flipped = (0..200).chain((200..bytes.len()).step_by(37)).map(|at| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1 << (at % 8);
        bytes
    });
    let cut =
        [0, 7, 50, 128, bytes.len() / 2, bytes.len() - 1].map(|length| bytes[..length].to_vec());
    for damaged in flipped.chain(cut).chain([[&bytes[..], &[0]].concat()]) {
        std::fs::write(&path, damaged).unwrap();
        assert!(Index::open(&path).unwrap_err().to_string().contains("`musicc index`"));
    }
}

/// Stored indexes must stay readable: if this changes, raise `FORMAT_VERSION` and migrate.
#[test]
fn the_stored_form_of_an_index_is_pinned() {
    assert_eq!(
        (crate::index::FORMAT_VERSION, reference(50).2.checksum()),
        (2, 13_706_967_921_931_201_568)
    );
}
