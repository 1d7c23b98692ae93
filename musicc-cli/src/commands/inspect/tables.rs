//! The tables behind the report.

use std::io::{self, Write};

use musicc_analysis::inspect::Inspection;
use musicc_core::table::Records;

type Writer = fn(&mut dyn Write, &Inspection) -> io::Result<()>;

/// Each table's file name and writer.
pub const ALL: [(&str, Writer); 7] = [
    ("summary.tsv", summary),
    ("samples.tsv", samples),
    ("markers.tsv", markers),
    ("weights.tsv", weights),
    ("groups.tsv", groups),
    ("correlations.tsv", correlations),
    ("pcoa.tsv", pcoa),
];

fn summary(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let header = "table samples usable length_slope length_slope_se copy_numbers held_out_r2 bias semi_markers pairs clusters";
    let mut records = Records::new(out, header.split(' '))?;
    for study in &inspection.studies {
        let method = match (&study.copy_numbers, &study.diagnosis) {
            (Err(_), _) => "refused",
            (_, Some(diagnosis)) if diagnosis.held_out.is_worth_correcting() => "musicc",
            _ => "inter",
        };
        records
            .text(&study.name)
            .number(study.samples.len() as f64)
            .number(study.markers.usable().count() as f64);
        records
            .number(study.length_check.pooled.estimate)
            .number(study.length_check.pooled.error)
            .text(method);
        let model = study.diagnosis.as_ref().map_or([f64::NAN; 5], |d| {
            [
                d.held_out.r_squared,
                d.held_out.bias,
                d.checks.semi_markers,
                d.checks.pairs,
                d.checks.clusters,
            ]
        });
        model.into_iter().fold(&mut records, Records::number).end()?;
    }
    Ok(())
}

fn samples(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let header = "sample table markers_detected features_detected marker_abundance marker_spread length_slope held_out_r2 problems";
    let mut records = Records::new(out, header.split(' '))?;
    for (study, s) in inspection.samples() {
        let sample = &study.samples[s];
        records.text(&study.relative.samples()[s]).text(&study.name);
        records.number(study.markers.detected[s] as f64).number(sample.features_detected as f64);
        records
            .number(sample.marker_abundance)
            .number(sample.marker_spread)
            .number(study.length_check.samples[s]);
        records
            .number(study.diagnosis.as_ref().map_or(f64::NAN, |diagnosis| diagnosis.r_squared[s]));
        records.text(&sample.problems.join("; ")).end()?;
    }
    Ok(())
}

fn markers(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let mut records = Records::new(out, ["sample", "table", "marker", "ratio_to_median"])?;
    for study in &inspection.studies {
        for (sample, values) in
            study.relative.samples().iter().zip(study.scaled_markers().columns())
        {
            for (marker, &value) in study.marker_ids().zip(values) {
                records.text(sample).text(&study.name).text(marker).number(value).end()?;
            }
        }
    }
    Ok(())
}

fn weights(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let mut records = Records::new(out, ["sample", "table", "property", "weight"])?;
    for (study, s) in inspection.samples() {
        let Some(diagnosis) = &study.diagnosis else { continue };
        for (property, &weight) in diagnosis.properties.iter().zip(diagnosis.weights.column(s)) {
            records
                .text(&study.relative.samples()[s])
                .text(&study.name)
                .text(property)
                .number(weight)
                .end()?;
        }
    }
    Ok(())
}

fn groups(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let header = "group grouping samples marker_abundance kruskal_wallis p between_relative between_copy_number";
    let mut records = Records::new(out, header.split(' '))?;
    for comparison in &inspection.groups {
        let (grouping, test) = (&comparison.grouping, comparison.test);
        let [before, after] = inspection
            .ordination
            .as_ref()
            .map_or([f64::NAN; 2], |o| o.between(&grouping.of_sample));
        for ((level, values), median) in
            grouping.levels.iter().zip(&comparison.values).zip(comparison.medians())
        {
            records.text(level).text(&grouping.name).number(values.len() as f64).number(median);
            records.number(test.statistic).number(test.p).number(before).number(after).end()?;
        }
    }
    Ok(())
}

fn correlations(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let mut records = Records::new(out, ["x", "y", "samples", "r", "p", "partial_r", "partial_p"])?;
    for c in &inspection.correlations {
        records.text(&c.names[0]).text(&c.names[1]).number(c.samples as f64);
        records
            .number(c.plain.statistic)
            .number(c.plain.p)
            .number(c.partial.statistic)
            .number(c.partial.p)
            .end()?;
    }
    Ok(())
}

fn pcoa(out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
    let header = ["sample", "table", "relative_1", "relative_2", "copy_number_1", "copy_number_2"];
    let mut records = Records::new(out, header)?;
    let Some(ordination) = &inspection.ordination else { return Ok(()) };
    let samples: Vec<_> = inspection.samples().collect();
    for (at, &sample) in ordination.samples.iter().enumerate() {
        let ((study, s), before) = (samples[sample], ordination.before.points[at]);
        let after = ordination.after.as_ref().map_or((f64::NAN, f64::NAN), |pcoa| pcoa.points[at]);
        records.text(&study.relative.samples()[s]).text(&study.name);
        records.number(before.0).number(before.1).number(after.0).number(after.1).end()?;
    }
    Ok(())
}
