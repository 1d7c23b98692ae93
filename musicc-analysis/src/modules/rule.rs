//! How the values of genes make that of a module.

use musicc_core::Ko;

use super::definition::Part;

#[derive(Debug, Clone, Copy)]
pub(super) enum Rule {
    /// The least of the steps, and the sum of alternatives, up to the least KO that they share.
    Copies,
    /// The mean of the steps, and the best of alternatives, where a gene is present or not.
    Completeness,
}

impl Rule {
    /// The value of `part`, given those of genes and of modules. NaN if it requires no gene.
    pub fn apply(self, part: &Part, gene: &impl Fn(Ko) -> f64, modules: &[f64]) -> f64 {
        let parts = match part {
            Part::Module(place) => return modules[*place],
            Part::Gene(ko) if matches!(self, Self::Copies) => return gene(*ko),
            Part::Gene(ko) => return f64::from(gene(*ko) > 0.0),
            Part::Sharing(part, kos) => {
                let caps = kos.iter().filter(|_| matches!(self, Self::Copies)).map(|&ko| gene(ko));
                return caps.fold(self.apply(part, gene, modules), f64::min);
            }
            Part::All(parts) | Part::Any(parts) => parts,
        };
        let values = parts.iter().map(|part| self.apply(part, gene, modules));
        let values = values.filter(|value| !value.is_nan());
        let value = match (self, matches!(part, Part::All(_))) {
            (Self::Copies, true) => values.reduce(f64::min),
            (Self::Copies, false) => values.reduce(|a, b| a + b),
            (Self::Completeness, true) => {
                let (sum, count) = values.fold((0.0, 0.0), |(sum, n), v| (sum + v, n + 1.0));
                Some(sum / count)
            }
            (Self::Completeness, false) => values.reduce(f64::max),
        };
        value.unwrap_or(f64::NAN)
    }
}
