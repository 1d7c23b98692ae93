//! Several groups, numbers, time, presence and modules.

use super::{
    DIFF,
    drawn::{Drawn, Sample, groups, planted, score},
    error_rates::{each, holds},
    printed, study, words,
};
use crate::support::Scratch;

#[test]
fn log_ratios_get_the_results_of_limma() {
    let scratch = study();
    let limma = scratch.tsv("limma.tsv");
    let (mut same, mut all) = (0, 0);
    for rows in limma.rows.chunk_by(|a, b| a[0] == b[0]) {
        let options = format!("--method clr --keep-depth {}", rows[0][0]);
        let found = printed(&scratch, &DIFF.replace("--group status", &options));
        let [p, change, low, high] =
            ["p", "log2_fold_change", "low", "high"].map(|c| found.numbers(c));
        for row in rows {
            let is_it = |own: &Vec<String>| {
                own[0] == row[2]
                    && (!own[own.len() - 1].contains(['r', 'v']) || own[own.len() - 1] == row[1])
            };
            let at = found.rows.iter().position(is_it).unwrap();
            let near = |ours: f64, column: usize| {
                row[column]
                    .parse()
                    .map_or(ours.is_nan(), |theirs: f64| (ours / theirs - 1.0).abs() < 1e-5)
            };
            assert!(near(change[at], 4), "{row:?}: {}", change[at]);
            let is_same = near(p[at], 3) && near(low[at], 5) && near(high[at], 6);
            // Only a design whose samples weigh unequally allows for uneven residuals.
            let is_even = row[0].ends_with("status") || row[0].ends_with("household");
            assert!(is_same || !is_even && p[at] > row[3].parse().unwrap(), "{row:?}: {}", p[at]);
            (same, all) = (same + usize::from(is_same), all + 1);
        }
    }
    assert!(all > 100 && same as f64 > 0.9 * all as f64, "{same} of {all}");
}

#[test]
fn three_groups_get_an_overall_test_and_each_against_the_control() {
    let design = |_| {
        [("adenoma", 0.0, 25), ("cancer", 1.0, 12), ("healthy", 0.0, 25)]
            .map(|(group, dose, size)| vec![Sample::of(group, dose); size])
            .concat()
    };
    holds(design, "", "overall", 0.35);
    holds(design, "", "cancer vs healthy", 0.3);
    let drawn = Drawn::new(&design(0), 1, planted);
    for test in ["moderated", "oglm", "wilcoxon"] {
        let found = drawn.diff(&format!("--test {test}"));
        let right = |contrast| score(&found, contrast, planted).right;
        assert!(right("overall") > 12 && right("cancer vs healthy") > 12, "{test}");
        assert!(right("adenoma vs healthy") <= 1, "{test}");
    }
    assert!(score(&drawn.diff("--case cancer"), "", planted).right > 12);
    assert!(score(&drawn.diff("--control cancer"), "adenoma vs cancer", planted).right > 12);
}

#[test]
fn a_number_gets_a_slope() {
    let dose = |at: u32| Sample::of(&(f64::from(at) / 40.0).to_string(), f64::from(at) / 40.0);
    holds(|_| (0..60).map(dose).collect(), "", "", 0.5);
}

/// Twelve subjects a group, on days 0, 1 and 2. All drift with time, and the cases' planted
/// features change by their effect each day.
fn trial(seed: u64) -> Vec<Sample> {
    let on_day = |at: usize, sample: Sample| {
        let day = (at % 3) as f64;
        Sample { dose: sample.dose * day, nuisance: day, ..sample.in_block(at / 3).with(3, day) }
    };
    let mut samples = each(groups(36, 36), on_day);
    samples.remove(seed as usize % 72);
    samples
}

#[test]
fn subjects_are_compared_by_their_change_over_time() {
    holds(trial, "--block block --time day", "case vs control x day", 0.45);
    let found = Drawn::new(&trial(1), 1, planted).diff("--block block --time day --baseline 0");
    let [first, second] = [1.0, 2.0].map(|days| {
        score(&found, &format!("case vs control x {days} vs 0"), |row| days * planted(row))
    });
    assert!(first.right < second.right && second.right > 20 && second.wrong <= 4, "{second:?}");
}

