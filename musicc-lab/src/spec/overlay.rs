//! Changes to a spec, written as a part of one.

use std::path::Path;

use musicc_core::{Error, Result};
use toml::{Table, Value};

use super::{COMMAND_LISTS, Spec};

impl Spec {
    /// The same spec with the keys of some TOML `text`. Commands are added to those that it has.
    pub fn with(&self, text: &str) -> Result<Self> {
        let fault = |cause: &str| Error::invalid(format!("cannot set `{text}`: {}", cause.trim()));
        let changes: Table = toml::from_str(text).map_err(|error| fault(error.message()))?;
        // A `Table` could not hold the largest seeds.
        let mut all: Table = toml::from_str(&Self { seed: 1, ..self.clone() }.to_toml()?)
            .map_err(|error| fault(error.message()))?;
        let seed = (!changes.contains_key("seed")).then_some(self.seed);
        overlay(&mut all, changes);
        let spec = Self::parse(&all.to_string(), Path::new("")).map_err(|e| fault(&e.message))?;
        Ok(Self { seed: seed.unwrap_or(spec.seed), ..spec })
    }
}

fn overlay(table: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (table.get_mut(&key), change) {
            (Some(Value::Table(own)), Value::Table(inner)) => overlay(own, inner),
            (Some(Value::Array(own)), Value::Array(more)) if COMMAND_LISTS.contains(&&*key) => {
                own.extend(more);
            }
            (_, change) => _ = table.insert(key, change),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_replaced_commands_are_added_and_the_rest_stays() {
        let command = |name| format!("external = [{{ name = '{name}', command = ['x'] }}]");
        let spec = Spec { seed: u64::MAX, ..Spec::default() }.with(&command("a")).unwrap();
        let spec = spec.with("community.samples = 7\nlab.sweep.sequencing.reads = [1, 2]").unwrap();
        let spec = spec.with(&command("b")).unwrap().with("community.richness = 3").unwrap();
        assert_eq!((spec.seed, Vec::from_iter(spec.own_names())), (u64::MAX, vec!["a", "b"]));
        let text = spec.to_toml().unwrap();
        assert!(["samples = 7", "richness = 3", "[1, 2]"].iter().all(|part| text.contains(part)));
        assert!(spec.with("depth = 5").unwrap_err().message.contains("unknown key `depth`"));
    }
}
