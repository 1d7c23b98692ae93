//! Normalization methods. Each built-in one is a file here and a line in its family's list.
//!
//! Every command runs every method in the same three steps. It *prepares* the [`Evidence`], which
//! [`Input`] does for a user's table. [`Method::fit`] checks its units and learns a [`Fit`]. That is
//! then *applied*, which gives an [`Estimate`].

pub mod counts;
mod estimate;
mod evidence;
pub mod external;
mod fit;
pub mod genome_size;
mod input;
pub mod marker;
mod none;
pub mod registry;
mod relative;

use std::{borrow::Cow, fmt, sync::Arc};

pub use estimate::Estimate;
pub use evidence::{Evidence, Identities, Need, Sequencing};
pub use fit::{Adjustment, Fit, Transform};
pub use input::{Input, Lengths, Prepared};

use crate::{Result, Unit};

/// A way to make samples comparable: built in, an [`external`] command, or [your own](Self::new).
#[derive(Clone)]
pub struct Method {
    /// The name in every command.
    pub name: Cow<'static, str>,
    /// One line for help and reports.
    pub summary: &'static str,
    /// The kind of method.
    pub family: Family,
    /// The evidence without which it cannot run.
    pub needs: &'static [Need],
    /// The unit of its result.
    pub unit: Unit,
    rule: Rule,
}

type Learn = dyn Fn(&Evidence<'_>) -> Result<Fit> + Send + Sync;

/// A built-in method is a constant, which cannot hold a closure.
#[derive(Clone)]
enum Rule {
    Function(fn(&Evidence<'_>) -> Result<Fit>),
    Closure(Arc<Learn>),
}

/// The kinds of method.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Scales by single-copy marker genes.
    Marker,
    /// Scales by average genome size.
    GenomeSize,
    /// Scales by a statistic of the counts.
    Counts,
    /// Scales by the sum.
    Plain,
    /// The user's own.
    Own,
}

impl Method {
    /// A method of your own, whose result has no unit. `fit` may hold parameters.
    pub fn new(
        name: impl Into<String>,
        needs: &'static [Need],
        fit: impl Fn(&Evidence<'_>) -> Result<Fit> + Send + Sync + 'static,
    ) -> Self {
        let (name, rule) = (name.into().into(), Rule::Closure(Arc::new(fit)));
        Self { name, summary: "", family: Family::Own, needs, unit: Unit::Unitless, rule }
    }

    const fn builtin(
        name: &'static str,
        summary: &'static str,
        family: Family,
        needs: &'static [Need],
        fit: fn(&Evidence<'_>) -> Result<Fit>,
    ) -> Self {
        let (name, rule) = (Cow::Borrowed(name), Rule::Function(fit));
        Self { name, summary, family, needs, unit: Unit::Unitless, rule }
    }

    /// The same method, with its result in `unit`.
    pub const fn giving(mut self, unit: Unit) -> Self {
        self.unit = unit;
        self
    }

    /// The name in every command.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it reads values that are corrected for gene length.
    pub fn reads_abundance(&self) -> bool {
        self.needs.contains(&Need::Abundance)
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
