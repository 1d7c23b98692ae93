//! Parses a file's definitions, and orders them so that each follows the modules that it names.

use std::path::Path;

use itertools::Itertools;
use musicc_core::{Cause, Error, Result};
use rustc_hash::FxHashMap;

use super::{
    Module, Modules,
    definition::{self, Fault, MAX_DEPTH, Part},
    file::{self, Entry},
};
use crate::gene_sets::without_database;

/// The modules of the file at `path`, which may name built-in modules too.
pub(super) fn link(path: &Path, written: Vec<Entry>) -> Result<Modules> {
    let (mut entries, mut places) = (Vec::<Entry>::new(), FxHashMap::default());
    for entry in written {
        let place = *places.entry(entry.id.clone()).or_insert(entries.len());
        match entries.get(place) {
            None => entries.push(entry),
            Some(first) if first.definition == entry.definition => {}
            Some(first) => {
                let message = format!(
                    "{} is defined on line {} too; give each module one definition. A list of \
                     members has no steps, and can only be summed as a pathway",
                    entry.id, first.line
                );
                return Err(Error::at_line(path, entry.line, message));
            }
        }
    }
    let own = entries.len();
    for entry in file::builtin() {
        if *places.entry(entry.id.clone()).or_insert(entries.len()) == entries.len() {
            entries.push(entry);
        }
    }
    let parse = |entry: &Entry| {
        definition::parse(&entry.definition, &|id| places.get(without_database(id)).copied())
            .map_err(|fault| placed(path, entry, fault))
    };
    let mut parts: Vec<_> = entries.iter().map(parse).try_collect()?;

    let mut walk = Walk { parts: &parts, depths: vec![None; parts.len()], ..Walk::default() };
    for place in 0..own {
        walk.visit(place).map_err(|cause| {
            let chain = walk.chain.iter().map(|&place| &entries[place].id).join(" → ");
            let message = match cause {
                Cause::Limit => format!("modules nest deeper than the limit of {MAX_DEPTH}"),
                _ => "a module is defined by itself".to_owned(),
            };
            Error::at_line(path, entries[place].line, format!("{message}: {chain}")).because(cause)
        })?;
    }
    let order = walk.order;
    super::shared::mark(&mut parts, &order);
    let module = |Entry { id, name, class, definition, .. }| {
        let name = Some(name).filter(|name: &String| !name.is_empty());
        let name = name.or_else(|| super::builtin_name(&id).map(String::from)).unwrap_or_default();
        Module { id, name, class, definition: definition.split_whitespace().join(" ") }
    };
    let list = entries.into_iter().take(own).map(module).collect();
    Ok(Modules { list, parts, order, unread: None })
}

fn placed(path: &Path, entry: &Entry, Fault { at, cause }: Fault) -> Error {
    let before = &entry.definition[..at];
    let character = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    let message = format!("in the definition of {}, at character {character}: {cause}", entry.id);
    Error::at_line(path, entry.line + before.matches('\n').count() as u64, message)
}

/// A depth-first walk from modules to those that they name.
#[derive(Default)]
struct Walk<'a> {
    parts: &'a [Option<Part>],
    /// How many levels of modules each one has, once it is in `order`.
    depths: Vec<Option<usize>>,
    /// The modules that lead to the current one.
    chain: Vec<usize>,
    order: Vec<usize>,
}

impl Walk<'_> {
    /// Gives the module's depth. After a failure, `chain` shows the cause.
    fn visit(&mut self, place: usize) -> Result<usize, Cause> {
        let is_cycle = self.chain.contains(&place);
        self.chain.push(place);
        if is_cycle {
            return Err(Cause::Malformed);
        } else if self.chain.len() - 1 + self.depths[place].unwrap_or(1) > MAX_DEPTH {
            return Err(Cause::Limit);
        }
        let mut depth = self.depths[place].unwrap_or(1);
        if self.depths[place].is_none() {
            let mut named = Vec::new();
            self.parts[place].iter().for_each(|part| part.modules(&mut named));
            for inner in named {
                depth = depth.max(1 + self.visit(inner)?);
            }
            self.depths[place] = Some(depth);
            self.order.push(place);
        }
        self.chain.pop();
        Ok(depth)
    }
}
