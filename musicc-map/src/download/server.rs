//! The server of the catalogues: where it keeps what.

use std::{
    fmt,
    io::ErrorKind,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use itertools::Itertools;
use musicc_core::{Cause, Error, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};
use ureq::Agent;

use super::{
    Catalogue, Kind, METADATA, Species, client, file,
    transfer::{Progress, Transfer},
};

/// Where MGnify keeps its genome catalogues.
pub const MGNIFY: &str = "https://ftp.ebi.ac.uk/pub/databases/metagenomics/mgnify_genomes";
/// In newer releases, the name of each genome's file ends so.
pub(super) const GZIP: &str = ".gz";
pub(super) const MISSING: Cause = Cause::Io(ErrorKind::NotFound);

/// One version of a catalogue.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    /// Such as `human-gut`.
    pub catalogue: String,
    /// Such as `v2.0.2`.
    pub version: String,
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.catalogue, self.version)
    }
}

/// MGnify's server, or a mirror of it. The usual variables, such as `HTTPS_PROXY`, name a proxy.
#[derive(Debug)]
pub struct Server {
    base: String,
    agent: Agent,
    /// Whether the last file was compressed, as the next most likely is.
    compresses: AtomicBool,
}

impl Server {
    /// The server whose catalogues lie under this URL.
    pub fn new(base: &str) -> Result<Self> {
        let (agent, base) = (client::agent(base)?, base.trim_end_matches('/').to_owned());
        Ok(Self { base, agent, compresses: AtomicBool::new(false) })
    }

    /// The names of the catalogues.
    pub fn catalogues(&self) -> Result<Vec<String>> {
        self.folders("")
    }

    /// The release that `name` stands for. Without a version, it is the one that is `begun` or the newest.
    pub(super) fn release(&self, name: &str, begun: Option<&Release>) -> Result<Release> {
        let name = name.trim().trim_matches('/').to_lowercase();
        let (catalogue, version) =
            name.split_once('/').map_or((&*name, None), |(c, v)| (c, Some(v)));
        if !is_plain_name(catalogue) || !version.is_none_or(is_plain_name) {
            let message =
                format!("{name:?} names no catalogue; write it as human-gut or human-gut/v2.0.2");
            return Err(Error::invalid(message));
        }
        let begun = begun.filter(|begun| begun.catalogue == catalogue).map(|begun| &*begun.version);
        let version = match version.or(begun) {
            Some(version) => format!("v{}", version.trim_start_matches('v')),
            None => self.newest(catalogue)?,
        };
        Ok(Release { catalogue: catalogue.to_owned(), version })
    }

    /// The species of a release.
    pub(super) fn catalogue(&self, release: &Release, progress: Progress<'_>) -> Result<Catalogue> {
        let url = format!("{}/{release}/{METADATA}", self.base);
        match Transfer::new(&self.agent, &url, progress).run(Catalogue::parse) {
            Err(error) if error.cause == MISSING => {
                let Release { catalogue, version } = release;
                let others = self.versions(catalogue)?.into_iter().filter(|own| own != version);
                let others = others.map(|other| format!("{catalogue}/{other}")).join(", ");
                let advice = if others.is_empty() { "" } else { "; choose from " };
                Err(Error::new(MISSING, format!("{error}{advice}{others}")))
            }
            outcome => outcome.map(|(catalogue, _)| catalogue),
        }
    }

    /// The names and the bytes of some of a genome's files, compressed or not.
    pub(super) fn files(
        &self,
        release: &Release,
        species: &Species,
        kinds: &[Kind],
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let mut labelled = Vec::new();
        let file = |&kind: &Kind| {
            let check = |text: &[u8]| {
                kind.check(text, species, &labelled)?;
                Ok(if kind == Kind::Labels { file::labelled(text) } else { Vec::new() })
            };
            let fetch = |compressed: bool| {
                let name = kind.name(species) + if compressed { GZIP } else { "" };
                let url = format!("{}/{release}/{}/{name}", self.base, species.folder());
                let (ids, bytes) = Transfer::new(&self.agent, &url, &|_| Ok(())).run(check)?;
                self.compresses.store(compressed, Relaxed);
                Ok::<_, Error>((ids, (name, bytes)))
            };
            // Some servers answer a name that they lack with a refusal or a page.
            let likely = self.compresses.load(Relaxed);
            let (ids, file) = fetch(likely).or_else(|first| {
                fetch(!likely).map_err(|second| {
                    if first.cause == MISSING && second.cause != MISSING { second } else { first }
                })
            })?;
            labelled.extend(ids);
            Ok(file)
        };
        kinds.iter().map(file).collect()
    }

    fn newest(&self, catalogue: &str) -> Result<String> {
        let numbered = self.versions(catalogue)?.into_iter().filter_map(|name| {
            let numbers: Vec<u32> =
                name.strip_prefix('v')?.split('.').map(str::parse).try_collect().ok()?;
            Some((numbers, name))
        });
        numbered.max().map(|(_, name)| name).ok_or_else(|| {
            Error::unsuitable(format!(
                "the server lists no version of {catalogue}; name one, as in {catalogue}/v1.0"
            ))
        })
    }

    fn versions(&self, catalogue: &str) -> Result<Vec<String>> {
        let folders = self.folders(&format!("{catalogue}/")).map_err(|error| {
            let known = (error.cause == MISSING).then(|| self.catalogues().ok()).flatten();
            known.map_or(error, |known| {
                let known = known.join(", ");
                Error::invalid(format!("there is no catalogue {catalogue:?}; choose from {known}"))
            })
        })?;
        Ok(folders.into_iter().filter(|name| name.starts_with('v')).collect())
    }

    /// The folders that the page of the folder at `path` links to.
    fn folders(&self, path: &str) -> Result<Vec<String>> {
        static LINK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i)href="(?:\./)?([a-z0-9][\w.-]*)/""#).expect("the pattern is valid")
        });
        let parse = |text: &[u8]| {
            let page = String::from_utf8_lossy(text);
            let names = LINK.captures_iter(&page).map(|link| link[1].to_owned());
            let names = Some(names.sorted().dedup().collect_vec()).filter(|all| !all.is_empty());
            names.ok_or_else(|| "what came is no list of folders".to_owned())
        };
        let url = format!("{}/{path}", self.base);
        Transfer::new(&self.agent, &url, &|_| Ok(())).run(parse).map(|(names, _)| names)
    }
}

/// Whether a name can stand in an address and in a file's name as it is.
pub(super) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
