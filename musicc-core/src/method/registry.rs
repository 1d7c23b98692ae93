//! The list of methods that every command uses.

use itertools::Itertools;

use super::{Method, counts, genome_size, marker, none, relative};
use crate::{Error, Result};

/// Every built-in method, by family. A method is listed in the module of its family.
pub fn all() -> impl Iterator<Item = &'static Method> {
    const PLAIN: &[Method] = &[relative::METHOD];
    [marker::METHODS, genome_size::METHODS, counts::METHODS, PLAIN].into_iter().flatten()
}

/// The built-in method of this name, in any letter case, or `none`.
pub fn find(name: &str) -> Result<&'static Method> {
    static NONE: Method = none::METHOD;
    all().chain([&NONE]).find(|method| method.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names = all().map(Method::name).join(", ");
        Error::invalid(format!("there is no method {name:?}; choose from {names}"))
    })
}

/// The methods of these `names`, once each, and then those of the user's `own` that are not named.
pub fn choose(names: &[String], own: &[Method]) -> Result<Vec<Method>> {
    check_names(own.iter().map(Method::name))?;
    let named = |name: &String| {
        own.iter().find(|own| own.name == name.trim()).map_or_else(|| find(name.trim()), Ok)
    };
    let named: Vec<_> = names.iter().map(named).try_collect()?;
    Ok(named.into_iter().chain(own).unique_by(|method| &method.name).cloned().collect())
}

/// Fails unless each name of the user's own methods is new, and can name a file on any system.
pub fn check_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let mut taken = Vec::new();
    for name in names {
        let is_plain = name.len() <= 64
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let fault = if !is_plain {
            "must be at most 64 letters, digits, -, _ and ., and start with a letter or digit"
        } else if find(name).is_ok() {
            "is that of a built-in method; choose another"
        } else if taken.contains(&name.to_lowercase()) {
            "is given twice; rename one"
        } else {
            taken.push(name.to_lowercase());
            continue;
        };
        return Err(Error::invalid(format!("the name {name:?} {fault}")));
    }
    Ok(())
}
