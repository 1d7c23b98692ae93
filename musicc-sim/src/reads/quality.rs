//! Illumina-like base qualities, which are the true chances of error.
//!
//! Quality starts a little low, peaks, and falls ever faster towards the read's end; second reads
//! are worse. Each read has a level of its own, correlated noise and rare dips. A pool of such
//! profiles is drawn once and shifted until its mean error is the one asked for. A read joins the
//! start of one profile to the end of another, so that it costs one draw and not one per base.

use std::ops::Range;

use musicc_core::random::{self, Stream, exponential};
use rand::RngExt;

use super::Sequencing;

/// Bases in each mate's pool: few enough to stay in the processor's cache.
const POOL_BASES: usize = 1 << 15;
/// Qualities are worked out in this many steps to a Phred unit, so that any mean can be met.
const STEPS: i32 = 64;
const PHRED_OFFSET: u8 = 33;
/// The quality of reads without errors.
const FLAWLESS: u8 = 41;

/// The pool of quality profiles.
#[derive(Debug)]
pub(super) struct Qualities {
    read_length: usize,
    /// Profiles for each mate.
    profiles: usize,
    /// FASTQ characters, profile after profile.
    letters: Vec<u8>,
    /// At each base of `letters` and past the last, the sum of −ln(1 − p) over all bases before.
    hazard: Vec<f64>,
}

/// One read's qualities: two stretches of the pool.
#[derive(Debug, Clone)]
pub(super) struct Profile([Range<usize>; 2]);

impl Qualities {
    pub fn new(sequencing: &Sequencing, seed: u64) -> Self {
        let read_length = sequencing.read_length;
        let profiles = POOL_BASES.div_ceil(read_length);
        let bases = sequencing.mates() * profiles * read_length;
        let mut pool = Self {
            read_length,
            profiles,
            letters: vec![PHRED_OFFSET + FLAWLESS; bases],
            hazard: vec![0.0; bases + 1],
        };
        if sequencing.error_rate > 0.0 {
            let stream = &mut random::stream(seed, "qualities", &[]);
            let levels: Vec<i32> = (0..sequencing.mates() * profiles)
                .flat_map(|profile| draw_levels(read_length, profile >= profiles, stream))
                .collect();
            let hazards: Vec<f64> = error_chances().iter().map(|p| -libm::log1p(-p)).collect();
            for (at, phred) in calibrate(&levels, sequencing.error_rate).enumerate() {
                pool.letters[at] = PHRED_OFFSET + phred;
                pool.hazard[at + 1] = pool.hazard[at] + hazards[usize::from(phred)];
            }
        }
        pool
    }

    pub fn draw(&self, mate: usize, stream: &mut Stream) -> Profile {
        // One draw serves all three choices, each of which takes the leading bits that are left.
        let mut draw: u64 = stream.random();
        let mut choose = |count: usize| {
            let product = u128::from(draw) * count as u128;
            draw = product as u64;
            (product >> 64) as usize
        };
        let joint = choose(self.read_length);
        let mut start = || (mate * self.profiles + choose(self.profiles)) * self.read_length;
        let (head, tail) = (start(), start());
        Profile([head..head + joint, tail + joint..tail + self.read_length])
    }

    pub fn append(&self, profile: &Profile, fastq: &mut Vec<u8>) {
        profile
            .0
            .iter()
            .for_each(|stretch| fastq.extend_from_slice(&self.letters[stretch.clone()]));
    }

    /// Calls `misread` with each position that is in error, by skipping from one error to the next.
    ///
    /// `skip` is the hazard left before the next error: at first an [`exponential`] value. It
    /// carries over from read to read, so a read without errors costs no draw.
    pub fn errors(
        &self,
        profile: &Profile,
        skip: &mut f64,
        stream: &mut Stream,
        mut misread: impl FnMut(usize, &mut Stream),
    ) {
        let mut position = 0;
        for stretch in &profile.0 {
            let hazard = &self.hazard[stretch.start..=stretch.end];
            let (mut reached, end) = (hazard[0] + *skip, hazard[stretch.len()]);
            while reached < end {
                let after = hazard.partition_point(|&sum| sum <= reached);
                misread(position + after - 1, stream);
                reached = hazard[after] + exponential(stream);
            }
            *skip = reached - end;
            position += stretch.len();
        }
    }
}

/// One profile's qualities in [`STEPS`], up to a shift that is common to all.
fn draw_levels(length: usize, second_mate: bool, stream: &mut Stream) -> Vec<i32> {
    let level = 1.5 * random::normal(stream) - if second_mate { 1.5 } else { 0.0 };
    let decay = 5.0 + 4.0 * exponential(stream);
    let mut noise = 0.0;
    let quality = |position: usize| {
        let along = position as f64 / length as f64;
        let start = 0.6 * 6usize.saturating_sub(position) as f64;
        noise = 0.7 * noise + 4.0 * (stream.random::<f64>() - 0.5);
        let dip = if stream.random_bool(0.02 + 0.06 * along) {
            stream.random_range(6.0..22.0)
        } else {
            0.0
        };
        ((level - start - decay * along * along + noise - dip) * f64::from(STEPS)) as i32
    };
    (0..length).map(quality).collect()
}

/// The chance of error at each Phred score that FASTQ can hold.
fn error_chances() -> Vec<f64> {
    (0..=b'~' - PHRED_OFFSET).map(|phred| libm::exp10(-f64::from(phred) / 10.0)).collect()
}

/// The Phred scores of `levels` under the shift that gives a mean error of `error_rate`.
fn calibrate(levels: &[i32], error_rate: f64) -> impl Iterator<Item = u8> {
    let chances = error_chances();
    let best = i32::from(FLAWLESS).max((10.0 - 10.0 * libm::log10(error_rate)) as i32);
    let phred = move |level: i32, shift: i32| ((level + shift) / STEPS).clamp(2, best) as u8;
    let too_noisy = |&shift: &i32| {
        let errors: f64 =
            levels.iter().map(|&level| chances[usize::from(phred(level, shift))]).sum();
        errors > error_rate * levels.len() as f64
    };
    let shift = (0..100 * STEPS).collect::<Vec<_>>().partition_point(too_noisy) as i32;
    levels.iter().map(move |&level| phred(level, shift))
}
