//! The protein index: a reference's proteins, their labels, and where each seed occurs.

mod build;
mod check;
mod file;
mod fit;
mod kin;
#[cfg(target_os = "linux")]
mod lease;
mod listed;
mod packed;
pub(crate) mod partial;
mod parts;
mod proteomes;
mod seed_table;
mod storage;
mod unrelated;
mod version_1;

use std::{ops::Range, path::Path};

use bytemuck::Pod;
use musicc_core::{Error, Ko, Result};
use serde::{Deserialize, Serialize};

pub use file::FORMAT_VERSION;
pub use proteomes::Coded;
pub(crate) use seed_table::{BLOCK, SeedTable};
use storage::{Array, SECTIONS, Section};

use crate::{seeds::Share, taxonomy::Lineages};

/// The residues that one entry of [`Section::Landmarks`] stands for.
const LANDMARK_SPACING: usize = 128;

/// A searchable reference.
///
/// Proteins are numbered by their KOs and residues, and genomes by name, so the same reference gives
/// the same index in whatever order it is listed. Accessors panic on a number that is out of range.
#[derive(Debug)]
pub struct Index {
    sections: Sections,
    catalog: Catalog,
    /// Each protein's [`gene_length`](Self::gene_length); empty if that is its own for all.
    gene_lengths: Vec<u32>,
    calibration: Vec<u8>,
    lineages: Lineages,
    checksum: u64,
    /// The file that it was read from, if any.
    source: Option<file::Source>,
}

type Sections = [Array; SECTIONS];

/// What the numbers in the protein entries stand for.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Catalog {
    genomes: Vec<String>,
    kos: Vec<Ko>,
    /// Each label's KOs, as positions in `kos`. Label 0 has none.
    labels: Vec<Vec<u32>>,
    /// The seeds that are indexed, if fewer than usual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    share: Option<Share>,
    /// What each genome lost to save room; empty if none lost anything.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOut>,
    /// If it holds just what an index of version 1 did, the checksum that tallies know that by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_checksum: Option<u64>,
}

/// Some proteins that were left out.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct LeftOut {
    pub proteins: u32,
    pub codons: u64,
}

/// One protein, as stored. The last entry only marks the end of the one before it.
#[derive(Debug, Clone, Copy, Default, Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Entry {
    /// Where its residues start, and its name.
    start: u64,
    name: u64,
    /// Its set of KOs, as a place in the catalog.
    label: u32,
    genome: u32,
    /// The column of its first residue among its [kin], and how many of those come before and after it.
    column: u32,
    kin_before: u8,
    kin_after: u8,
    /// 1 if it is [unrelated] to all labelled proteins, and lists the fewest seeds.
    is_sparse: u16,
}

impl Index {
    fn new(sections: Sections, catalog: Catalog) -> Self {
        let (gene_lengths, calibration, lineages) = Default::default();
        Self { sections, catalog, gene_lengths, calibration, lineages, checksum: 0, source: None }
    }

    /// The same, with all that follows from its proteins and their labels.
    fn sealed(mut self) -> Self {
        self.gene_lengths = partial::gene_lengths(&self.proteins_left_out(), self.shapes());
        self.catalog.first_checksum.take_if(|_| !self.gene_lengths.is_empty());
        self.checksum = file::checksums(&self).reference;
        self
    }

