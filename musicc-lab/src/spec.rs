//! `spec.toml`: everything that decides an experiment's results.

mod engine;
mod lab;
mod mapper;
mod overlay;
mod paths;
mod setting;

use std::{
    fs,
    path::{Path, PathBuf},
};

use itertools::chain;
use musicc_analysis::diff::scored::ExternalTest;
use musicc_core::{
    Cause, Error, Result,
    io::{read_text, resolved},
    method::{
        external::{Command, External},
        registry,
    },
};
use musicc_sim::{CommunityDesign, DEFAULT_DIVERGENCE, MAX_DIVERGENCE, PanelDesign, Sequencing};
use serde::{Deserialize, Serialize};

pub use engine::Engine;
pub(crate) use engine::{MAX_COVERAGE, coverage_for_shifts, round_coverage};
pub(crate) use lab::COMMAND_LISTS;
pub use lab::{Analysis, Combine, Design};
pub use mapper::ExternalMapper;
pub use musicc_sim::{Batches, Cases, Distribution, Shift};
pub(crate) use paths::{PATH_KEYS, recorded};
pub use setting::Setting;

/// A hundred times the largest real spec.
const MAX_BYTES: u64 = 1 << 20;

/// An experiment. The default is that of Figure 9 in the MUSiCC paper, on synthetic genomes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The version of this format.
    pub format_version: u32,
    /// The seed of all random draws.
    pub seed: u64,
    /// The built-in methods to score; all of them if empty.
    pub methods: Vec<String>,
    /// How samples come by their counts.
    #[serde(skip_serializing_if = "Engine::is_default")]
    pub engine: Engine,
    /// How many times the count engine's reads cover each genome. By default 16, or more if taxa shift.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile_coverage: Option<f64>,
    /// The folder that external commands run in. By default it is the spec's own.
    pub working_folder: Option<PathBuf>,
    /// The genomes that samples are drawn from.
    pub panel: PanelDesign,
    /// How each sample's genomes and their shares are drawn.
    pub community: CommunityDesign,
    /// How reads are made.
    pub sequencing: Sequencing,
    /// What reads are mapped to.
    pub reference: ReferenceDesign,
    /// How they are mapped.
    pub mapper: MapperDesign,
    /// The user's own methods.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub external: Vec<External>,
    /// The user's own mappers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub external_mapper: Vec<ExternalMapper>,
    /// The user's own tests, which a lab scores.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub external_test: Vec<ExternalTest>,
    /// Sweeps and replicates, which make many experiments of this one.
    pub lab: Option<Design>,
}

/// The reference. By default it is the panel itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReferenceDesign {
    /// A folder of genomes, or an index.
    pub path: Option<PathBuf>,
    /// Without `path`, use a reference that lacks each sample's genomes.
    pub held_out: bool,
    /// The mean share of residues at which synthetic relatives differ from the panel.
    pub divergence: f64,
    /// Also run the opposite setting (held out, or in the reference), to show both.
    pub compare: bool,
}

/// The built-in mapper.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MapperDesign {
    /// Use the slower search that finds more distant homologs.
    pub sensitive: bool,
}

impl Default for Spec {
    fn default() -> Self {
        Self {
            format_version: Self::FORMAT_VERSION,
            seed: 1,
            methods: Vec::new(),
            engine: Engine::default(),
            profile_coverage: None,
            panel: PanelDesign::default(),
            community: CommunityDesign::default(),
            sequencing: Sequencing::default(),
            reference: ReferenceDesign::default(),
            mapper: MapperDesign::default(),
            working_folder: None,
            external: Vec::new(),
            external_mapper: Vec::new(),
            external_test: Vec::new(),
            lab: None,
        }
    }
}

impl Default for ReferenceDesign {
    fn default() -> Self {
        Self { path: None, held_out: false, divergence: DEFAULT_DIVERGENCE, compare: true }
    }
}

impl Spec {
    /// The spec's name in an output folder.
    pub const FILE_NAME: &str = "spec.toml";
    /// The format that this release reads and writes.
    pub const FORMAT_VERSION: u32 = 1;

