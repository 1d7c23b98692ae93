//! Expands swept keys into ordinary specs.

use std::path::Path;

use itertools::Itertools;
use musicc_core::{Error, Result, io::resolved, table::number};
use musicc_sim::{Cases, Distribution, Shift};
use toml::Value;

use crate::spec::{COMMAND_LISTS, Combine, Design, Engine, PATH_KEYS, Spec};

/// The points of a lab. Without swept keys there is one.
#[derive(Debug)]
pub struct Sweep {
    /// The swept keys, dotted.
    pub keys: Vec<String>,
    /// The distinct points.
    pub points: Vec<Point>,
    /// The points as lines along one key, for plots.
    pub series: Vec<Series>,
}

/// One combination of the swept keys' values.
#[derive(Debug)]
pub struct Point {
    /// The resolved spec.
    pub spec: Spec,
    /// The value of each swept key; `NA` for one that is left to its default.
    pub values: Vec<String>,
}

/// Points that differ in one key.
#[derive(Debug)]
pub struct Series {
    /// The key's index.
    pub key: usize,
    /// The points' indexes, in the order of the key's list.
    pub points: Vec<usize>,
}

type Setting<'a> = (&'a str, &'a Value);

impl Sweep {
    pub(super) fn new(base: &Spec, design: &Design) -> Result<Self> {
        let lists: Vec<Vec<Setting<'_>>> = design
            .swept()
            .map(|(key, values)| values.iter().map(|value| (key, value)).collect())
            .collect();
        let keys = design.swept().map(|(key, _)| key.to_owned()).collect();
        let mut sweep = Self { keys, points: Vec::new(), series: Vec::new() };
        // Each line runs along one key, with some of the others fixed.
        let lines: Vec<(usize, Vec<Setting<'_>>)> =
            match (design.combine, lists.iter().position_max_by_key(|list| list.len())) {
                (Combine::Grid, Some(longest)) => {
                    let others = lists.iter().enumerate().filter(|&(key, _)| key != longest);
                    others
                        .map(|(_, list)| list.iter().copied())
                        .multi_cartesian_product()
                        .map(|fixed| (longest, fixed))
                        .collect()
                }
                _ => (0..lists.len()).map(|key| (key, Vec::new())).collect(),
            };
        if lines.is_empty() {
            sweep.add(base, &[])?;
        }
        for (key, fixed) in lines {
            let points = lists[key]
                .iter()
                .map(|&setting| sweep.add(base, &[&fixed[..], &[setting]].concat()));
            let points = points.process_results(|points| points.unique().collect())?;
            sweep.series.push(Series { key, points });
        }
        for key in &sweep.keys {
            let needs: Option<Vec<_>> =
                sweep.points.iter().map(|point| unmet_need(key, &point.spec)).collect();
            if let Some(needs) = needs {
                return Err(Error::invalid(format!(
                    "sweeping `{key}` would change nothing: it {}",
                    needs[0]
                )));
            }
        }
        sweep.shorten_paths();
        Ok(sweep)
    }

    /// Names swept paths from the folder that they share, so that results can move with it.
    fn shorten_paths(&mut self) {
        for key in self.keys.iter().positions(|key| PATH_KEYS.contains(&key.as_str())) {
            let mut values = self
                .points
                .iter_mut()
                .map(|point| &mut point.values[key])
                .filter(|v| *v != "NA")
                .collect_vec();
            let paths = values.iter().map(|value| resolved(Path::new(value))).collect_vec();
            let folders = paths.first().into_iter().flat_map(|path| path.ancestors().skip(1));
            let shared = folders
                .into_iter()
                .find(|folder| paths.iter().all(|path| path.starts_with(folder) && path != folder));
            for (value, path) in values.iter_mut().zip(&paths) {
                **value = shared
                    .and_then(|folder| path.strip_prefix(folder).ok())
                    .unwrap_or(path)
                    .display()
                    .to_string();
            }
        }
    }

    /// A point's values, each as `key = value`.
    pub fn settings(&self, point: usize) -> impl Iterator<Item = String> {
        self.keys
            .iter()
            .zip(&self.points[point].values)
            .map(|(key, value)| format!("{key} = {value}"))
    }

    /// The index of the point with these settings, which is added if it is new.
    fn add(&mut self, base: &Spec, settings: &[Setting<'_>]) -> Result<usize> {
        let fault = |cause: &dyn std::fmt::Display| {
            let settings =
                settings.iter().map(|(key, value)| format!("{key} = {value}")).join(", ");
            let cause = cause.to_string().replace("unknown field", "unknown key");
            Error::invalid(format!(
                "`lab.sweep` at {settings}: {}",
                cause.split_whitespace().join(" ")
            ))
        };
        // A TOML value cannot hold the largest seeds, and each run sets its own.
        let mut tree = Value::try_from(Spec { seed: 0, ..base.clone() }).map_err(|e| fault(&e))?;
        for &(key, value) in settings {
            *slot(&mut tree, key).map_err(|cause| fault(&cause))? = value.clone();
        }
        let spec = tree
            .clone()
            .try_into::<Spec>()
            .map_err(|e| fault(&e))?
            .resolve()
            .map_err(|e| fault(&e))?;
        if let Some(known) = self.points.iter().position(|point| point.spec == spec) {
            return Ok(known);
        }
        let values = self.keys.iter().map(|key| match slot(&mut tree, key) {
            Ok(Value::String(text)) => text.clone(),
            Ok(&mut Value::Float(value)) => number(value),
            Ok(Value::Table(_)) | Err(_) => "NA".to_owned(),
            Ok(other) => other.to_string(),
        });
        self.points.push(Point { spec, values: values.collect() });
        Ok(self.points.len() - 1)
    }
}

/// The place of a dotted key, with any missing tables made, or why it has none.
fn slot<'a>(tree: &'a mut Value, key: &str) -> Result<&'a mut Value, &'static str> {
    if let Some((list, rest)) = key.split_once('.').filter(|(list, _)| COMMAND_LISTS.contains(list))
    {
        let (name, parameter) = rest.rsplit_once('.').unwrap_or_default();
        let mut all = tree.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        let own = all.find(|own| own.get("name").and_then(Value::as_str) == Some(name));
        return own
            .and_then(|own| own.get_mut("parameters")?.get_mut(parameter))
            .ok_or("give the `name` of a command in that list, and then one of its `parameters`");
    }
    key.split('.').try_fold(tree, |table, name| {
        let table = table.as_table_mut().ok_or("unknown key")?;
        Ok(table.entry(name).or_insert_with(|| toml::Table::new().into()))
    })
}

/// What `spec` lacks for `key` to have any effect.
fn unmet_need(key: &str, spec: &Spec) -> Option<&'static str> {
    let Spec { panel, community, sequencing, reference, .. } = spec;
    let is_synthetic = panel.genomes.is_none();
    const SHIFTED: &str = "needs `raised` or `lowered` above 0";
    let shifts = |of: fn(&Cases) -> Option<Shift>| {
        community.cases.as_ref().and_then(of).is_some_and(|shift| shift.raised + shift.lowered > 0)
    };
    let (is_met, need) = match key {
        "profile_coverage" => (spec.engine == Engine::Counts, "needs `engine = \"counts\"`"),
        "reference.compare" => (false, "is not used in a lab; sweep `reference.held_out`"),
        "reference.divergence" | "panel.synthetic.divergence_spread" => (
            is_synthetic && reference.held_out,
            "needs a synthetic panel and `reference.held_out = true`",
        ),
        "community.samples"
        | "community.richness"
        | "community.min_richness"
        | "community.distribution"
        | "community.fold"
        | "community.sigma"
            if community.abundances.is_some() =>
        {
            (false, "is replaced by `community.abundances`")
        }
        "community.richness"
        | "community.min_richness"
        | "community.distribution"
        | "community.fold"
        | "community.sigma"
            if community.resemble.is_some() =>
        {
            (false, "is replaced by `community.resemble`")
        }
        "community.cases.abundance.fold" => (shifts(|cases| cases.abundance), SHIFTED),
        "community.cases.prevalence.fold" => (shifts(|cases| cases.prevalence), SHIFTED),
        "community.cases.confounder.fold" => {
            (shifts(|cases| cases.confounder.map(|own| own.shift())), SHIFTED)
        }
        "community.cases.hidden" => (
            community.cases.as_ref().is_some_and(|cases| {
                cases.confounder.is_some() || cases.batches.is_some() || cases.pairs.is_some()
            }),
            "needs a confounder, batches or pairs",
        ),
        "community.fold" => {
            (community.distribution == Distribution::LogUniform, "needs log-uniform abundances")
        }
        "community.sigma" => (
            community.distribution == Distribution::LogNormal,
            "needs `community.distribution = \"log-normal\"`",
        ),
        "sequencing.gene_bias.explained" => {
            (sequencing.gene_bias.is_some_and(|bias| bias.size > 0.0), "needs a `size` above 0")
        }
        "sequencing.insert_size" | "sequencing.insert_sd" => {
            (sequencing.paired, "needs `sequencing.paired = true`")
        }
        _ => (is_synthetic || !key.starts_with("panel.synthetic."), "needs a synthetic panel"),
    };
    (!is_met).then_some(need)
}
