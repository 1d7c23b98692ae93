//! KEGG modules, in copies per genome.
//!
//! A module has as many copies as its scarcest step, and a step has those of all its alternatives,
//! but no more than a KO that they all need. A KO that the table lacks is 0. A missing value
//! makes a module missing only if it could change the result.
//!
//! ```
//! use musicc_analysis::modules::Modules;
//! use musicc_core::{Table, Unit};
//!
//! // nifH, nifD and nifK. The second sample has only nifH.
//! let kos = ["K02588", "K02586", "K02591"].map(String::from).to_vec();
//! let values = ndarray::array![[0.9, 0.9], [0.4, 0.0], [0.5, 0.0]];
//! let table = Table::new(kos, vec!["a".into(), "b".into()], values, Unit::CopyNumber)?;
//!
//! let copies = Modules::builtin().evaluate(&table)?;
//! assert_eq!(copies.values().row(copies.rows()["M00175"]).to_vec(), [0.4, 0.0]);
//! # Ok::<(), musicc_core::Error>(())
//! ```

mod copies;
mod definition;
mod details;
mod file;
mod link;
mod rule;
mod shared;

use std::{path::Path, sync::LazyLock};

pub use copies::copy_numbers;
pub(crate) use definition::MAX_DEPTH;
use definition::Part;
pub use details::describe;
pub(crate) use file::{as_rows, is_definitions};
use itertools::Itertools;
use musicc_core::{Cause, Error, Ko, Note, Remedy, Result, Table, Topic, Unit, table::name_some};
use ndarray::{Array2, parallel::prelude::*};
use rule::Rule;
use rustc_hash::FxHashMap;

/// One module.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Module {
    /// The id, such as `M00175`.
    pub id: String,
    /// The name in words; empty if it is not known.
    pub name: String,
    /// Its place in KEGG's hierarchy; empty if it is not known.
    pub class: String,
    /// The definition, on one line.
    pub definition: String,
}

/// Modules with their parsed definitions.
#[derive(Debug, Clone)]
pub struct Modules {
    list: Vec<Module>,
    /// What each module requires. Built-in modules that the listed ones may name come after them.
    parts: Vec<Option<Part>>,
    /// The places of the modules to evaluate, each after those that it names.
    order: Vec<usize>,
    /// Names the lines that were taken for titles, since a faulty definition looks like one.
    unread: Option<Note>,
}

impl Modules {
    /// KEGG's modules, as the package kegg-pathways-completeness has them.
    pub fn builtin() -> Self {
        link::link(Path::new("modules.tsv"), file::builtin().collect())
            .expect("the built-in definitions are valid")
    }

    /// Reads a table of ids and definitions, lines of `ID:DEFINITION`, or KEGG's flat-file entries.
    pub fn read(path: &Path) -> Result<Self> {
        let (entries, titles) = file::read(path)?;
        let text = format!("lines without a KO, taken for titles: {}", name_some(&titles));
        let unread =
            (!titles.is_empty()).then(|| Note::new(Topic::LeftOut, text).of(path.display()));
        Ok(Self { unread, ..link::link(path, entries)? })
    }

    /// The modules in the order of their file, which is that of the results' rows.
    pub fn list(&self) -> &[Module] {
        &self.list
    }

    /// Each module's copies in each sample of a table of KOs. They keep the table's unit.
    pub fn evaluate(&self, table: &Table) -> Result<Table> {
        self.tabulate(table, Rule::Copies, table.unit())
    }

    /// The share of each module's steps that are above zero in each sample, from 0 to 1.
    pub fn completeness(&self, table: &Table) -> Result<Table> {
        self.tabulate(table, Rule::Completeness, Unit::Unitless)
    }

    fn tabulate(&self, table: &Table, rule: Rule, unit: Unit) -> Result<Table> {
        let (rows, values) = (rows_of_kos(table), table.values());
        if table.unit() == Unit::LogRatio {
            let message = "modules cannot be worked out from log ratios; choose another method";
            return Err(Error::new(Cause::Unit(Unit::LogRatio), message));
        }
        require_kos(table)?;
        let mut results = Array2::from_elem((self.list.len(), values.ncols()), f64::NAN);
        let samples = results.axis_iter_mut(ndarray::Axis(1)).into_par_iter().enumerate();
        samples.for_each(|(sample, mut results)| {
            let column = values.column(sample);
            if column.iter().all(|value| value.is_nan()) {
                return;
            }
            // Both rules grow with every gene, so these bound what missing values could give.
            let [low, high] = [0.0, f64::INFINITY].map(|missing| {
                let or_bound = |value: f64| if value.is_nan() { missing } else { value };
                self.values(rule, &|ko| rows.get(&ko).map_or(0.0, |&row| or_bound(column[row])))
            });
            for (result, (low, high)) in results.iter_mut().zip(low.into_iter().zip(high)) {
                *result = if low == high { low } else { f64::NAN };
            }
        });
        let ids = self.list.iter().map(|module| module.id.clone()).collect_vec();
        Table::new(ids, table.samples().to_vec(), results, unit)
    }

    /// The value of each module, given that of each `gene`.
    fn values(&self, rule: Rule, gene: &impl Fn(Ko) -> f64) -> Vec<f64> {
        let mut values = vec![f64::NAN; self.parts.len()];
        for &place in &self.order {
            if let Some(part) = &self.parts[place] {
                values[place] = rule.apply(part, gene, &values);
            }
        }
        values
    }
}

fn rows_of_kos(table: &Table) -> FxHashMap<Ko, usize> {
    table.features().iter().zip(0..).filter_map(|(id, row)| Some((Ko::parse(id)?, row))).collect()
}

fn require_kos(table: &Table) -> Result<()> {
    if table.features().iter().any(|id| Ko::parse(id).is_some()) {
        return Ok(());
    }
    let ids = name_some(table.features());
    let message = format!("modules are made of KOs, but the table's ids are {ids}");
    Err(Error::unsuitable(message).remedy(Remedy::KoMap))
}

/// The name of a built-in module.
pub(crate) fn builtin_name(id: &str) -> Option<&'static str> {
    static NAMES: LazyLock<FxHashMap<String, String>> =
        LazyLock::new(|| file::builtin().map(|entry| (entry.id, entry.name)).collect());
    NAMES.get(id).map(String::as_str)
}
