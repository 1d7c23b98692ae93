//! One comparison of two groups, from the table to the findings of any method.

use musicc_core::{
    Note, Result, Table,
    method::{Input, Method},
};

use super::{Contrast, Finding, Observations, TestOptions, recovery};
use crate::pathways::Pathways;

/// All that a comparison needs besides the normalization.
#[derive(Debug, Clone)]
pub struct Study {
    /// The contrast's samples, not yet normalized.
    pub table: Table,
    /// Their groups.
    pub contrast: Contrast,
    /// The sets to test as well, as found in the table.
    pub pathways: Option<Pathways>,
    /// What else is known about the table.
    pub input: Input,
    /// How to test.
    pub options: TestOptions,
    /// The q-value below which a finding is significant.
    pub fdr: f64,
    /// The seed for methods that draw.
    pub seed: u64,
}

/// The tests of a table's features, or of its pathways.
#[derive(Debug, Clone)]
pub struct Level {
    /// What was tested.
    pub data: Observations,
    /// The result for each of its rows.
    pub findings: Vec<Finding>,
}

impl Level {
    /// The number of findings that meet a condition.
    pub fn count(&self, condition: impl Fn(&Finding) -> bool) -> usize {
        self.findings.iter().filter(|finding| condition(finding)).count()
    }
}

/// What one method finds.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The method.
    pub method: Method,
    /// The features' tests.
    pub features: Level,
    /// The pathways' tests, in the order of [`Pathways::kept`].
    pub pathways: Option<Level>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Outcome {
    /// The pathways' tests if there are any, or else the features'.
    pub fn main(&self) -> &Level {
        self.pathways.as_ref().unwrap_or(&self.features)
    }
}

impl Study {
    /// Normalizes the table and tests it.
    pub fn analyse(&self, method: &Method) -> Result<Outcome> {
        self.analyse_table(&self.table, &self.contrast, method)
    }

    /// How many of the `original` associated findings return when all samples of the `other` table
    /// replace the controls. Blocks and covariates are not used.
    pub fn recovered(&self, original: &Outcome, other: &Table) -> Result<usize> {
        let (table, contrast) = recovery::with_other_controls(&self.table, &self.contrast, other)?;
        let again = self.analyse_table(&table, &contrast, &original.method)?;
        Ok(recovery::recovered(&original.main().findings, &again.main().findings, self.fdr))
    }

    fn analyse_table(
        &self,
        table: &Table,
        contrast: &Contrast,
        method: &Method,
    ) -> Result<Outcome> {
        let estimate = self.input.normalize(table.clone(), method, self.seed)?;
        let test =
            |data: Observations| data.test(self.options).map(|findings| Level { data, findings });
        let data = contrast.observe(&estimate)?;
        let sum = |pathways: &Pathways| {
            let (factors, design) = (data.factors.clone(), data.design.clone());
            test(Observations { table: pathways.sum(&data.table)?, factors, design })
        };
        let pathways = self.pathways.as_ref().map(sum).transpose()?;
        let features = test(data)?;
        Ok(Outcome { method: method.clone(), features, pathways, notes: estimate.notes })
    }
}