    /// What tells which proteins are pieces of genes.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = partial::Shape> + Clone {
        (0..self.protein_count() as u32).map(|protein| partial::Shape {
            genome: self.genome_of(protein),
            length: self.protein_length(protein),
            first: self.residues(protein).first().copied(),
            ko: self.label_of(protein).next(),
        })
    }

    /// The same index, in which the first protein of each pair has the label of the second.
    pub(crate) fn relabelled(mut self, pairs: &[(u32, u32)]) -> Result<Self> {
        if pairs.is_empty() {
            // One of format version 1 lacks its genes' lengths.
            return Ok(if self.catalog.first_checksum.is_some() { self.sealed() } else { self });
        }
        let mut entries = Array::zeroed::<Entry>(self.entries().len()).map_err(build::no_memory)?;
        let (old, new) = (self.entries(), entries.get_mut::<Entry>());
        new.copy_from_slice(old);
        for &(protein, donor) in pairs {
            new[protein as usize].label = old[donor as usize].label;
        }
        self.sections[Section::Proteins as usize] = entries;
        self.catalog.first_checksum = None;
        Ok(self.sealed())
    }

    /// The same index with this calibration, in place of any that it had.
    pub(crate) fn with_calibration(self, calibration: Vec<u8>) -> Self {
        Self { calibration, ..self }
    }

    /// The same index with these lineages, in place of any that it had.
    pub fn with_lineages(self, lineages: Lineages) -> Self {
        Self { lineages, ..self }
    }

    /// Whether `path` looks like an index file, of any version.
    pub fn is_file(path: &Path) -> bool {
        file::is_index(path)
    }

    /// Reads an index file into memory, and checks it.
    pub fn open(path: &Path) -> Result<Self> {
        file::open(path)
    }

    /// Fails if the index's file was overwritten since it was opened, so that results would not be
    /// those of the index that it now holds. Renaming another file over it is no such change.
    pub fn check_unchanged(&self) -> Result<()> {
        self.source.as_ref().map_or(Ok(()), file::Source::check_unchanged)
    }

    /// The same fault, placed in the index's file if it has one.
    pub(crate) fn blame(&self, error: Error) -> Error {
        Error { file: self.source.as_ref().map(|source| source.path.clone()), ..error }
    }

    /// Writes the index file, atomically.
    pub fn write(&self, path: &Path) -> Result<()> {
        musicc_core::io::write_atomic(path, |out| file::write(self, out))
    }

    /// The size of its file.
    pub fn file_bytes(&self) -> u64 {
        file::size(self)
    }

    /// A hash that identifies the reference. Lineages, calibration and the file's version do not
    /// change it.
    pub fn checksum(&self) -> u64 {
        self.catalog.first_checksum.unwrap_or(self.checksum)
    }

    /// Whether it holds what was learned from it, as one of format version 1 does not.
    pub fn is_calibrated(&self) -> bool {
        !self.calibration.is_empty()
    }

    /// What was learned from the reference, as it is stored.
    pub(crate) fn calibration(&self) -> &[u8] {
        &self.calibration
    }

    /// Every KO of the reference, sorted.
    pub fn kos(&self) -> &[Ko] {
        &self.catalog.kos
    }

    /// The number of genomes.
    pub fn genome_count(&self) -> usize {
        self.catalog.genomes.len()
    }

    /// The genomes' names, sorted.
    pub fn genome_names(&self) -> &[String] {
        &self.catalog.genomes
    }

    /// The lineages of the genomes that have one.
    pub fn lineages(&self) -> &Lineages {
        &self.lineages
    }

    /// A genome's name.
    pub fn genome_name(&self, genome: u32) -> &str {
        &self.catalog.genomes[genome as usize]
    }

    /// The number of proteins.
    pub fn protein_count(&self) -> usize {
        self.entries().len() - 1
    }

    /// The number of residues in all proteins.
    pub fn residue_count(&self) -> u64 {
        let entries = self.entries();
        entries[entries.len() - 1].start - entries[0].start - self.protein_count() as u64
    }

    /// A protein's residues, as codes of [`crate::alphabet`].
    pub fn residues(&self, protein: u32) -> &[u8] {
        &self.text()[self.start_of(protein)..][..self.protein_length(protein) as usize]
    }

    /// A protein's length in residues.
    #[inline(always)]
    pub fn protein_length(&self, protein: u32) -> u32 {
        (self.start_of(protein + 1) - self.start_of(protein) - 1) as u32
    }

    /// The residues of the gene that a protein stands for: its own, unless it is only a piece.
    #[inline(always)]
    pub fn gene_length(&self, protein: u32) -> u32 {
        let whole = self.gene_lengths.get(protein as usize).copied();
        whole.unwrap_or_else(|| self.protein_length(protein))
    }

    /// Each genome's proteins, in order.
    pub(crate) fn proteins_by_genome(&self) -> Vec<Vec<u32>> {
        let mut proteins = vec![Vec::new(); self.genome_count()];
        (0..self.protein_count() as u32).for_each(|p| proteins[self.genome_of(p) as usize].push(p));
        proteins
    }

    /// A protein's id in the reference.
    pub fn protein_name(&self, protein: u32) -> &str {
        let [start, end] = [protein, protein + 1].map(|p| self.entries()[p as usize].name as usize);
        str::from_utf8(&self.section(Section::Names)[start..end]).unwrap_or_default()
    }

    /// The genome that a protein is from.
    #[inline(always)]
    pub fn genome_of(&self, protein: u32) -> u32 {
        self.entries()[protein as usize].genome
    }

    /// A protein's KOs, as positions in [`kos`](Self::kos).
    #[inline(always)]
    pub fn kos_of(&self, protein: u32) -> &[u32] {
        &self.catalog.labels[self.entries()[protein as usize].label as usize]
    }

    /// All residues: each protein is followed by a wall, and a window of walls pads both ends.
    #[inline]
    pub(crate) fn text(&self) -> &[u8] {
        self.section(Section::Residues)
    }

    #[inline(always)]
    fn start_of(&self, protein: u32) -> usize {
        self.entries()[protein as usize].start as usize
    }

    /// A protein at or shortly before a position of the [`text`](Self::text). Asking for many
    /// positions before [`protein_at`](Self::protein_at) lets their cache misses overlap.
    #[inline(always)]
    pub(crate) fn protein_near(&self, position: usize) -> u32 {
        let protein = self.section::<u32>(Section::Landmarks)[position / LANDMARK_SPACING];
        crate::kernels::prefetch(self.entries(), protein as usize + 1);
        protein
    }

    /// The protein that holds a position of the [`text`](Self::text).
    #[inline(always)]
    pub(crate) fn protein_at(&self, position: usize) -> u32 {
        let (entries, mut protein) = (self.entries(), self.protein_near(position) as usize);
        while protein + 2 < entries.len() && entries[protein + 1].start <= position as u64 {
            protein += 1;
        }
        protein as u32
    }

    /// Starts loading what [`protein_near`](Self::protein_near) reads.
    #[inline(always)]
    pub(crate) fn prefetch_landmark(&self, position: usize) {
        let landmarks = self.section::<u32>(Section::Landmarks);
        crate::kernels::prefetch(landmarks, position / LANDMARK_SPACING);
    }

    /// A protein and its [kin].
    #[inline(always)]
    pub(crate) fn kin_of(&self, protein: u32) -> Range<u32> {
        let Entry { kin_before, kin_after, .. } = self.entries()[protein as usize];
        protein - u32::from(kin_before)..protein + u32::from(kin_after) + 1
    }

    /// The position on a protein's `relative` that is in one column with a `position` on the protein,
    /// if the relative or its stop codon reaches that far.
    #[inline(always)]
    pub(crate) fn aligned(&self, protein: u32, position: usize, relative: u32) -> Option<usize> {
        let [own, other] = [protein, relative].map(|one| self.entries()[one as usize].column);
        let offset = (position.wrapping_sub(self.start_of(protein)) as u32).wrapping_add(own);
        let offset = offset.wrapping_sub(other);
        (offset <= self.protein_length(relative)).then(|| self.start_of(relative) + offset as usize)
    }

    pub(crate) fn share(&self) -> Share {
        self.catalog.share.unwrap_or(Share::FULL)
    }

    /// What a genome lost to save room.
    pub(crate) fn left_out(&self, genome: u32) -> LeftOut {
        self.catalog.left_out.get(genome as usize).copied().unwrap_or_default()
    }

    /// How many proteins each genome lost so.
    pub(crate) fn proteins_left_out(&self) -> Vec<u32> {
        (0..self.genome_count() as u32).map(|genome| self.left_out(genome).proteins).collect()
    }

    pub(crate) fn seed_table(&self) -> SeedTable<'_> {
        SeedTable::new(
            self.text(),
            self.section(Section::Buckets),
            self.section(Section::Signatures),
            self.section(Section::Positions),
        )
    }

    #[inline(always)]
    fn entries(&self) -> &[Entry] {
        self.section(Section::Proteins)
    }

    #[inline(always)]
    fn section<T: Pod>(&self, section: Section) -> &[T] {
        self.sections[section as usize].get()
    }
}
