//! The findings in plain words. Every judgement follows from the numbers.

use musicc_core::{
    method::{Family, registry},
    score::Score,
};
use musicc_lab::experiment::Evaluation;

use super::{CALIBRATED, INTER, RELATIVE};
use crate::{Page, fixed, percent};

/// A mean slope this close to 1, and a CoV this low, count as right.
const SLOPE_TOLERANCE: f64 = 0.05;

pub fn add(page: &mut Page, evaluations: &[Evaluation]) {
    page.verdict(itertools::join(evaluations.iter().map(headline), " "));
    for evaluation in evaluations {
        let findings = [spread(evaluation), calibration(evaluation), baselines(evaluation)];
        let findings = itertools::join(findings.into_iter().flatten(), " ");
        page.verdict(format!("Mapped to {}. {findings}", evaluation.reference));
    }
}

fn headline(evaluation: &Evaluation) -> String {
    let (held, all) = (evaluation.genomes_held, evaluation.samples.genomes.len());
    let setting = match held {
        0 => "With the genomes held out".to_owned(),
        _ if held == all => "With the genomes in the reference".to_owned(),
        _ => format!("With {held} of the {all} genomes in the reference"),
    };
    let inter = evaluation.score(INTER).filter(|score| score.slope_mean.is_finite());
    let finding = match inter {
        Some(inter) if (inter.slope_mean - 1.0).abs() > SLOPE_TOLERANCE => {
            format!("MUSiCC's copy numbers are {}.", bias(inter.slope_mean))
        }
        Some(inter) if inter.slope_cov > SLOPE_TOLERANCE => {
            let spread = percent(inter.slope_cov, 0);
            format!("MUSiCC is right on average, but varies by {spread} between samples.")
        }
        Some(inter) => {
            format!("MUSiCC recovers the true copy numbers (slope {}).", fixed(inter.slope_mean, 2))
        }
        None if evaluation.fits.scores.iter().any(|scored| scored.score.is_ok()) => {
            "the scores are below. They are of one seed; ranking methods takes a lab.".to_owned()
        }
        None => "no method could be scored; see the notes.".to_owned(),
    };
    format!("{setting}, {finding}")
}

fn bias(slope: f64) -> String {
    let side = if slope < 1.0 { "low" } else { "high" };
    format!("{} too {side}", percent((slope - 1.0).abs(), 0))
}

fn spread(evaluation: &Evaluation) -> Option<String> {
    let steady = |method| evaluation.score(method).filter(|score| score.slope_cov.is_finite());
    let (inter, relative) = (steady(INTER)?, steady(RELATIVE)?);
    let mut text = format!(
        "The same true copy number varies between samples by {} with MUSiCC (inter) and by {} as \
         relative abundance",
        percent(inter.slope_cov, 1),
        percent(relative.slope_cov, 1)
    );
    if (inter.pathway_cov + relative.pathway_cov).is_finite() {
        let [inter, relative] = [inter, relative].map(|score| percent(score.pathway_cov, 1));
        text += &format!("; the flagellar pathway by {inter} and {relative}");
    }
    Some(text + ".")
}

fn calibration(evaluation: &Evaluation) -> Option<String> {
    let scored = evaluation.fits.scores.iter().find(|scored| scored.method == CALIBRATED)?;
    if evaluation.is_in_reference() {
        return None;
    }
    let Ok(score) = &scored.score else {
        return Some("The calibrated method gave no copy numbers here; see the notes.".to_owned());
    };
    let all = score.slopes.len();
    let part = if score.samples < all {
        format!(", for the {} of {all} samples that it accepts", score.samples)
    } else {
        String::new()
    };
    Some(format!(
        "Correcting for undetected reads (calibrated) gives a slope of {} that varies by {}{part}.",
        fixed(score.slope_mean, 2),
        percent(score.slope_cov, 1)
    ))
}

fn baselines(evaluation: &Evaluation) -> Option<String> {
    let best = |on_depth: bool| {
        steadiest(evaluation, |name| {
            registry::find(name).is_ok_and(|method| method.family == Family::GenomeSize)
                && name.ends_with("-depth") == on_depth
        })
    };
    let ((on_relative, first), (on_depth, second)) = (best(false)?, best(true)?);
    Some(format!(
        "The best correction by genome size leaves {} when applied to relative abundance \
         ({on_relative}) and {} when applied to depth ({on_depth}).",
        percent(first.slope_cov, 1),
        percent(second.slope_cov, 1)
    ))
}

/// The method with the lowest slope CoV among those `wanted`.
fn steadiest(evaluation: &Evaluation, wanted: impl Fn(&str) -> bool) -> Option<(&str, &Score)> {
    let scores = evaluation.fits.scores.iter().filter(|scored| wanted(&scored.method));
    scores
        .filter_map(|scored| Some((scored.method.as_str(), scored.score.as_ref().ok()?)))
        .filter(|(_, score)| score.slope_cov.is_finite())
        .min_by(|a, b| a.1.slope_cov.total_cmp(&b.1.slope_cov))
}