    /// Reads a spec. Relative paths in it start at its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let mut spec = Self::parse(&read_text(path, MAX_BYTES)?, path)?;
        spec.settle_working_folder();
        // Paths that were relative stay so, and can then be recorded as such.
        let folder = resolved(
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")),
        );
        let folder = paths::relative(&folder, &resolved(Path::new(".")));
        spec.with_paths(|path| {
            Ok(if folder == Path::new(".") { path.to_owned() } else { folder.join(path) })
        })
    }

    /// Parses the `text` of the file at `path`, which is only named in errors.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: Option<u32>,
        }
        let fault = |error: toml::de::Error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = 1 + before.filter(|&byte| byte == b'\n').count() as u64;
            Error::at_line(path, line, error.message().replace("unknown field", "unknown key"))
        };
        // The version comes first, since a newer format may well have unknown keys.
        let (version, known) =
            (toml::from_str::<Versioned>(text).map_err(fault)?, Self::FORMAT_VERSION);
        if let Some(other) = version.format_version.filter(|&version| version != known) {
            let message =
                format!("`format_version` is {other}, but this release reads version {known}");
            return Err(Error::new(Cause::Version, message + "; upgrade musicc").about(path));
        }
        let mut spec: Self = toml::from_str(text).map_err(fault)?;
        spec.lab.iter_mut().try_for_each(Design::flatten).map(|()| spec)
    }

    /// The spec as TOML, with every default spelled out.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self).map_err(|e| Error::invalid(format!("cannot record the spec: {e}")))
    }

    /// The checked spec in its one spelling, with its methods listed.
    pub fn resolve(&self) -> Result<Self> {
        let mut spec = self.clone();
        self.panel.validate()?;
        self.community.validate()?;
        self.sequencing.validate()?;
        if !(0.0..=MAX_DIVERGENCE).contains(&self.reference.divergence) {
            return Err(Error::invalid(format!(
                "`divergence` is {}; give a share from 0 to {MAX_DIVERGENCE}",
                self.reference.divergence
            )));
        }
        if self.reference.held_out && self.reference.path.is_some() {
            return Err(Error::invalid(
                "`held_out` makes a reference from the panel, so it cannot go with a reference \
                 `path`; remove one of them",
            ));
        }
        self.external.iter().try_for_each(External::check)?;
        self.external_mapper.iter().try_for_each(ExternalMapper::check)?;
        self.external_test.iter().try_for_each(ExternalTest::check)?;
        self.check_engine()?;
        registry::check_names(self.own_names())?;
        spec.settle_working_folder();
        spec.with_paths(|path| fs::canonicalize(path).map_err(|e| Error::io(path, "open", e)))?;
        spec.methods = match &self.methods[..] {
            [] => (registry::all().filter(|method| self.engine.serves(method)))
                .map(|method| method.name().to_owned())
                .collect(),
            names => registered(names)?,
        };
        for mapper in &mut spec.external_mapper {
            mapper.methods = registered(&mapper.methods)?;
        }
        spec.lab = self.lab.as_ref().map(|lab| lab.resolve(&spec)).transpose()?;
        spec.reference.compare &= spec.lab.is_none();
        Ok(spec)
    }

    /// The same, without the user's own methods and tests.
    pub(crate) fn without_own(&self) -> Self {
        let working_folder =
            self.working_folder.clone().filter(|_| !self.external_mapper.is_empty());
        Self { external: Vec::new(), external_test: Vec::new(), working_folder, ..self.clone() }
    }

    /// The name of each method that a resolved spec scores.
    pub(crate) fn method_names(&self) -> impl Iterator<Item = String> {
        let of_mappers = self.external_mapper.iter().flat_map(|mapper| {
            mapper.methods.iter().map(|method| format!("{method}@{}", mapper.name))
        });
        let external = self.external.iter().map(|method| method.name.clone());
        self.methods.iter().cloned().chain(external).chain(of_mappers)
    }

    /// The name and the command of each of the user's own methods, mappers and tests.
    fn own(&self) -> impl Iterator<Item = (&str, &Command)> {
        chain!(
            self.external.iter().map(|own| (&*own.name, &own.command)),
            self.external_mapper.iter().map(|own| (&*own.name, &own.command)),
            self.external_test.iter().map(|own| (&*own.name, &own.command)),
        )
    }

    /// Their names.
    pub(crate) fn own_names(&self) -> impl Iterator<Item = &str> {
        self.own().map(|(name, _)| name)
    }

    /// Their commands.
    pub(crate) fn commands(&self) -> impl Iterator<Item = &Command> {
        self.own().map(|(_, command)| command)
    }

    fn settle_working_folder(&mut self) {
        if self.commands().next().is_some() {
            self.working_folder.get_or_insert_with(|| ".".into());
        }
    }
}

/// The methods as the registry spells them, each once.
fn registered(names: &[String]) -> Result<Vec<String>> {
    Ok(registry::choose(names, &[])?.iter().map(|method| method.name().to_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Spec> {
        Spec::parse(text, Path::new("a.toml"))
    }

    #[test]
    fn a_spec_reads_back_as_written() {
        let spec = Spec { seed: u64::MAX, ..Spec::default() }.resolve().unwrap();
        assert_eq!(parse(&spec.to_toml().unwrap()).unwrap(), spec);
        assert_eq!(parse("").unwrap(), Spec::default());
    }

    #[test]
    fn reads_may_be_written_briefly() {
        for reads in ["4_000_000", "4e6", "'4M'"] {
            let spec = parse(&format!("[sequencing]\nreads = {reads}")).unwrap();
            assert_eq!(spec.sequencing.reads, 4_000_000);
        }
        assert!(parse("[sequencing]\nreads = 2.5").is_err());
    }

    #[test]
    fn unknown_keys_and_versions_are_refused() {
        let message = parse("seed = 2\n[sequencing]\ndepth = 5\n").unwrap_err().to_string();
        assert!(message.starts_with("a.toml:3: unknown key `depth`"), "{message}");
        assert!(parse("format_version = 2\nnew = 1").unwrap_err().to_string().contains("upgrade"));
    }
}
