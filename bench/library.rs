//! Times the main library calls: `library GENOMES READS TABLE`.
//!
//! `bench/scaling.py` runs it. Each line of output is a call, what it grows in, and its seconds.

use std::time::Instant;

use musicc_core::{
    Result,
    method::{Evidence, registry},
    table,
};
use musicc_map::{calibrate, mapper::Mapper, search::Settings};
use musicc_sim::{CommunityDesign, Sequencing, Simulation, Synthetic, SyntheticDesign};

fn timed<T>(call: &str, grows_in: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!("{call}\t{grows_in}\t{}", start.elapsed().as_secs_f64());
    result
}

fn main() -> anyhow::Result<()> {
    let [_, genomes, reads, table] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("usage: library GENOMES READS TABLE");
    };
    sequences(genomes.parse()?, reads.parse()?)?;
    let counts = timed("`table::read`", "table samples", || table::read(table.as_ref()))?.table;
    let evidence =
        Evidence { counts: Some(&counts), abundance: Some(&counts), ..Evidence::default() };
    for name in ["musicc", "tmm", "rle", "css", "quantile"] {
        let method = registry::find(name)?;
        timed(&format!("`Method::estimate`, {name}"), "table samples", || {
            method.estimate(&evidence)
        })?;
    }
    Ok(timed("`Table::write_tsv`", "table samples", || {
        counts.write_tsv(&mut std::io::sink(), "KO")
    })?)
}

fn sequences(genomes: usize, reads: u64) -> Result<()> {
    let design = SyntheticDesign { genomes, ..SyntheticDesign::default() };
    let genomes = timed("`Synthetic::genomes`", "genomes", || {
        Synthetic::new(&design, 7).map(|panel| panel.genomes())
    })?;
    let proteomes: Vec<_> = genomes.iter().map(|genome| genome.proteome()).collect();
    let index = timed("`calibrate::index`", "genomes", || calibrate::index(&proteomes))?;
    let sequencing = Sequencing { reads, ..Sequencing::default() };
    let simulation = Simulation::new(genomes.into(), &CommunityDesign::default(), &sequencing, 7)?;
    let sample = simulation.sample(0);
    timed("`Mapper::map_chunks`, simulating too", "reads and genomes", || {
        Mapper::new(&index, Settings::default()).map_chunks(sample.chunks(), |chunk, batch| {
            sample.chunk(chunk).reads().for_each(|bases| batch.push(b"", bases));
        })
    });
    Ok(())
}
