//! A file that says which genome each protein or contig belongs to.

use std::{
    collections::{BTreeMap, hash_map},
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Proteome, ids, member::Loaded, pooled::Part};
use crate::{
    Error, Note, Result, Topic,
    table::{Row, Sheet, is_missing, name_some, plain},
};

/// Headings of the column of genomes, as [`plain`] spells them.
const GENOME_COLUMNS: [&str; 8] =
    ["genome", "genomeid", "genomename", "bin", "binid", "binname", "mag", "magid"];

/// The genomes of proteins or contigs: rows of an id and a genome's name.
#[derive(Debug, Default)]
pub struct GenomeMap {
    path: PathBuf,
    genomes: Vec<String>,
    by_id: FxHashMap<Box<str>, Entry>,
    notes: Vec<Note>,
}

#[derive(Debug)]
struct Entry {
    /// A place in `genomes`.
    genome: usize,
    /// The input that the id was found in.
    input: Option<u32>,
}

/// The columns that a header names.
#[derive(Clone, Copy)]
struct Columns {
    id: usize,
    genome: usize,
}

/// The genomes that a map names, and the inputs of which it says nothing.
type Divided<R> = (Vec<Part<Proteome<R>>>, Vec<Loaded<Proteome<R>>>);

impl GenomeMap {
    /// Reads two columns, or any number under a header that names that of the genomes.
    pub fn read(path: &Path) -> Result<Self> {
        let (mut map, mut places) =
            (Self { path: path.to_owned(), ..Self::default() }, FxHashMap::default());
        let (mut rows, mut columns, mut header) = (0, None, Vec::new());
        let notes = Sheet::stream(path, |row| {
            rows += 1;
            if rows == 1 {
                columns = Columns::of(&row);
                if columns.is_some() {
                    header = row.cells;
                    return Ok(());
                }
            } else if rows == 2 {
                columns = columns.map(|named| named.settled_by(&row));
            }
            let fault = |message| Error::at_line(path, row.line, message);
            let Some((id, genome)) = id_and_genome(&row, columns).map_err(fault)? else {
                return Ok(());
            };
            let place = places.get(genome).copied().unwrap_or_else(|| {
                places.insert(genome.to_owned(), map.genomes.len());
                map.genomes.push(genome.to_owned());
                map.genomes.len() - 1
            });
            map.add(id, place).map_err(fault)
        })?;
        // What looked like a header is a row, if other rows also have a genome called `bin` or the like.
        if let [id, genome] = &header[..]
            && let Some(&place) = places.get(genome)
        {
            map.add(id, place).map_err(|message| Error::in_file(path, message))?;
        }
        if map.by_id.is_empty() {
            let message = "gives no id a genome; write a protein's or contig's id, a tab and its genome on each line";
            return Err(Error::in_file(path, message));
        }
        Ok(Self { notes, ..map })
    }

    fn add(&mut self, id: &str, genome: usize) -> Result<(), String> {
        // Binners copy a contig's whole header.
        let id = id.trim_start_matches('>').split_whitespace().next().unwrap_or(id);
        match self.by_id.entry(id.into()) {
            hash_map::Entry::Occupied(known) if known.get().genome != genome => {
                let (here, before) = (&self.genomes[genome], &self.genomes[known.get().genome]);
                Err(format!(
                    "{id:?} is in {here} here, but in {before} above; give each id one genome, with the ids in the first column"
                ))
            }
            entry => {
                entry.or_insert(Entry { genome, input: None });
                Ok(())
            }
        }
    }

    /// The genomes of the inputs that have any of its ids, and the other inputs. Proteins that it
    /// does not place stay under their input's name.
    pub(super) fn divide<R>(
        mut self,
        inputs: Vec<Loaded<Proteome<R>>>,
        notes: &mut Vec<Note>,
    ) -> Result<Divided<R>> {
        let placed: Vec<_> = (0..inputs.len()).map(|at| self.place(&inputs, at)).try_collect()?;
        if placed.iter().all(Option::is_none) {
            return Err(self.mismatch(&inputs));
        }
        let (mut parts, mut others) = (BTreeMap::new(), Vec::new());
        let (mut pools, mut left) = (Vec::new(), Vec::new());
        for (input, genomes) in inputs.into_iter().zip(placed) {
            let Some(genomes) = genomes else {
                others.push(input);
                continue;
            };
            let Proteome { name: pool, proteins } = input.member;
            let count = genomes.iter().flatten().unique().count();
            pools.push(format!("{pool} as {count} genome{}", if count == 1 { "" } else { "s" }));
            let unplaced = genomes.iter().positions(Option::is_none);
            left.extend(unplaced.clone().next().map(|first| {
                format!("{} of {pool}, such as {:?}", unplaced.count(), proteins[first].id)
            }));
            for (genome, proteins) in genomes.into_iter().zip(proteins).into_group_map() {
                let name = genome.map_or(&pool, |genome| &self.genomes[genome]);
                let part = parts.entry(name.clone()).or_insert_with(|| Part {
                    pool: pool.clone(),
                    member: Proteome { name: name.clone(), proteins: Vec::new() },
                });
                part.member.proteins.extend(proteins);
            }
        }
        let note = |topic, text: String| Note::new(topic, text).of(self.path.display());
        notes.extend(self.notes);
        notes.push(note(Topic::Method, format!("read {}", name_some(pools))));
        if !left.is_empty() {
            let text = "proteins without a genome, left together under their file's name";
            notes.push(note(Topic::Missing, format!("{text}: {}", name_some(left))));
        }
        Ok((parts.into_values().collect(), others))
    }

