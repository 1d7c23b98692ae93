use bio::alignment::pairwise::Aligner;
use rand::RngExt;

use super::{plain::Plain, *};
use crate::alphabet::AMINO_ACIDS;

fn lanes(range: std::ops::Range<usize>) -> u64 {
    range.fold(0, |mask, lane| mask | 1 << lane)
}

/// Two windows of codes below `codes`, related to a random degree, and a range of lanes.
fn related(case: u64, codes: u8) -> (Window, Window, std::ops::Range<usize>) {
    let mut random = musicc_core::random::stream(case, "kernels", &[]);
    let identity = random.random();
    let a: Window = std::array::from_fn(|_| random.random_range(0..codes));
    let b = a.map(
        |code| if random.random_bool(identity) { code } else { random.random_range(0..codes) },
    );
    (a, b, random.random_range(0..40)..random.random_range(40..=LANES))
}

struct AgreesWithPlain;

impl Job for AgreesWithPlain {
    fn run(self, kernel: impl Kernel) {
        let scores = PairScores::new();
        for case in 0..3000 {
            let (a, b, range) = related(case, CODES as u8);
            assert_eq!(
                kernel.score(&scores, &a, &b, lanes(range.clone())),
                Plain.score(&scores, &a, &b, lanes(range))
            );
            assert_eq!(kernel.score(&scores, &a, &b, 0), 0);
            let (a, b, range) = related(case, u8::MAX);
            assert_eq!(kernel.look_up(&a, &b), Plain.look_up(&a, &b));
            assert_eq!(kernel.equal(&a, &b), Plain.equal(&a, &b));
            assert_eq!(kernel.sum(&a, lanes(range.clone())), Plain.sum(&a, lanes(range.clone())));
            let (words, other): ([u32; 16], [u32; 16]) = (bytemuck::cast(a), bytemuck::cast(b));
            let (mask, limit) = (lanes(range) as u32 & 0x5555_5555, case as u32 % 17);
            assert_eq!(
                kernel.near(&words, other[3], mask, limit),
                Plain.near(&words, other[3], mask, limit)
            );
        }
    }
}

#[test]
fn every_kernel_agrees_with_the_plain_one() {
    Choice::available().into_iter().for_each(|(_, kernel)| kernel.run(AgreesWithPlain));
}

/// With gaps ruled out, an aligner's best alignment of close sequences lies on the main diagonal.
#[test]
fn scores_equal_those_of_an_independent_aligner() {
    let mut aligner = Aligner::new(-1000, -1000, bio::scores::blosum62);
    let mut compared = 0;
    for case in 0..500 {
        let (a, b, range) = related(case, 20);
        let letters = |window: Window| {
            window[range.clone()]
                .iter()
                .map(|&code| AMINO_ACIDS[usize::from(code)])
                .collect::<Vec<_>>()
        };
        let (alignment, ours) = (
            aligner.local(&letters(a), &letters(b)),
            Plain.score(&PairScores::new(), &a, &b, lanes(range)),
        );
        assert!(ours <= alignment.score);
        if alignment.xstart == alignment.ystart {
            assert_eq!(ours, alignment.score);
            compared += 1;
        }
    }
    assert!(compared > 300);
}
