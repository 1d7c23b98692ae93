//! The index and the tally. A checksum would turn away all random bytes, so the input is a list of
//! edits to a good file, whose checksum is then mended.

use std::{fs, path::PathBuf, sync::LazyLock};

use musicc_core::{
    Result,
    io::{Access, OutDir, Run},
};
use musicc_map::{
    calibrate,
    index::Index,
    input::{self, Reader, Sample},
    mapper::Mapper,
    search::Settings,
    tally::{Catalog, Profile, Tables, Tally},
    taxa::Taxa,
};
use musicc_sim::{CommunityDesign, Sequencing, Simulation, Synthetic, SyntheticDesign};
use xxhash_rust::xxh3::xxh3_64;

use crate::{FOLDER, index_file::edited, write};

/// The numbered parts of an index file.
const PARTS: u8 = 12;

pub static GOOD: LazyLock<Good> = LazyLock::new(|| Good::new().unwrap());

/// An index with enough genomes to be calibrated, some reads, and their tally.
pub struct Good {
    index: Vec<u8>,
    catalog: Catalog,
    reads: PathBuf,
    tally: Vec<u8>,
}

impl Good {
    fn new() -> Result<Self> {
        let design =
            SyntheticDesign { genomes: 9, min_mb: 0.25, max_mb: 0.25, ..Default::default() };
        let genomes = Synthetic::new(&design, 1)?.genomes();
        let index = calibrate::index(&Vec::from_iter(genomes.iter().map(|one| one.proteome())))?;
        let sequencing = Sequencing { reads: 1000, ..Sequencing::default() };
        let community = CommunityDesign { richness: Some(3), ..CommunityDesign::default() };
        let simulation = Simulation::new(genomes.into(), &community, &sequencing, 1)?;
        let reads = write("good.fastq", &simulation.sample(0).chunk(0).fastq(0));
        let (file, mut tally) = (FOLDER.path().join("good.idx"), Vec::new());
        index.write(&file)?;
        map(&index, reads.clone())?.write(&mut tally).unwrap();
        Ok(Self {
            index: fs::read(file).unwrap(),
            catalog: Catalog::of_index(&index)?,
            reads,
            tally,
        })
    }

    /// Opens the index with the part that the first byte names edited, and maps with it.
    pub fn use_index(&self, input: &[u8]) -> Result<()> {
        let Some((part, edits)) = input.split_first() else { return Ok(()) };
        let file = edited(&self.index, usize::from(part % PARTS), |bytes| apply(edits, bytes));
        let index = Index::open(&write("edited.idx", &file))?;
        let catalog = Catalog::of_index(&index)?;
        tabulate(&map(&index, self.reads.clone())?, &catalog)
    }

    /// Reads the edited tally, and does with it what `merge --sum` does.
    pub fn use_tally(&self, edits: &[u8]) -> Result<()> {
        let mut bytes = self.tally[..self.tally.len() - size_of::<u64>()].to_vec();
        apply(edits, &mut bytes);
        bytes.resize(bytes.len().next_multiple_of(size_of::<u64>()), 0);
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        let mut tally = Tally::read(&write("edited.tally", &bytes), &self.catalog)?;
        tally.merge(&tally.clone())?;
        tabulate(&tally, &self.catalog)
    }
}

/// Each edit is a place, what to do there, and a byte.
fn apply(edits: &[u8], bytes: &mut Vec<u8>) {
    for &[low, middle, high, action, byte] in edits.as_chunks().0 {
        let at = u32::from_le_bytes([low, middle, high, 0]) as usize % bytes.len().max(1);
        match action % 8 {
            _ if bytes.is_empty() => bytes.push(byte),
            0 => bytes.insert(at, byte),
            1 => _ = bytes.remove(at),
            // A run makes a large number, in text and in packed form.
            2 => _ = bytes.splice(at..at, [byte; 8]),
            3 => bytes[at] = b'0' + byte % 10,
            _ => bytes[at] = byte,
        }
    }
}

fn map(index: &Index, reads: PathBuf) -> Result<Tally> {
    let sample =
        Sample { name: "sample".to_owned(), runs: vec![input::Run { reads, mates: None }] };
    Mapper::new(index, Settings::default()).map_files(Reader::new(&sample, false), None)
}

fn tabulate(tally: &Tally, catalog: &Catalog) -> Result<()> {
    let tables = Tables::new(catalog, &[Profile::with_taxa("sample", tally, catalog)])?;
    let entries = &[&Tables::FILES[..], &Taxa::FILES].concat();
    let run = Run { command: "fuzz", parameters: &(), entries, inputs: &[] };
    let out = OutDir::open(&FOLDER.path().join("out"), &run, Access::new(true))?;
    tables.write(&out).and_then(|()| out.finish())
}
