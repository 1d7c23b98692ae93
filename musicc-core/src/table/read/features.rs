//! Sums a file's rows into features. It works in place, since a row only ever moves up.

mod lengths;

use itertools::Itertools;
use ndarray::{Array2, Zip};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Grid, entries, repeats};
use crate::{
    Cause, Error, Note, Remedy, Result, Topic,
    table::{Loaded, Options, Strata, Table, Unit, limits, name_some, strata::Stratum},
};

/// A row of the grid that counts for a row of the table.
struct Term {
    source: usize,
    row: usize,
    taxon: Option<String>,
    /// A taxon's values, divided by its gene's length.
    per_base: Vec<f64>,
}

pub(super) fn assemble(mut grid: Grid, options: &Options) -> Result<Loaded> {
    let (mut notes, width) = (std::mem::take(&mut grid.notes), grid.samples.len());
    let mut entries = entries::of(&grid, options, &mut notes)?;
    if entries.is_empty() || width == 0 {
        let what = if width == 0 { "samples" } else { "features" };
        return Err(Error::new(Cause::Malformed, format!("the table has no {what}")));
    }
    let (mut terms, mut features) = number(&entries);
    if terms.len() > features.len()
        && let Some(note) = repeats::drop(&mut entries, &grid, options)
    {
        notes.push(note);
        (terms, features) = number(&entries);
    }
    let mut wholes = vec![0; features.len()];
    terms.iter().for_each(|term| wholes[term.row] += usize::from(term.taxon.is_none()));
    notes.extend(remarks(&entries, &features, &wholes));

    let given =
        options.gene_lengths.as_ref().and_then(|given| lengths::given(given, &entries, &grid));
    let has_given_lengths = given.is_some();
    let summed = terms.iter().filter(|term| term.taxon.is_none() || wholes[term.row] == 0);
    let own = given.as_ref().or(grid.lengths.as_ref());
    let lengths =
        own.map(|own| lengths::of_sums(own, &grid, &summed.collect_vec(), features.len()));

    for term in terms.iter_mut().filter(|term| term.taxon.is_some()) {
        term.per_base = own.map_or(Vec::new(), |own| lengths::per_base(own, &grid, term.source));
    }

    let originals = entries.len();
    let Grid { corner, ids, samples, mut values, .. } = grid;
    limits::reserve(&mut values, ids.len() + terms.len() - originals, width)?;
    for term in &mut terms[originals..] {
        values.extend_from_within(term.source * width..(term.source + 1) * width);
        term.source = values.len() / width - 1;
    }
    let (mut values, parts) = sum(values, width, terms, features.len());
    let strata = Strata::new(parts, values.view_mut(), |row| wholes[row] > 0);
    let table = Table::new(features, samples, values, Unit::Unknown)
        .map_err(|e| e.because(Cause::Malformed))?;
    notes.extend(check_sums(&table)?.map(|text| Note::new(Topic::Doubt, text)));
    let corner = if options.ko_map.is_some() { "KO".to_owned() } else { corner };
    Ok(Loaded { table, notes, corner, lengths, has_given_lengths, strata })
}

/// The terms of the entries, and the features in the order in which they first occur.
fn number(entries: &[entries::Entry<'_>]) -> (Vec<Term>, Vec<String>) {
    // A row's further features come last, from copies of the row.
    let firsts = entries.iter().map(|entry| (entry, &entry.features[0]));
    let further =
        entries.iter().flat_map(|e| e.features[1..].iter().map(move |feature| (e, feature)));
    let mut rows = FxHashMap::with_capacity_and_hasher(entries.len(), FxBuildHasher);
    let mut features = Vec::new();
    let terms = firsts.chain(further).map(|(entry, feature)| {
        let row = *rows.entry(&**feature).or_insert_with(|| {
            features.push(feature.to_string());
            features.len() - 1
        });
        Term {
            source: entry.source,
            row,
            taxon: entry.taxon.as_deref().map(str::to_owned),
            per_base: Vec::new(),
        }
    });
    (terms.collect_vec(), features)
}

/// The sums of the whole rows of each feature, and the rows that are parts.
fn sum(
    mut values: Vec<f64>,
    width: usize,
    terms: Vec<Term>,
    features: usize,
) -> (Array2<f64>, Vec<Stratum>) {
    let (mut parts, mut is_begun) = (Vec::new(), vec![false; features]);
    for Term { source, row, taxon, per_base } in terms {
        let cells = source * width..(source + 1) * width;
        if let Some(taxon) = taxon {
            parts.push(Stratum { row, taxon, shares: values[cells].to_vec(), per_base });
        } else if std::mem::replace(&mut is_begun[row], true) {
            (0..width).for_each(|s| values[row * width + s] += values[cells.start + s]);
        } else if row != source {
            values.copy_within(cells, row * width);
        }
    }
    values.truncate(features * width);
    values.shrink_to_fit();
    let values = Array2::from_shape_vec((features, width), values);
    (values.expect("each feature has one row of values"), parts)
}

/// What the user should know of how the rows were summed, given each feature's whole rows.
fn remarks(entries: &[entries::Entry<'_>], features: &[String], wholes: &[usize]) -> Vec<Note> {
    let counted = |topic, what: &str, count: usize| {
        (count > 0).then(|| Note::new(topic, format!("{what}: {count}")))
    };
    let repeated =
        name_some(features.iter().zip(wholes).filter(|(_, rows)| **rows > 1).map(|f| f.0));
    let parts = entries.iter().filter(|entry| entry.taxon.is_some()).count();
    let lists = entries.iter().filter(|entry| entry.features.len() > 1).count();
    let unsummed = wholes.iter().filter(|&&rows| rows == 0).count();
    let summed = (!repeated.is_empty()).then(|| match entries.iter().all(|entry| entry.is_gene) {
        true => Note::new(
            Topic::Changed,
            format!("summed the genes of each of {} features", features.len()),
        ),
        false => Note::new(Topic::Changed, format!("summed the duplicate rows of {repeated}"))
            .remedy(Remedy::Repeats),
    });
    let notes = [
        summed,
        counted(Topic::Changed, "rows that have several KOs, and count whole for each", lists),
        counted(
            Topic::Guessed,
            "rows that divide a feature by taxon, and are not counted twice",
            parts,
        )
        .map(|note| note.remedy(Remedy::Ids)),
        counted(
            Topic::Changed,
            "features that have no total row, and are the sum of their taxa",
            unsummed,
        ),
    ];
    notes.into_iter().flatten().collect()
}

/// Fails if the values cannot be summed. Returns a note if one of many features outweighs the
/// rest, as unmapped reads do when they have been given a feature's id.
fn check_sums(table: &Table) -> Result<Option<String>> {
    const MANY: usize = 1000;
    let values = table.values();
    let sums = Zip::from(values.rows()).par_map_collect(|row| match row.sum() {
        sum if sum.is_nan() => row.iter().filter(|value| !value.is_nan()).sum(),
        sum => sum,
    });
    let row = sums.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
    let (name, total) = (&table.features()[row], sums.sum());
    if total > 1e150 {
        return Err(Error::new(
            Cause::Limit,
            format!("the values of {name} are too large to compute with; check them"),
        ));
    }
    let percent = 100.0 * sums[row] / total;
    Ok((sums.iter().filter(|&&sum| sum > 0.0).count() >= MANY && percent > 40.0).then(|| {
        format!("{name} alone holds {percent:.0}% of the table; remove its row if it stands for unmapped reads")
    }))
}
