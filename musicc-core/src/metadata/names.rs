//! Matches two lists of sample names one to one.
//!
//! Names are compared as runs of letters and of digits, so that letter case, punctuation and leading
//! zeros do not matter. The names of a list may also all have more before or after them.

use std::{collections::VecDeque, hash::Hash};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// Names of more runs than this are not searched for shorter ones.
const MOST_RUNS: usize = 64;
/// What ends a sample's name within the name of its file.
const FILE_ENDINGS: [&str; 8] =
    ["_r1.", "_r1_001.", ".fastq", ".fq", ".bam", ".sam", ".fasta", ".fna"];

type Runs = Vec<String>;

/// For each of `names`, its place among `samples`.
pub(super) type Matches = Vec<Option<usize>>;

pub(super) fn count(matches: &Matches) -> usize {
    matches.iter().flatten().count()
}

/// Matches the names that are equal.
pub(super) fn exact(names: &[&str], samples: &[&str]) -> Matches {
    let mut matches = vec![None; names.len()];
    add(&mut matches, names, samples, |name| name.to_owned());
    matches
}

/// Also matches the names that are only spelled differently, where that leaves no doubt.
pub(super) fn respelled(names: &[&str], samples: &[&str]) -> Matches {
    let mut matches = exact(names, samples);
    if count(&matches) < names.len().min(samples.len()) {
        add(&mut matches, names, samples, |name| {
            unguarded(name).to_lowercase().replace(|c: char| !c.is_alphanumeric(), ".")
        });
        add(&mut matches, names, samples, runs);
    }
    matches
}

/// Adds the pairs of unmatched names that share a `key` with each other and with no third.
fn add<K: Hash + Eq>(
    matches: &mut Matches,
    names: &[&str],
    samples: &[&str],
    key: impl Fn(&str) -> K,
) {
    let taken: FxHashSet<usize> = matches.iter().flatten().copied().collect();
    let group =
        |all: &[&str]| all.iter().enumerate().map(|(at, name)| (key(name), at)).into_group_map();
    let samples = group(samples);
    for (key, names) in group(names) {
        if let (&[name], Some(&[sample])) = (&names[..], samples.get(&key).map(Vec::as_slice))
            && matches[name].is_none()
            && !taken.contains(&sample)
        {
            matches[name] = Some(sample);
        }
    }
}

/// Matches names to longer ones that hold them in the same place, as `S1` is in `S1_Abundance` or
/// `maps/S1.bam`. Gives nothing if another place would match many of them otherwise.
pub(super) fn contained(names: &[&str], samples: &[&str]) -> Option<Matches> {
    let least = names.len().min(samples.len());
    let mut ways = Vec::new();
    for form in [|name| name, file_stem] {
        let [names, samples] =
            [names, samples].map(|all| all.iter().map(|name| runs(form(name))).collect_vec());
        ways.extend(places(&names, &samples, least));
        ways.extend(
            places(&samples, &names, least)
                .map(|way| way.into_iter().map(|(a, b)| (b, a)).collect()),
        );
    }
    if ways.iter().all(|way| 2 * way.len() < least) {
        let (names, samples) = (cores(names)?, cores(samples)?);
        let [names, samples] =
            [&names, &samples].map(|all| all.iter().map(String::as_str).collect_vec());
        return Some(respelled(&names, &samples)).filter(|matches| count(matches) == least);
    }
    let best = ways
        .iter()
        .max_by_key(|way| way.len())
        .filter(|way| 2 * way.len() >= least && way.len() >= least.min(2))?;
    let (mut matches, mut owners) = (vec![None; names.len()], vec![None; samples.len()]);
    best.iter()
        .for_each(|&(name, sample)| (matches[name], owners[sample]) = (Some(sample), Some(name)));
    let differs = |&(name, sample): &(usize, usize)| {
        matches[name] != Some(sample) && (matches[name].is_some() || owners[sample].is_some())
    };
    let is_rival = |way: &Vec<_>| {
        2 * way.len() > best.len()
            && (way.iter().any(differs)
                || (way.len() == best.len() && way.iter().any(|p| matches[p.0].is_none())))
    };
    (!ways.iter().any(is_rival)).then_some(matches)
}

