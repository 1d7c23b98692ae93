//! Tells the samples from the other columns of numbers.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Columns, Role, Ruler};
use crate::{
    Error, Note, Remedy, Result, Topic,
    table::{
        Options, Reading, name_some,
        read::{
            id,
            long::{MOST_NUMBER_COLUMNS, unclear_values},
            measures::{self, Kind, Measure},
            words::{DESCRIPTIONS, ENDS, GENES, STARTS, STATISTICS, SUMMARIES, names_sets},
        },
        text::plain,
    },
};

/// A column that may hold values, with the measure that it is named for.
type Candidate<'a> = (usize, Option<Measure<'a>>);

impl<'a> Columns<'a> {
    /// Narrows [`Role::Values`] down to the samples, names them, and finds their lengths.
    pub(super) fn choose_values(
        &mut self,
        rows: &[Vec<Cow<'_, str>>],
        options: &Options,
    ) -> Result<()> {
        let header = self.header;
        let all = self.with(Role::Values).map(|c| (c, Measure::of(&header[c]))).collect_vec();
        let mut numeric =
            all.iter().copied().filter(|&(c, _)| !self.census[c].is_text()).collect_vec();
        self.unname_properties(&mut numeric, rows);
        let measures = || numeric.iter().filter_map(|&(_, measure)| measure);
        let is_long = self.with(Role::Sample).next().is_some();

        let (chosen, by_measure) = if !options.value_columns.is_empty() {
            self.stated(&options.value_columns, &all)?
        } else if let Some(best) = measure_to_take(&numeric, is_long) {
            let chosen = numeric.iter().filter(|(_, m)| m.is_some_and(|m| m.name == best));
            let mut chosen = chosen.copied().collect_vec();
            // A bare measure beside those of the samples sums them up.
            if chosen.len() > 1 {
                chosen.retain(|(_, m)| m.is_some_and(|m| m.sample.is_empty() == is_long));
            }
            let text =
                format!("took the values from {}", name_some(chosen.iter().map(|c| &header[c.0])));
            self.notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::ValueColumns));
            (chosen, true)
        } else {
            (self.by_place(&all), false)
        };
        let name = |&(column, measure): &Candidate<'a>| {
            measure.filter(|_| by_measure).map_or(&*header[column], |measure| measure.sample)
        };
        self.samples = chosen.iter().map(name).collect();
        all.iter().for_each(|&(column, _)| self.roles[column] = Role::Annotation);

        // Lengths stand in one column for all samples, or in one for each.
        let is_corrected = chosen.iter().all(|(_, m)| m.is_some_and(|m| m.kind == Kind::Corrected));
        let own = measures().filter(|m| m.sample.is_empty() || by_measure);
        if let Some(length) = measures::best_length(own).filter(|_| !is_corrected) {
            let lengths = numeric
                .iter()
                .filter_map(|&(c, m)| Some((c, m.filter(|m| m.name == length)?.sample)));
            let (shared, each): (Vec<_>, Vec<_>) =
                lengths.partition(|(_, sample)| sample.is_empty());
            let fit = each.iter().map(|(_, sample)| sample).eq(&self.samples);
            if !fit && shared.is_empty() {
                return Err(Error::unsuitable(
                    "the columns of lengths are not those of the samples; give each sample one, in the same order",
                ));
            }
            let lengths = if fit { &each[..] } else { &shared[..1] };
            lengths.iter().for_each(|&(column, _)| self.roles[column] = Role::Length);
            self.ruler = Ruler::Units(measures::bases(length));
        } else if !is_corrected && (options.ko_map.is_some() || self.roles.contains(&Role::Gene)) {
            self.take_ends(&chosen);
        }
        chosen.iter().for_each(|&(column, _)| self.roles[column] = Role::Values);
        self.mark_samples(chosen.len(), options)
    }

    /// Takes its measure from a column that only describes the samples of a long table, as their
    /// `depth` or their `reads` do. It shows in that its numbers follow from a column of text.
    fn unname_properties(&self, numeric: &mut [Candidate<'a>], rows: &[Vec<Cow<'_, str>>]) {
        let is_key = |&key: &usize| {
            let cells = &self.census[key];
            key != self.id
                && (cells.is_text() || self.roles[key] == Role::Sample)
                && 2 * cells.distinct <= cells.rows
        };
        let keys = self.all().filter(is_key).collect_vec();
        let follows = |column: usize| {
            keys.iter().any(|&key| {
                let pairs = rows.iter().map(|row| (row.get(key), row.get(column)));
                pairs.unique().count() <= self.census[key].distinct
            })
        };
        // Where nothing varies, the first rows are too few to tell.
        let varies = |&(c, m): &Candidate<'_>| m.is_none_or(|m| m.is_abundance()) && !follows(c);
        let is_bare = |m: &Measure<'_>| m.sample.is_empty() && m.is_abundance();
        if numeric.iter().any(|c| c.1.as_ref().is_some_and(is_bare)) && numeric.iter().any(varies) {
            for (column, measure) in numeric {
                measure.take_if(|m| is_bare(m) && follows(*column));
            }
        }
    }

    /// Takes the genes' lengths from their start and end, if the table has both.
    fn take_ends(&mut self, chosen: &[Candidate<'a>]) {
        let find = |names: &[&str]| {
            let column = self.with(Role::Annotation).find(|&c| names.contains(&&*self.names[c]))?;
            let cells = &self.census[column];
            (cells.numbers == cells.rows && chosen.iter().all(|c| c.0 != column)).then_some(column)
        };
        if let Some((start, end)) = find(&STARTS).zip(find(&ENDS)) {
            (self.roles[start], self.roles[end], self.ruler) =
                (Role::Length, Role::Length, Ruler::Ends);
            let text = format!(
                "took gene lengths from the columns {} and {}",
                self.header[start], self.header[end]
            );
            self.notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::OwnLengths));
        }
    }

    /// The columns that the caller named, and whether by their measure.
    fn stated(
        &self,
        names: &[String],
        all: &[Candidate<'a>],
    ) -> Result<(Vec<Candidate<'a>>, bool)> {
        if let [name] = names {
            let of_measure = |(_, m): &Candidate<'_>| m.is_some_and(|m| m.name == plain(name));
            let chosen = all.iter().copied().filter(of_measure).collect_vec();
            if !chosen.is_empty() {
                return Ok((chosen, true));
            }
        }
        let columns: Vec<usize> = names.iter().map(|name| self.named(name)).try_collect()?;
        let columns = columns.into_iter().sorted().dedup().filter(|&column| column != self.id);
        Ok((columns.map(|column| (column, Measure::of(&self.header[column]))).collect(), false))
    }

    /// The samples of a table whose columns are not named for measures.
    fn by_place(&self, all: &[Candidate<'a>]) -> Vec<Candidate<'a>> {
        let header: FxHashSet<&str> = self.header.iter().map(String::as_str).collect();
        // `a-var` and `a %` describe the sample `a`.
        let describes = |m: Measure<'_>| match m.sample {
            "" => !m.is_abundance(),
            sample => m.kind == Kind::Other && header.contains(sample),
        };
        let mut all = all.iter().copied().filter(|(_, m)| !m.is_some_and(describes)).collect_vec();
        let share_of = |column: usize| {
            self.header[column].strip_suffix('%').or(self.header[column].strip_suffix("(%)"))
        };
        all.retain(|&(column, _)| {
            !share_of(column).is_some_and(|name| header.contains(name.trim_end_matches([' ', '_'])))
        });
        let is_text = |column: usize| self.census[column].is_text();
        // Beside a length, GC is not a sample's initials.
        let has_length = self.names.iter().any(|name| name.ends_with("length"));
        let is_statistic = |column: usize| {
            STATISTICS.contains(&&*self.names[column]) || (has_length && self.names[column] == "gc")
        };
        if all.iter().any(|&(column, _)| !is_statistic(column) && !is_text(column)) {
            all.retain(|&(column, _)| !is_statistic(column));
        }

        // Such words mark the samples themselves if half of the columns have them.
        let has_statistics =
            self.names.iter().any(|name| name.contains("mean") || name == "pvalue");
        let is_summary = |&column: &usize| {
            let words = || id::words(&self.header[column]).map(|(_, word)| word);
            let mut ends = words().next().into_iter().chain(words().last());
            ends.any(|word| SUMMARIES.iter().any(|known| word.eq_ignore_ascii_case(known)))
                || (has_statistics && ["sd", "sem", "lr"].contains(&&*self.names[column]))
        };
        let numeric = || all.iter().map(|c| c.0).filter(|&column| !is_text(column));
        let summaries = numeric().filter(is_summary).collect_vec();
        if 2 * summaries.len() < numeric().count() {
            all.retain(|(column, _)| summaries.binary_search(column).is_err());
        }

        // A few numbers among columns of text are annotations too.
        let numeric = all.iter().map(|c| c.0).filter(|&column| !is_text(column)).collect_vec();
        let runs = numeric
            .chunk_by(|&a, &b| !(a + 1..b).any(is_text))
            .map(|run| (run[0], run[run.len() - 1], run.len()));
        let runs = runs.collect_vec();
        let Some(&(start, end, most)) = runs.iter().rev().max_by_key(|run| run.2) else {
            return all;
        };
        let is_aside = |&(first, last, count): &(usize, usize, usize)| {
            let between = if last < start { last..start } else { end..first };
            let is_flanked = count == 1
                && first > 0
                && last + 1 < self.header.len()
                && is_text(first - 1)
                && is_text(last + 1);
            2 * count <= most && (is_flanked || between.filter(|&c| is_text(c)).count() > 1)
        };
        let kept = runs.iter().filter(|run| !is_aside(run));
        let (first, last) = kept.fold((start, end), |(a, b), run| (a.min(run.0), b.max(run.1)));
        // Text that is left between samples is a fault, which the rows will show.
        all.retain(|(column, _)| (first..=last).contains(column));
        all
    }

    /// Settles which columns may hold the samples of a long table, which has one column of values.
    fn mark_samples(&mut self, values: usize, options: &Options) -> Result<()> {
        let named = self.with(Role::Sample).collect_vec();
        if values > 1 {
            // Features may each name the sample that they were first found in.
            let rows = self.with(Role::Gene).next().unwrap_or(self.id);
            let is_wide = |&column: &usize| {
                !self.census[rows].has_repeats()
                    && (GENES.contains(&&*self.names[rows]) || self.census[column].distinct > 1)
            };
            if let Some(&column) = named.first().filter(|column| !is_wide(column)) {
                return Err(unclear_values(&self.header[column], &self.samples));
            }
            named.into_iter().for_each(|column| self.roles[column] = Role::Annotation);
        }
        if values <= MOST_NUMBER_COLUMNS && !options.has(Reading::SamplesInColumns) {
            for column in self.with(Role::Annotation).collect_vec() {
                let name = &*self.names[column];
                // R's pivot_longer calls the column of samples `name`.
                let describes = name != "name" && DESCRIPTIONS.contains(&name);
                if self.census[column].is_text()
                    && !describes
                    && !GENES.contains(&name)
                    && !names_sets(name)
                {
                    self.roles[column] = Role::MaybeSample;
                }
            }
        }
        Ok(())
    }
}

/// The measure to take, if the columns are several measures of the same samples.
fn measure_to_take(numeric: &[Candidate<'_>], is_long: bool) -> Option<&'static str> {
    let measures = numeric.iter().filter_map(|&(_, measure)| measure);
    let mut by_sample = FxHashMap::<&str, Vec<Measure<'_>>>::default();
    measures.clone().for_each(|m| by_sample.entry(m.sample).or_default().push(m));
    let bare = by_sample.remove("").unwrap_or_default();
    let of_samples: usize = by_sample.values().map(Vec::len).filter(|&count| count > 1).sum();
    // Most columns must be measures, or `Length` and `Mean` would pass for a sample's.
    if !is_long && 2 * of_samples > numeric.len() - bare.len() {
        measures::best(measures.filter(|m| !m.sample.is_empty() || m.kind == Kind::Length))
    } else if numeric.len() > 1
        && (is_long
            || (2 * bare.len() > numeric.len()
                && bare.iter().filter(|m| m.kind != Kind::Length).count() > 1))
    {
        measures::best(bare.into_iter())
    } else {
        None
    }
}