    /// The genome of each protein of one input, if any has one.
    fn place<R>(
        &mut self,
        inputs: &[Loaded<Proteome<R>>],
        at: usize,
    ) -> Result<Option<Vec<Option<usize>>>> {
        let Loaded { member, facts } = &inputs[at];
        let mut genomes = Vec::with_capacity(member.proteins.len());
        for (gene, protein) in member.proteins.iter().enumerate() {
            let contig = facts.gene_contigs.get(gene).map(|contig| &**contig);
            let contig = contig.or_else(|| ids::contig_of(&protein.id));
            let names = facts.names(gene, &protein.id).chain(contig);
            let id = names.flat_map(ids::spellings).find(|&id| self.by_id.contains_key(id));
            let Some((id, entry)) = id.and_then(|id| Some((id, self.by_id.get_mut(id)?))) else {
                genomes.push(None);
                continue;
            };
            let first = *entry.input.get_or_insert(at as u32) as usize;
            if first != at {
                let message = format!(
                    "{id:?} is an id in both {} and {}; put each file's name before its ids, there and in the map",
                    inputs[first].facts.main_file.display(),
                    facts.main_file.display()
                );
                return Err(Error::unsuitable(message).about(&self.path));
            }
            genomes.push(Some(entry.genome));
        }
        Ok(genomes.iter().any(Option::is_some).then_some(genomes))
    }

    fn mismatch<R>(&self, inputs: &[Loaded<Proteome<R>>]) -> Error {
        // The last genome is not that of a header.
        let last = self.by_id.iter().filter(|(_, entry)| entry.genome + 1 == self.genomes.len());
        let own = last.map(|(id, _)| &**id).min().unwrap_or_default();
        let theirs = inputs.iter().find_map(|input| input.member.proteins.first());
        let message = format!(
            "none of its ids is of a protein or contig of the reference: it has ids such as {own:?}, and the proteins such as {:?}; put their ids in the first column, and the genomes in the second",
            theirs.map_or("", |protein| &protein.id)
        );
        Error::unsuitable(message).about(&self.path)
    }
}

impl Columns {
    fn of(header: &Row) -> Option<Self> {
        let is_genome = |cell: &String| GENOME_COLUMNS.contains(&&*plain(cell));
        let genome = header.cells.iter().position(is_genome)?;
        let id = header.cells.iter().position(|cell| !cell.is_empty() && !is_genome(cell));
        // R and pandas leave the heading of row names empty.
        Some(Self { id: id.unwrap_or(usize::from(genome == 0)), genome })
    }

    /// If the column that was taken for the ids holds numbers, and an unnamed first one does not, the ids
    /// are in that.
    fn settled_by(self, row: &Row) -> Self {
        let is_number =
            |at: usize| row.cells.get(at).is_some_and(|cell| cell.parse::<f64>().is_ok());
        let is_first = self.genome > 0 && is_number(self.id) && !is_number(0);
        Self { id: if is_first { 0 } else { self.id }, ..self }
    }
}

/// None if the row lacks either, as for a contig that is in no bin.
fn id_and_genome(row: &Row, columns: Option<Columns>) -> Result<Option<(&str, &str)>, String> {
    let cell = |at: usize| row.cells.get(at).map_or("", String::as_str);
    let mut filled = row.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty());
    let (id, genome) = match columns {
        Some(Columns { id, genome }) => (cell(id), cell(genome)),
        None => filled.next_tuple().unwrap_or_default(),
    };
    if columns.is_none() && filled.next().is_some() {
        return Err("this row has more than an id and a genome; keep those two columns, or add a header that calls one of them genome".to_owned());
    }
    Ok((!id.is_empty() && !is_missing(genome) && plain(genome) != "unbinned")
        .then_some((id, genome)))
}