/// The one-to-one pairs of a short and a long name, for each thing that stands around the short
/// ones. If that is the same on one side only, `all` names must be paired.
fn places(
    short: &[Runs],
    long: &[Runs],
    all: usize,
) -> impl Iterator<Item = Vec<(usize, usize)>> + use<> {
    let index = short.iter().enumerate().map(|(at, runs)| (&runs[..], at)).into_group_map();
    let sizes = short.iter().map(Vec::len).filter(|&size| size > 0).unique().collect_vec();
    let mut ways = FxHashMap::<_, Vec<_>>::default();
    for (at, runs) in long.iter().enumerate().filter(|(_, runs)| runs.len() <= MOST_RUNS) {
        for (start, part) in sizes.iter().flat_map(|&size| runs.windows(size).enumerate()) {
            let Some(&[own]) = index.get(part).map(Vec::as_slice) else { continue };
            let (before, after) = (Some(&runs[..start]), Some(&runs[start + part.len()..]));
            // Where some names match as they are, the longer ones are other samples.
            let sides = if part.len() < runs.len() { 3 } else { 1 };
            for around in [(before, after), (before, None), (None, after)].into_iter().take(sides) {
                ways.entry(around).or_default().push((own, at));
            }
        }
    }
    let holds = |((before, after), pairs): &((Option<_>, Option<_>), Vec<(usize, usize)>)| {
        (before.and(*after).is_some() || pairs.len() == all)
            && pairs.iter().map(|pair| pair.0).all_unique()
            && pairs.iter().map(|pair| pair.1).all_unique()
    };
    ways.into_iter().filter(holds).map(|(_, pairs)| pairs).sorted()
}

/// The names without the words that all start or end with. What is left must have a letter, or
/// `gut_1` would be `skin_1`.
fn cores(names: &[&str]) -> Option<Vec<String>> {
    let mut all = names
        .iter()
        .map(|name| name.split(|c: char| !c.is_alphanumeric()).collect::<VecDeque<_>>())
        .collect_vec();
    for _ in 0..MOST_RUNS {
        if all.iter().map(VecDeque::front).all_equal() {
            all.iter_mut().for_each(|words| _ = words.pop_front());
        }
        if all.iter().map(VecDeque::back).all_equal() {
            all.iter_mut().for_each(|words| _ = words.pop_back());
        }
    }
    let cores = all.iter().map(|words| words.iter().join("_"));
    cores.map(|core| core.contains(char::is_alphabetic).then_some(core)).collect()
}

pub(super) fn is_number(name: &str) -> bool {
    unguarded(name).parse::<u64>().is_ok()
}

/// A name without the X that R puts before a leading digit.
fn unguarded(name: &str) -> &str {
    name.strip_prefix('X')
        .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(name)
}

/// The runs of letters, in lower case, and of digits, without leading zeros.
fn runs(name: &str) -> Runs {
    let letters = unguarded(name).to_lowercase().chars().collect_vec();
    let kind = |c: &char| (c.is_alphanumeric(), c.is_numeric());
    let runs = letters.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| run[0].is_alphanumeric());
    let mut runs: Runs = runs.map(|run| run.iter().skip_while(|&&c| c == '0').collect()).collect();
    // A final sign tells treated from untreated: `IL2+` is not `IL2-`.
    runs.extend(name.ends_with(['+', '-']).then(|| name[name.len() - 1..].to_owned()));
    runs
}

fn file_stem(name: &str) -> &str {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let lower = file.to_ascii_lowercase();
    &file[..FILE_ENDINGS.iter().filter_map(|ending| lower.find(ending)).min().unwrap_or(file.len())]
}
