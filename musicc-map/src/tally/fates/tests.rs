use musicc_core::{
    random::stream,
    stats::summary::{mean, pearson, variance},
};

use super::*;
use crate::tally::{Match, Weight, tests::catalog};

/// The KOs of each tied protein, for each mate.
type Pair<'a> = [&'a [&'a [u32]]; 2];

const BOTH_KOS: Pair<'_> = [&[&[0, 1]], &[&[0, 1]]];
const ONE_MATE_TIED: Pair<'_> = [&[&[2], &[]], &[]];
const NO_HIT: Pair<'_> = [&[], &[]];

fn empty() -> Tally {
    Tally::new(&catalog(), Aligner::Other)
}

fn add(pair: Pair<'_>, totals: &mut Totals, credit: &mut impl FnMut(Credit)) {
    for hits in pair {
        let hits = hits.iter().map(|kos| Match {
            genome: None,
            kos,
            effective_length: 700.0,
            identity: 0.8,
        });
        totals.add_read(Weight::MATE, 100);
        totals.add_hits(Weight::MATE, hits, credit);
    }
}

fn fates(mut census: Census, votes: &[(Pair<'_>, i64, bool)]) -> Fates {
    for &(pair, weight, half) in votes {
        let (mut totals, mut credits) = (Totals::default(), Vec::new());
        add(pair, &mut totals, &mut |credit| credits.push(credit));
        census.vote(&totals, &mut credits, &[crate::tally::Role::None; 3], Vote { weight, half });
    }
    census.finish(&empty())
}

fn mixed() -> Fates {
    let votes = [(BOTH_KOS, 3, false), (BOTH_KOS, 1, true), (ONE_MATE_TIED, 8, true)];
    fates(Census::default(), &[&votes[..], &[(NO_HIT, 8, false)]].concat())
}

#[test]
fn drawing_one_fate_is_mapping_its_fragment_so_often() {
    for pair in [BOTH_KOS, ONE_MATE_TIED, NO_HIT] {
        let (mut drawn, mut mapped) = (empty(), empty());
        let only = fates(Census::default(), &[(pair, 5, true)]);
        only.draw(37, &mut stream(1, "test", &[]), &mut drawn);
        for _ in 0..37 {
            let (totals, mut credit) = mapped.parts();
            add(pair, totals, &mut credit);
        }
        assert_eq!(drawn, mapped);
    }
}

#[test]
fn mates_ties_and_shared_genes_keep_their_variances_and_covariances() {
    let (fates, stream) = (mixed(), &mut stream(1, "test", &[]));
    let mut counts = [const { Vec::new() }; 3];
    for _ in 0..20_000 {
        let mut tally = empty();
        fates.draw(1000, stream, &mut tally);
        assert_eq!(tally.totals.fragments.value(), 1000.0);
        counts.iter_mut().zip(&tally.sums.kos).for_each(|(all, sums)| all.push(sums.count.value()));
    }
    assert_eq!(counts[0], counts[1]);
    // A fifth of the pairs count whole for the first two KOs, and two fifths a quarter for the last.
    for (ko, expected, spread) in [(0, 200.0, 160.0), (2, 100.0, 15.0)] {
        assert!((mean(&counts[ko]) / expected - 1.0).abs() < 0.002);
        assert!((variance(&counts[ko]) / spread - 1.0).abs() < 0.04);
    }
    assert!((pearson(&counts[0], &counts[2]) + 20.0 / 2400.0_f64.sqrt()).abs() < 0.03);
    let Variances { counting, profile } = fates.variances();
    assert!((counting - 0.335).abs() < 1e-12 && (profile - 0.03).abs() < 1e-12);
}

#[test]
fn votes_that_are_taken_back_leave_no_trace() {
    let amended = fates(Census::of(&mixed()), &[(ONE_MATE_TIED, -8, true), (NO_HIT, 2, true)]);
    let votes = [(NO_HIT, 2, true), (NO_HIT, 8, false), (BOTH_KOS, 1, true), (BOTH_KOS, 3, false)];
    assert_eq!(amended, fates(Census::default(), &votes));
}

#[test]
fn saved_fates_read_back_and_unsound_ones_do_not() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let reread = |fates: &Fates| {
        fates.write(&mut std::fs::File::create(&file).unwrap()).unwrap();
        Fates::read(file.path(), &catalog())
    };
    assert_eq!(reread(&mixed()), Ok(mixed()));
    let faults: [fn(&mut Fates); 4] = [
        |fates| fates.credits[0].ko = 3,
        |fates| fates.credits[0].bin = IDENTITY_BINS as u32,
        |fates| fates.fates[0].totals = 3,
        |fates| fates.fates[0].credits += 1,
    ];
    for spoil in faults {
        let mut fates = mixed();
        spoil(&mut fates);
        assert!(reread(&fates).unwrap_err().message.contains("damaged"));
    }
}
