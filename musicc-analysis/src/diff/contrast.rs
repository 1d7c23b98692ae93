//! Which samples are compared, and what is adjusted for.

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Remedy, Result, Table, Topic,
    metadata::Metadata,
    method::Estimate,
    stats::{design::Design, summary::mean},
    table::name_some,
};
use ndarray::Array2;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Observations;

/// Words that mark a level as the controls.
#[rustfmt::skip]
const CONTROL_WORDS: [&str; 18] = [
    "control", "controls", "ctrl", "ctr", "cn", "hc", "healthy", "normal", "reference", "baseline",
    "before", "pre", "placebo", "untreated", "wt", "no", "non", "false",
];

/// The most columns that the covariates may expand to.
const MAX_COVARIATE_COLUMNS: usize = 100;

/// The user's choice of metadata columns and levels.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Request {
    /// The column of the groups.
    pub group: String,
    /// The level of the cases.
    pub case: Option<String>,
    /// The level of the controls.
    pub control: Option<String>,
    /// The columns to adjust for, numbers or text.
    pub covariates: Vec<String>,
    /// The column of subjects or batches.
    pub block: Option<String>,
}

/// Two groups of a table's samples.
#[derive(Debug, Clone)]
pub struct Contrast {
    /// The levels of the controls and of the cases.
    pub levels: [String; 2],
    /// The table's columns that take part, ascending.
    pub samples: Vec<usize>,
    /// Whether each of them is a case.
    pub is_case: Vec<bool>,
    blocks: Option<Vec<usize>>,
    covariates: Vec<Vec<f64>>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Contrast {
    /// The contrast that `request` asks for, among the samples `names` that `metadata` was read for.
    pub fn new(metadata: &Metadata, names: &[String], request: &Request) -> Result<Self> {
        let groups = metadata.labels(&request.group)?;
        let levels = choose_levels(metadata, &groups, request)?;
        let mut samples = (0..names.len())
            .filter(|&s| groups[s].is_none_or(|group| levels.contains(&group)))
            .collect_vec();
        let others = groups.iter().flatten().filter(|group| !levels.contains(group)).collect_vec();
        let mut notes = Vec::new();
        let mut leave_out = |why: &str, count: usize, which: String| {
            let text = format!("samples left out for {why} ({count}): {which}");
            notes.extend((count > 0).then(|| Note::new(Topic::LeftOut, text)));
        };
        leave_out("being of other levels", others.len(), name_some(others.iter().unique()));
        for column in [&request.group].into_iter().chain(&request.covariates).chain(&request.block)
        {
            let cells = metadata.cells(column)?;
            let lacking = samples.extract_if(.., |s| cells[*s].is_none()).collect_vec();
            let which = name_some(lacking.iter().map(|&s| &names[s]));
            leave_out(&format!("lack of a {column:?}"), lacking.len(), which);
        }
        let blocks = request.block.as_ref().map(|column| metadata.cells(column)).transpose()?;
        let mut covariates = Vec::new();
        for column in &request.covariates {
            covariates.extend(encode(metadata, column, &samples, covariates.len())?);
        }
        let mut contrast = Self {
            levels: levels.map(str::to_owned),
            is_case: samples.iter().map(|&s| groups[s] == Some(levels[1])).collect(),
            blocks: blocks.map(|cells| number(&cells, &samples)),
            samples,
            covariates,
            notes,
        };
        let all = (0..contrast.samples.len()).collect_vec();
        contrast
            .design(&contrast.units(&all))
            .map_err(|e| metadata.error(e.message).because(e.cause))?;
        contrast.notes.extend(contrast.note_on_blocks());
        Ok(contrast)
    }

    /// Two groups with nothing to adjust for, the cases being all but the first `controls` samples.
    pub(super) fn plain(levels: [String; 2], controls: usize, samples: usize) -> Self {
        Self {
            levels,
            samples: (0..samples).collect(),
            is_case: (0..samples).map(|sample| sample >= controls).collect(),
            blocks: None,
            covariates: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Readies a normalized table of the contrast's samples, without those that it could not use.
    pub fn observe(&self, estimate: &Estimate) -> Result<Observations> {
        let (table, values) = (&estimate.table, estimate.table.values());
        let usable = values.columns().into_iter().positions(|v| v.iter().any(|v| v.is_finite()));
        let units = self.units(&usable.collect_vec());
        let weight = |sample: usize| estimate.factors.as_ref().map_or(1.0, |f| f[sample]);
        let totals = units.iter().map(|unit| unit.iter().map(|&s| weight(s)).sum()).collect_vec();
        let pool = |(row, at): (usize, usize)| match units[at][..] {
            [sample] => values[[row, sample]],
            ref unit => {
                unit.iter().map(|&s| values[[row, s]] * weight(s)).sum::<f64>() / totals[at]
            }
        };
        let pooled = Array2::from_shape_fn((values.nrows(), units.len()), pool);
        let names = units.iter().map(|unit| table.samples()[unit[0]].clone()).collect();
        let table = Table::new(table.features().to_vec(), names, pooled, table.unit())?;
        Ok(Observations { table, factors: Some(totals), design: self.design(&units)? })
    }

    /// The blocks that hold both groups.
    fn mixed_blocks(&self) -> Vec<usize> {
        let members = self.blocks.iter().flatten().copied().zip(&self.is_case);
        members.unique().map(|(block, _)| block).duplicates().sorted().collect()
    }

    /// The blocks, if each lies within one group, as repeated samples of cases and controls do.
    fn nested_blocks(&self) -> Option<&[usize]> {
        self.blocks.as_deref().filter(|_| self.mixed_blocks().is_empty())
    }

    fn note_on_blocks(&self) -> Option<Note> {
        let (blocks, mixed) = (self.blocks.as_ref()?, self.mixed_blocks());
        let idle = blocks.iter().filter(|block| mixed.binary_search(block).is_err()).count();
        if mixed.is_empty() {
            let count = blocks.iter().unique().count();
            let text = format!(
                "no block holds both groups, so each of the {count} is pooled into one sample"
            );
            return Some(Note::new(Topic::Changed, text));
        }
        let text = format!(
            "samples whose block holds only one group say nothing of the difference: {idle}"
        );
        (idle > 0).then(|| Note::new(Topic::Doubt, text))
    }

    /// The independent units among some samples: nested blocks, or else single samples.
    fn units(&self, samples: &[usize]) -> Vec<Vec<usize>> {
        let blocks = self.nested_blocks();
        let units = samples.iter().map(|&s| (blocks.map_or(s, |b| b[s]), s)).into_group_map();
        units.into_values().sorted().collect()
    }

    fn design(&self, units: &[Vec<usize>]) -> Result<Design> {
        let is_case = units.iter().map(|unit| self.is_case[unit[0]]).collect_vec();
        let is_pooled = self.nested_blocks().is_some();
        let unit =
            if is_pooled { "blocks, as no block holds both groups" } else { "usable samples" };
        for (level, case) in self.levels.iter().zip([false, true]) {
            let size = is_case.iter().filter(|&&is_case| is_case == case).count();
            if size < 2 {
                return Err(Error::unsuitable(format!(
                    "each group needs at least 2 {unit}, but {level:?} has {size}"
                )));
            }
        }
        let blocks = self.blocks.as_ref().filter(|_| !is_pooled);
        let blocks = blocks.map(|blocks| units.iter().map(|unit| blocks[unit[0]]).collect_vec());
        let average = |column: &Vec<f64>| {
            units.iter().map(|unit| mean(&unit.iter().map(|&s| column[s]).collect_vec())).collect()
        };
        let covariates = self.covariates.iter().map(average).collect_vec();
        let design = Design::new(is_case, blocks.as_deref(), &covariates);
        if !design.separates_groups() {
            Err(Error::unsuitable(
                "the covariates and blocks determine the group, so its effect cannot be told from theirs; leave one out",
            ))
        } else if design.residual_df() < 1.0 {
            Err(Error::unsuitable(
                "there are too few samples for so many covariates and blocks; leave some out",
            ))
        } else {
            Ok(design)
        }
    }
}

/// The levels of the controls and the cases.
fn choose_levels<'a>(
    metadata: &Metadata,
    groups: &[Option<&'a str>],
    request: &Request,
) -> Result<[&'a str; 2]> {
    let unsuitable = |message| metadata.error(message).because(Cause::Unsuitable);
    let invalid = |message| metadata.error(message).because(Cause::Invalid);
    let all = groups.iter().flatten().copied().unique();
    let all = all.sorted_by_key(|level| (level.to_lowercase(), *level)).collect_vec();
    let held = format!("the column {:?} has the levels {}", request.group, name_some(&all));
    let find = |wanted: &String| {
        let loosely = || all.iter().find(|level| level.to_lowercase() == wanted.to_lowercase());
        let found = all.iter().find(|level| *level == wanted).or_else(loosely);
        found
            .copied()
            .ok_or_else(|| invalid(format!("no sample of the table is {wanted:?}; {held}")))
    };
    let control = request.control.as_ref().map(find).transpose()?;
    let case = request.case.as_ref().map(find).transpose()?;
    let other = |level| all[usize::from(all[0] == level)];
    match (control, case, &all[..]) {
        (_, _, []) => Err(unsuitable(format!(
            "the column {:?} is empty for the table's samples",
            request.group
        ))),
        (_, _, [_]) => Err(unsuitable(format!("{held}, but two are needed"))),
        (Some(control), Some(case), _) if control == case => {
            Err(invalid("the cases and the controls are the same level".to_owned()))
        }
        (Some(control), Some(case), _) => Ok([control, case]),
        (Some(control), None, [_, _]) => Ok([control, other(control)]),
        (None, Some(case), [_, _]) => Ok([other(case), case]),
        (None, None, &[a, b]) => {
            Ok(if is_control(b, a) && !is_control(a, b) { [b, a] } else { [a, b] })
        }
        _ => Err(invalid(format!("{held}; choose two")).remedy(Remedy::Levels)),
    }
}

/// Whether a level reads as the controls, as `healthy` does, or `nonIBD` beside `IBD`.
fn is_control(level: &str, other: &str) -> bool {
    let level = level.to_lowercase();
    level.strip_prefix("non") == Some(&other.to_lowercase())
        || level.split(|c: char| !c.is_alphanumeric()).any(|word| CONTROL_WORDS.contains(&word))
}

/// Numbers the samples' labels from 0, in the order in which they first occur.
fn number(labels: &[Option<&str>], samples: &[usize]) -> Vec<usize> {
    let labels = samples.iter().map(|&sample| labels[sample]);
    let numbers: FxHashMap<_, _> = labels.clone().unique().zip(0..).collect();
    labels.map(|label| numbers[&label]).collect()
}

/// A covariate as its numbers, or as an indicator for each level but the first.
fn encode(
    metadata: &Metadata,
    column: &str,
    samples: &[usize],
    taken: usize,
) -> Result<Vec<Vec<f64>>> {
    if let Some(numbers) = metadata.numbers(column)? {
        return Ok(vec![samples.iter().map(|&sample| numbers[sample]).collect()]);
    }
    let levels = number(&metadata.labels(column)?, samples);
    let last = levels.iter().copied().max().unwrap_or(0);
    if taken + last > MAX_COVARIATE_COLUMNS {
        return Err(metadata.error(format!(
            "with {column:?}, the covariates have more than the limit of {MAX_COVARIATE_COLUMNS} \
             levels; treat a column with many levels as blocks"
        )).because(Cause::Limit).remedy(Remedy::Block));
    }
    Ok((1..=last).map(|level| levels.iter().map(|&l| f64::from(l == level)).collect()).collect())
}
