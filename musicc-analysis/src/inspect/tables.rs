//! The tables behind the report.

use std::io::{self, Write};

use itertools::{Itertools, iproduct};
use musicc_core::table::Columns;

use super::{Inspection, Study};

type Writer = fn(&mut dyn Write, &Inspection) -> io::Result<()>;

/// Each table's file name and writer.
pub const TABLES: [(&str, Writer); 7] = [
    ("summary.tsv", summary),
    ("samples.tsv", samples),
    ("markers.tsv", markers),
    ("weights.tsv", weights),
    ("groups.tsv", groups),
    ("correlations.tsv", correlations),
    ("pcoa.tsv", pcoa),
];

fn summary(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let method = |study: &Study| match (&study.copy_numbers, &study.diagnosis) {
        (Err(_), _) => "refused",
        (_, Some(diagnosis)) if diagnosis.held_out.is_worth_correcting() => "musicc",
        _ => "inter",
    };
    Columns::of(&inspection.studies)
        .with("table", |study| &study.name)
        .with("samples", |study| study.samples.len())
        .with("usable", |study| study.markers.usable().count())
        .with("length_slope", |study| study.length_check.pooled.estimate)
        .with("length_slope_se", |study| study.length_check.pooled.error)
        .with("copy_numbers", method)
        .with("held_out_r2", |study| Some(study.diagnosis.as_ref()?.held_out.r_squared))
        .with("bias", |study| Some(study.diagnosis.as_ref()?.held_out.bias))
        .with("semi_markers", |study| Some(study.diagnosis.as_ref()?.checks.semi_markers))
        .with("pairs", |study| Some(study.diagnosis.as_ref()?.checks.pairs))
        .with("clusters", |study| Some(study.diagnosis.as_ref()?.checks.clusters))
        .write(out)
}

/// The first columns of a table whose rows start with a study and one of its samples.
fn by_sample<'a, T: Copy, R: Iterator<Item = ((&'a Study, usize), T)>>(rows: R) -> Columns<'a, R> {
    Columns::of(rows)
        .with("sample", |((study, s), _)| &study.relative.samples()[s])
        .with("table", |((study, _), _)| &study.name)
}

fn samples(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    by_sample(inspection.samples().map(|(study, s)| ((study, s), &study.samples[s])))
        .with("markers_detected", |((study, s), _)| study.markers.detected[s])
        .with("features_detected", |(_, sample)| sample.features_detected)
        .with("marker_abundance", |(_, sample)| sample.marker_abundance)
        .with("marker_spread", |(_, sample)| sample.marker_spread)
        .with("length_slope", |((study, s), _)| study.length_check.samples[s])
        .with("held_out_r2", |((study, s), _)| Some(study.diagnosis.as_ref()?.r_squared[s]))
        .with("problems", |(_, sample)| sample.problems.join("; "))
        .write(out)
}

fn markers(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let rows = inspection.studies.iter().flat_map(|study| {
        let (ratios, ids) = (study.markers.scaled(), study.marker_ids().enumerate().collect_vec());
        let cells = iproduct!(0..study.samples.len(), ids);
        cells.map(move |(s, (marker, id))| ((study, s), (id, ratios[[marker, s]])))
    });
    by_sample(rows)
        .with("marker", |(_, (id, _))| id)
        .with("ratio_to_median", |(_, (_, r))| r)
        .write(out)
}

fn weights(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let rows = inspection.samples().flat_map(|(study, s)| {
        let models = study.diagnosis.iter();
        let weights = models.flat_map(move |d| d.properties.iter().zip(d.weights.column(s)));
        weights.map(move |weight| ((study, s), weight))
    });
    by_sample(rows)
        .with("property", |(_, (name, _))| name)
        .with("weight", |(_, (_, w))| *w)
        .write(out)
}

fn groups(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let rows = inspection.groups.iter().flat_map(|groups| {
        let between = inspection.ordination.as_ref().map(|o| o.between(&groups.grouping.of_sample));
        let medians = groups.medians().into_iter().enumerate();
        medians.map(move |(level, median)| (groups, level, median, between))
    });
    Columns::of(rows)
        .with("group", |(groups, level, ..)| &groups.grouping.levels[level])
        .with("grouping", |(groups, ..)| &groups.grouping.name)
        .with("samples", |(groups, level, ..)| groups.values[level].len())
        .with("marker_abundance", |(_, _, median, _)| median)
        .with("kruskal_wallis", |(groups, ..)| groups.test.statistic)
        .with("p", |(groups, ..)| groups.test.p)
        .with("between_relative", |(.., between)| between.map(|[before, _]| before))
        .with("between_copy_number", |(.., between)| between.map(|[_, after]| after))
        .write(out)
}

fn correlations(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    Columns::of(&inspection.correlations)
        .with("x", |c| &c.names[0])
        .with("y", |c| &c.names[1])
        .with("samples", |c| c.samples)
        .with("r", |c| c.plain.statistic)
        .with("p", |c| c.plain.p)
        .with("partial_r", |c| c.partial.statistic)
        .with("partial_p", |c| c.partial.p)
        .write(out)
}

fn pcoa(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let samples = &inspection.samples().collect_vec();
    let rows = (inspection.ordination.iter())
        .flat_map(|o| o.samples.iter().enumerate().map(move |(at, &s)| (samples[s], (o, at))));
    by_sample(rows)
        .with("relative_1", |(_, (o, at))| o.before.points[at].0)
        .with("relative_2", |(_, (o, at))| o.before.points[at].1)
        .with("copy_number_1", |(_, (o, at))| Some(o.after.as_ref()?.points[at].0))
        .with("copy_number_2", |(_, (o, at))| Some(o.after.as_ref()?.points[at].1))
        .write(out)
}