#[test]
fn a_lasting_difference_and_a_common_drift_make_no_interaction() {
    let lasting = |at: usize, sample: Sample| {
        let day = (at % 2) as f64;
        Sample { dose: sample.dose + day, ..sample.with(3, ["before", "after"][at % 2]) }
    };
    let apart = each(groups(200, 200), lasting);
    let of_subjects = each(apart.clone(), |at, sample| sample.in_block(at / 2));
    for (samples, options) in [(apart, "--time day"), (of_subjects, "--time day --block block")] {
        let found = Drawn::new(&samples, 1, planted).diff(options);
        assert_eq!(
            score(&found, "case vs control x after vs before", |_| 0.0).wrong,
            0,
            "{options}"
        );
        assert!(score(&found, "case vs control", planted).right > 35, "{options}");
    }
}

#[test]
fn a_noisy_study_beside_a_large_quiet_one_invents_nothing() {
    let samples =
        [each(groups(12, 12), |_, s| s.in_block(0)), each(groups(80, 3), |_, s| s.in_block(1))]
            .concat();
    let wrong = (0..10).filter(|&seed| {
        let drawn = Drawn::new(&samples, seed, |_| 0.0);
        // The large study has only a tenth of the spread.
        let quiet =
            |row: usize, s: usize| 20.0 * ((drawn.counts[row][s] as f64 + 1.0) / 20.0).powf(0.1);
        drawn
            .write(|row, s| if s < 24 { drawn.counts[row][s] as f64 + 0.1 } else { quiet(row, s) });
        score(&drawn.diff("--block block --method none"), "", |_| 0.0).wrong > 0
    });
    assert!(wrong.count() <= 1);
}

#[test]
fn presence_is_tested_beside_abundance() {
    let drawn = Drawn::new(&each(groups(40, 40), |at, s| s.in_block(at % 4)), 3, |_| 0.0);
    // g0 is in all controls at a low level, and in a third of the cases at a high one.
    let own = |s: usize| if s < 40 { 5.0 } else { [40.0, 0.0, 0.0][s % 3] };
    drawn.write(|row, s| if row == 0 { own(s) } else { drawn.counts[row][s] as f64 });
    for options in ["", "--block block"] {
        let found = drawn.diff(options);
        assert_eq!(found.numbers("presence_q").iter().filter(|&&q| q < 0.05).count(), 1);
        assert_eq!(found.number("g0", "prevalence_case"), 13.0 / 40.0);
        assert!(found.number("g0", "presence_q") < 1e-6);
    }
}

#[test]
fn a_feature_of_one_group_alone_is_found_at_a_plausible_size() {
    let drawn = Drawn::new(&groups(60, 8), 4, |_| 0.0);
    let own = [
        |s: usize| f64::from(s >= 60) * 30.0,
        |s: usize| f64::from(s >= 60 || s.is_multiple_of(4)) * 30.0,
    ];
    drawn.write(|row, s| own.get(row).map_or(drawn.counts[row][s] as f64, |own| own(s)));
    let found = drawn.diff("");
    assert!(found.number("g0", "q") < 1e-4 && found.number("g0", "log2_fold_change") > 5.0);
    // Four times as often present, at the same level.
    assert!((found.number("g1", "log2_fold_change") - 2.0).abs() < 0.2);
}

#[test]
fn modules_are_tested_in_copies_per_genome() {
    let scratch = Scratch::new();
    // nifH triples in the cases, but only nifD and nifK limit nitrogen fixation, and they halve.
    let row = |(ko, levels): (&str, [f64; 2])| {
        let cells = (0..8).map(|s| format!("\t{}", levels[s / 4] * (1.0 + (s % 4) as f64 / 50.0)));
        format!("{ko}{}\n", cells.collect::<String>())
    };
    let rows = [("K02588", [0.5, 1.5]), ("K02586", [0.4, 0.2]), ("K02591", [0.4, 0.2])].map(row);
    scratch.write("t.tsv", format!("ko\ta\tb\tc\td\te\tf\tg\th\n{}", rows.concat()));
    scratch.write("m.tsv", "id,group\na,x\nb,x\nc,x\nd,x\ne,y\nf,y\ng,y\nh,y\n");
    let diff = "diff t.tsv --metadata m.tsv --group group";
    let found = printed(&scratch, &format!("{diff} --method none --modules"));
    assert!(found.rows[0][0] == "M00175" && found.texts("name")[0].contains("Nitrogen fixation"));
    assert!((found.number("M00175", "log2_fold_change") + 1.0).abs() < 0.01);
    scratch.ok(&words("modules t.tsv --method none -o modules.tsv"));
    assert_eq!(
        printed(&scratch, &diff.replace("t.tsv", "modules.tsv")).number("M00175", "p"),
        found.number("M00175", "p")
    );
    scratch.fails(&words(&format!("{diff} --method total --modules")), &["copies per genome"]);
}

