//! The report of `musicc inspect`.

mod between;
mod within;

use itertools::Itertools;
use musicc_analysis::inspect::{Inspection, Study, Trust};

use super::{Grid, Page, significant, thousands};

/// The report on an inspection. `unit` is what the ordination compared, such as `features`.
pub fn page(inspection: &Inspection, unit: &str, notes: &[String]) -> Page {
    let names = inspection.studies.iter().map(|study| &study.name).join(", ");
    let samples = thousands(inspection.samples().count() as u64);
    let mut page =
        Page::new("Can relative abundance be trusted?", format!("{names}; samples: {samples}"));
    for paragraph in verdict(inspection) {
        page.verdict(paragraph);
    }
    between::abundance(&mut page, inspection);
    between::correlations(&mut page, inspection);
    between::ordination(&mut page, inspection, unit);
    within::lengths(&mut page, inspection);
    for (number, study) in inspection.studies.iter().enumerate() {
        within::bias(&mut page, study, number + 1);
    }
    unusable(&mut page, inspection);
    page.notes(notes);
    page
}

/// The answer, then what else the reader must know.
pub fn verdict(inspection: &Inspection) -> Vec<String> {
    let (all, most) = (inspection.fold_range(1.0), inspection.fold_range(0.9));
    let range = format!("{all:.2}-fold between samples ({most:.2}-fold within the middle 90%)");
    let mut paragraphs = match inspection.trust() {
        Trust::Unknown => vec!["One usable sample is too few to tell.".to_owned()],
        Trust::Fair => vec![format!("Yes: single-copy genes vary only {range}.")],
        Trust::Noisy => vec![
            format!("With caution: single-copy genes, which should be constant, vary {range}."),
            "Every gene's relative abundance carries that noise, which costs power and makes genes \
             correlate. Compare copy numbers from musicc normalize instead."
                .to_owned(),
        ],
        Trust::Biased(grouping) => {
            let found = &inspection.groups[grouping];
            vec![
                format!(
                    "No: single-copy genes, which should be constant, differ {:.2}-fold by {} (p = {}).",
                    found.fold(),
                    found.grouping.name,
                    significant(found.test.p, 2)
                ),
                format!(
                    "They vary {range}. Genes whose copy number is the same in all groups will seem \
                     to differ. Compare copy numbers from musicc normalize instead."
                ),
            ]
        }
    };
    for study in &inspection.studies {
        if let Err(refusal) = &study.copy_numbers {
            paragraphs.push(format!("{} gives no copy numbers as it is: {refusal}.", study.name));
        }
    }
    match flagged(inspection).count() {
        0 => {}
        1 => paragraphs.push("1 sample looks unusable.".to_owned()),
        count => paragraphs.push(format!("{count} samples look unusable.")),
    }
    paragraphs
}

fn flagged(inspection: &Inspection) -> impl Iterator<Item = (&Study, usize)> {
    inspection.samples().filter(|&(study, s)| !study.samples[s].problems.is_empty())
}

fn unusable(page: &mut Page, inspection: &Inspection) {
    /// About two screens.
    const MOST_ROWS: usize = 100;
    page.section("Samples that look unusable");
    if flagged(inspection).next().is_none() {
        page.text("None: every sample detects enough markers, and none stands out from its table.");
        return;
    }
    let grid = Grid::of(flagged(inspection).take(MOST_ROWS))
        .with("Table", |(study, _)| &study.name)
        .with("Sample", |(study, s)| &study.relative.samples()[s])
        .with("Markers", |(study, s)| {
            format!("{} of {}", study.markers.detected[s], study.markers.total)
        })
        .with("Features", |(study, s)| thousands(study.samples[s].features_detected as u64))
        .with("Why", |(study, s)| study.samples[s].problems.join("; "));
    page.table(grid.caption(format!(
        "A sample with too few markers gets no copy numbers. The others stand out from their table \
         at least twofold and are kept; check them. Up to {MOST_ROWS} are shown; samples.tsv has all."
    )));
}

/// At most `most` of the items, evenly spaced from the first to the last.
pub(crate) fn spaced<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|i| items[i * (items.len() - 1) / (count - 1).max(1)]).collect()
}
