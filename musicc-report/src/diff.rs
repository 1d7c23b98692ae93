//! What `musicc diff` says about its findings: a few lines, a report of one method's, and a report
//! that compares methods.

mod comparison;
mod findings;
mod words;

pub use comparison::{Comparison, Recovery};
pub use findings::Findings;
pub use words::describe;

const SIGNIFICANCE: &str = "−log₁₀ p";

fn significance_of(p: f64) -> f64 {
    if p.is_nan() { p } else { -libm::log10(p.max(f64::MIN_POSITIVE)) }
}
