//! KOs that all of some alternatives need. A sum of the alternatives would count each of their
//! copies several times.

use std::{collections::BTreeSet, mem};

use musicc_core::Ko;

use super::definition::Part;

/// The KOs that every way through a part needs; `None` if it requires no gene.
type Needed = Option<BTreeSet<Ko>>;

/// Marks such alternatives in `modules`, which `order` lists after those that they name.
pub(super) fn mark(modules: &mut [Option<Part>], order: &[usize]) {
    let mut needs = vec![None; modules.len()];
    for &place in order {
        needs[place] = modules[place].as_mut().and_then(|part| mark_part(part, &needs));
    }
}

fn mark_part(part: &mut Part, modules: &[Needed]) -> Needed {
    let of = |part: &mut Part| mark_part(part, modules);
    match part {
        Part::Gene(ko) => Some([*ko].into()),
        Part::Module(place) => modules[*place].clone(),
        Part::Sharing(_, kos) => Some(kos.iter().copied().collect()),
        Part::All(parts) => parts.iter_mut().filter_map(of).reduce(|mut all, more| {
            all.extend(more);
            all
        }),
        Part::Any(parts) => {
            let shared = parts.iter_mut().filter_map(of).reduce(|a, b| &a & &b)?;
            if !shared.is_empty() {
                let alternatives = Box::new(Part::Any(mem::take(parts)));
                *part = Part::Sharing(alternatives, shared.iter().copied().collect());
            }
            Some(shared)
        }
    }
}