#[test]
fn among_three_and_three_a_switch_is_found_unless_zeros_are_common() {
    let drawn = Drawn::new(&groups(3, 3), 1, |_| 0.0);
    let switch = |sample: usize| [0.0, 0.0, 0.0, 480.0, 510.0, 530.0][sample];
    let steady = |row: usize, s: usize| 400.0 + ((row * 31 + s * s * 17 + row * s * 7) % 97) as f64;
    drawn.write(|row, s| if row == 0 { switch(s) } else { steady(row, s) });
    let found = drawn.diff("");
    assert!(
        found.number("g0", "q") < 0.001
            && (9.0..13.0).contains(&found.number("g0", "log2_fold_change"))
    );
    // A fifth of the others are in three samples as well, whichever those are.
    let is_absent = |row: usize, s: usize| row.is_multiple_of(5) && (s + row / 5).is_multiple_of(2);
    drawn.write(
        |row, s| if row == 0 { switch(s) } else { steady(row, s) * f64::from(!is_absent(row, s)) },
    );
    assert!(drawn.diff("").number("g0", "q") > 0.05);
}

#[test]
fn a_large_change_that_both_arms_share_is_no_interaction() {
    let arms = each(groups(20, 20), |at, sample| {
        let sample = sample.in_block(at / 2).with(3, ["start", "end"][at % 2]);
        Sample { dose: 0.0, nuisance: 6.0 * (at % 2) as f64, ..sample }
    });
    for options in ["--time day --block block", "--time day"] {
        let wrong = (0..20).filter(|&seed| {
            let found = Drawn::new(&arms, seed, |_| 0.0).diff(options);
            score(&found, "case vs control x end vs start", |_| 0.0).wrong > 0
        });
        assert!(wrong.count() <= 2, "{options}");
    }
}

#[test]
fn a_third_group_has_no_part_in_the_comparison_of_two() {
    let blank = Sample { depth: 0.01, nuisance: 8.0, ..Sample::of("blank", 0.0) };
    let drawn = Drawn::new(&[groups(15, 15), vec![blank; 3]].concat(), 1, planted);
    let (all, alone) = (drawn.diff(""), drawn.diff("--case case"));
    let own = all.rows.iter().filter_map(|row| row.strip_suffix(&["case vs control".to_owned()]));
    assert!(own.eq(alone.rows.iter().map(Vec::as_slice)));
    assert!(score(&alone, "", planted).right > 10);
}

#[test]
fn one_extreme_number_in_an_odd_sample_makes_no_trends() {
    let mut samples: Vec<_> = (0..40).map(|at| Sample::of(&at.to_string(), 0.0)).collect();
    samples[39] = Sample { nuisance: 12.0, ..Sample::of("900", 0.0) };
    assert_eq!(score(&Drawn::new(&samples, 1, |_| 0.0).diff(""), "", |_| 0.0).wrong, 0);
}

#[test]
fn an_empty_sample_and_a_deserted_visit_are_left_out_with_a_note() {
    let mut samples = trial(0);
    samples.retain(|sample| sample.cells[0] == "control" || sample.cells[3] != "2");
    samples[5].depth = 0.0;
    let line = "diff t.tsv --metadata m.tsv --group group --block block --time day --baseline 0";
    let printed = Drawn::new(&samples, 1, planted).scratch.ok(&words(line));
    assert!(
        printed.stderr.contains("all zero (1): s5")
            && printed.stderr.contains("times: the change from 0 to 2")
    );
    assert!(printed.stderr.lines().next().unwrap().contains("in the change from 0 to 1"));
}
