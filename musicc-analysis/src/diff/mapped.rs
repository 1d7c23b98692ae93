//! What a folder of `map` knows beyond its counts.

use std::path::PathBuf;

use musicc_core::{
    Error, Note, Result, Table,
    io::{Manifest, checksum_file},
    method::{Input, Method, Need, registry},
    table::MapFolder,
};

/// The mapper's copy numbers and genome sizes.
#[derive(Debug, Clone)]
pub struct Mapped {
    pub(super) copies: Table,
    pub(super) factors: Option<Vec<f64>>,
    pub(super) genome_sizes: Vec<f64>,
    /// The samples whose copy numbers are missing or uncertain.
    pub notes: Vec<Note>,
}

impl Mapped {
    /// The table of a method that cannot be fitted again, and any `factors` that made it. It stands for
    /// `calibrated`, and is thinned along with the counts of its samples.
    pub fn of_estimate(copies: Table, factors: Option<Vec<f64>>) -> Self {
        let genome_sizes = vec![f64::NAN; copies.samples().len()];
        Self { copies, factors, genome_sizes, notes: Vec::new() }
    }

    /// The folder whose copy numbers `tables` name, if they are as it wrote them. It knows their depths.
    pub fn folder_of(tables: &[PathBuf]) -> Option<PathBuf> {
        let [file] = tables else { return None };
        let (file, name) = (std::path::absolute(file).ok()?, file.file_name()?.to_str()?);
        let folder = file.parent()?;
        MapFolder::open(folder).ok()?.filter(|folder| folder.copy_numbers() == file)?;
        let sum = checksum_file(&file).ok()?;
        let wrote_it = |(_, run): &(_, Manifest)| run.checksums.get(name) == Some(&sum);
        Manifest::all(folder).iter().any(wrote_it).then(|| folder.to_owned())
    }

    /// Reads what goes with the `counts` of `tables`, if these are one folder.
    ///
    /// A folder's copy numbers are the method `calibrated`. That becomes the method if there is none
    /// and `input` names no lengths or markers of the user's, and it takes the place of `none`.
    pub fn for_methods(
        tables: &[PathBuf],
        counts: &Table,
        input: &Input,
        methods: &mut Vec<Method>,
    ) -> Result<Option<Self>> {
        let [path] = tables else { return Ok(None) };
        let Some(folder) = MapFolder::open(path)? else { return Ok(None) };
        let calibrated = registry::find("calibrated")?;
        if methods.is_empty() && !input.lengths.divides() && input.settings.markers.is_none() {
            methods.push(calibrated.clone());
        }
        methods.iter_mut().filter(|m| m.name() == "none").for_each(|m| *m = calibrated.clone());
        let is_wanted = methods.iter().any(|method| method.needs.contains(&Need::Alignments));
        is_wanted.then(|| Self::read(&folder, counts)).transpose()
    }

    fn read(folder: &MapFolder, counts: &Table) -> Result<Self> {
        let (loaded, samples) = (folder.read_copy_numbers()?, folder.samples()?);
        let copies = loaded.table;
        if (copies.features(), copies.samples()) != (counts.features(), counts.samples())
            || !samples.iter().map(|sample| &sample.sample).eq(counts.samples())
        {
            let message = "its rows or columns are not those of the folder's other tables, so one was \
                           changed; name a table's file in place of the folder";
            return Err(Error::in_file(folder.copy_numbers(), message));
        }
        let genome_sizes = samples.iter().map(|sample| sample.average_genome_size).collect();
        Ok(Self { copies, factors: None, genome_sizes, notes: loaded.notes })
    }
}
