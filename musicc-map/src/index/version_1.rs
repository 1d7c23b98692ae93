//! Opens an index of format version 1, by building its proteins into one of the present version.

use bytemuck::{Pod, Zeroable, try_cast_slice};
use itertools::Itertools;
use musicc_core::genome::{Protein, Proteome};

use super::{Array, Catalog, Coded, Section};

/// One protein, as it was stored. The last entry only marks the end of the one before it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    start: u32,
    label: u32,
    genome: u32,
    name: u32,
}

/// The proteins in the `sections` of such a file; `None` if they do not fit together.
pub(super) fn proteomes<'a>(
    sections: &'a [Array],
    catalog: &Catalog,
) -> Option<Vec<Proteome<Coded<'a>>>> {
    let section = |section: Section| sections[section as usize].get::<u8>();
    let entries: &[Entry] = try_cast_slice(section(Section::Proteins)).ok()?;
    let (text, names) = (section(Section::Residues), str::from_utf8(section(Section::Names)).ok()?);
    let empty = |name: &String| Proteome { name: name.clone(), proteins: Vec::new() };
    let mut proteomes = catalog.genomes.iter().map(empty).collect_vec();
    for (entry, next) in entries.iter().tuple_windows() {
        let (_wall, codes) = text.get(entry.start as usize..next.start as usize)?.split_last()?;
        let kos = catalog.labels.get(entry.label as usize)?.iter();
        proteomes.get_mut(entry.genome as usize)?.proteins.push(Protein {
            id: names.get(entry.name as usize..next.name as usize)?.to_owned(),
            residues: Coded(codes),
            kos: kos.map(|&ko| catalog.kos.get(ko as usize).copied()).collect::<Option<_>>()?,
        });
    }
    Some(proteomes)
}
