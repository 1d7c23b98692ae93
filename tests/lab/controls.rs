//! Tables that throw information away must lose to `inter`, however shallow the samples are.

use musicc_core::{Table, Unit, score::MIN_TRUTH, table};
use musicc_lab::experiment::Saved;
use ndarray::{Array2, Axis};

use crate::support::Scratch;

/// From a few reads for each marker to many for a rare gene.
const LAB: &str = "methods = ['inter']
    panel.synthetic = { genomes = 8, min_mb = 0.3, max_mb = 0.6 }
    community = { samples = 10, richness = 4 }
    lab = { seeds = 1, sweep.sequencing.reads = [2000, 8000, 40000] }";

/// The controls that are made from `inter`'s table.
fn controls(inter: &Table, truth: &Table) -> [(&'static str, Table); 5] {
    let (values, rows) = (inter.values(), truth.rows());
    let means = values.mean_axis(Axis(1)).unwrap();
    let made = |value: &dyn Fn(usize, usize) -> f64| {
        let mut table = inter.clone();
        table.values_mut().assign(&Array2::from_shape_fn(values.dim(), |(r, s)| value(r, s)));
        table
    };
    let zeroed = |level: &dyn Fn(usize, usize) -> f64| {
        made(&|row, sample| {
            if level(row, sample) < MIN_TRUTH { 0.0 } else { values[[row, sample]] }
        })
    };
    let true_value = |row: usize, sample| truth.values()[[rows[&*inter.features()[row]], sample]];
    [
        ("mean profile", made(&|row, _| means[row])),
        ("swapped samples", made(&|row, sample| values[[row, sample ^ 1]])),
        ("rare KOs zeroed", zeroed(&|row, _| means[row])),
        ("low estimates zeroed", zeroed(&|row, sample| values[[row, sample]])),
        ("truly rare cells zeroed", zeroed(&true_value)),
    ]
}

#[test]
fn controls_lose_to_inter_at_every_depth_and_a_unit_never_helps() {
    let dir = Scratch::new();
    dir.write("lab.toml", LAB);
    dir.ok(&["experiment", "lab.toml", "-o", "out"]);
    for point in 1..=3 {
        let run = dir.path(&format!("out/runs/point-{point}-seed-1"));
        let scorer = Saved::of_experiment(&run).unwrap().scorer;
        let inter = table::read(&run.join("estimates/inter.tsv")).unwrap().table;
        let score = |table: &Table, unit| scorer.score(&table.clone().with_unit(unit)).unwrap();
        let best = score(&inter, Unit::CopyNumber);
        assert_eq!(best.samples, 10);
        for (name, control) in controls(&inter, scorer.truth()) {
            let [own, scaled] =
                [Unit::CopyNumber, Unit::Unitless].map(|unit| score(&control, unit));
            let context = format!("{name} at point {point}: {own:?} against {best:?}");
            assert!(own.change_r < best.change_r && own.fold_error > best.fold_error, "{context}");
            assert!(name != "mean profile" || own.change_r == 0.0, "{context}");
            assert!(!name.ends_with("zeroed") || own.rare_error > best.rare_error, "{context}");
            assert!(scaled.median_rel_error <= own.median_rel_error, "{context}");
            assert!(scaled.rare_error <= own.rare_error, "{context}");
            assert_eq!((scaled.change_r, scaled.fold_error), (own.change_r, own.fold_error));
        }
    }
}
