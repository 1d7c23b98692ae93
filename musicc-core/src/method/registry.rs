//! The list of methods that every command uses.

use super::{Method, counts, genome_size, marker, relative};
use crate::{Error, Result};

/// Every method, by family. A method is listed in the module of its family.
pub fn all() -> impl Iterator<Item = &'static Method> {
    [marker::METHODS, genome_size::METHODS, counts::METHODS, &[&relative::METHOD]]
        .into_iter()
        .flatten()
        .copied()
}

/// The method of this name, in any letter case.
pub fn find(name: &str) -> Result<&'static Method> {
    all().find(|method| method.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = all().map(|method| method.name).collect();
        Error::invalid(format!("there is no method {name:?}; choose from {}", names.join(", ")))
    })
}
