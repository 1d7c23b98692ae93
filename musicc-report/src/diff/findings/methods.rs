//! A paragraph for the methods section of a paper.

use itertools::Itertools;
use musicc_analysis::diff::{Outcome, Sets, Study, TestKind, Variable};
use musicc_core::Unit;

use crate::{diff::words, thousands};

pub fn paragraph(study: &Study, outcome: &Outcome) -> String {
    let (settings, level, units) = (study.settings, outcome.main(), words::units(study));
    let tested = level.tests[0].count(|found| !found.p.is_nan());
    let version = env!("CARGO_PKG_VERSION");
    let mut sentences = vec![format!("Differential abundance was tested with musicc {version}")];
    if let Some(depths) = [study]
        .into_iter()
        .chain(&study.pairs)
        .flat_map(|study| &study.depths)
        .find(|depths| depths.kept.is_some())
    {
        let known = if depths.is_inferred {
            ", as inferred from each sample's smallest values,"
        } else {
            ""
        };
        sentences.push(format!(
            "Because sequencing depth{known} differed with {}, reads of the deeper samples were removed at \
             random (seed {}) until the distributions of depth matched",
            study.contrast.request.group, settings.seed
        ));
    }
    sentences.push(normalization(outcome));
    sentences.extend(study.sets.as_ref().map(|sets| match sets {
        Sets::Pathways(_) => "Values were then summed over the members of each pathway".to_owned(),
        Sets::Modules(_) => {
            "KEGG module definitions were then evaluated into copies of each module".to_owned()
        }
    }));
    sentences.extend(design(study, outcome));
    sentences.push(match settings.options.test {
        TestKind::Moderated => {
            let scale = match level.data.table.unit() {
                Unit::LogRatio => "the log ratios",
                _ => "log₂(value + c), where c is a quarter of its mean",
            };
            format!(
                "For each of the {units}, a linear model was fitted to {scale}, and tested by a moderated t \
                 test with a variance trend (Smyth 2004), allowing for skewed residuals in unequal groups. \
                 Coefficients and their 95% intervals are given as log₂ fold changes"
            )
        }
        test => format!("The test of each of the {units} was the {}", level.data.describe(test)),
    });
    sentences.push(format!(
        "P-values of the {} tested {units} were adjusted by the {} method{}, and q < {} was taken as significant",
        thousands(tested as u64),
        settings.options.correction,
        if level.tests.len() > 1 { " within each contrast" } else { "" },
        settings.fdr
    ));
    if level.tests.iter().any(|tested| tested.count(|found| !found.presence_p.is_nan()) > 0) {
        sentences
            .push("Presence (a value above zero) was tested and adjusted separately".to_owned());
    }
    sentences.join(". ") + "."
}

fn normalization(outcome: &Outcome) -> String {
    let (name, markers) =
        (outcome.method.name(), "universal single-copy genes (Manor & Borenstein 2015)");
    match (name, outcome.method.unit) {
        ("none", _) => "Values were tested as they were given".to_owned(),
        (_, Unit::CopyNumber) => format!(
            "Values were scaled to average copies per genome by {markers}, with the method {name}"
        ),
        _ => format!("Values were normalized with the method {name}"),
    }
}

/// The samples, and what was adjusted for.
fn design(study: &Study, outcome: &Outcome) -> Vec<String> {
    let (contrast, request) = (&outcome.main().data.contrast, &study.contrast.request);
    let mut sentences = vec![match &contrast.group {
        Variable::Levels { names, of } => {
            let sized = |level: usize| {
                format!("{} ({} samples)", names[level], of.iter().filter(|&&l| l == level).count())
            };
            format!("We compared {} with {}", (1..names.len()).map(sized).join(" and "), sized(0))
        }
        Variable::Numbers(values) => format!(
            "We tested for a linear trend with {} in {} samples",
            request.group,
            values.len()
        ),
    }];
    if !request.covariates.is_empty() {
        sentences[0] += &format!(", adjusting for {}", request.covariates.join(", "));
    }
    sentences.extend(
        request.time.as_ref().map(|time| format!("Its interaction with {time} was tested too")),
    );
    sentences.extend(request.block.as_ref().map(|block| match (contrast.subjects(), &request.time) {
        (None, _) => format!("Each {block} had its own baseline"),
        (Some(_), None) => format!("The samples of each {block} were reduced to one value"),
        (Some(_), Some(_)) => format!("The samples of each {block} were reduced to their mean and, for the interaction, to their change over time"),
    }));
    sentences
}
