//! The paths in a spec, which keep working when a project's folder is moved or copied.

use std::path::{Component, Path, PathBuf};

use musicc_core::{Result, io::resolved};
use toml::Value;

use super::Spec;

/// The keys whose values are paths to inputs.
pub(crate) const PATH_KEYS: [&str; 4] =
    ["panel.genomes", "community.abundances", "community.resemble", "reference.path"];

impl Spec {
    /// A copy with each path changed, swept ones too.
    pub(crate) fn with_paths(
        &self,
        mut change: impl FnMut(&Path) -> Result<PathBuf>,
    ) -> Result<Self> {
        let mut spec = self.clone();
        let Self { working_folder, panel, community, reference, lab, .. } = &mut spec;
        let own = [
            working_folder,
            &mut panel.genomes,
            &mut community.abundances,
            &mut community.resemble,
            &mut reference.path,
        ];
        for path in own.into_iter().flatten() {
            *path = change(path)?;
        }
        let lists = lab.iter_mut().flat_map(|lab| &mut lab.sweep);
        let lists = lists.filter(|(key, _)| PATH_KEYS.contains(&key.as_str()));
        for value in lists.filter_map(|(_, list)| list.as_array_mut()).flatten() {
            if let Value::String(path) = value {
                *path = change(Path::new(path))?.display().to_string();
            }
        }
        Ok(spec)
    }

    /// The files and folders of genomes that it reads, at any point of its sweep.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        _ = Self { working_folder: None, ..self.clone() }.with_paths(|path| {
            paths.push(path.to_owned());
            Ok(path.to_owned())
        });
        paths
    }
}

/// How the spec in the folder `dir`, within the output folder `top`, spells a path.
///
/// It is relative if it will move with the results: if it lies beside them, or if the user gave it
/// as relative and the two share any folder.
pub(crate) fn recorded(path: &Path, dir: &Path, top: &Path) -> PathBuf {
    let (full, top) = (resolved(path), resolved(top));
    let is_beside = |folder: &Path| top.parent().is_some_and(|parent| folder.starts_with(parent));
    let moves_along = |spelling: &PathBuf| {
        let shared = top
            .ancestors()
            .find(|folder| spelling.starts_with(folder) && folder.parent().is_some());
        shared.is_some_and(|folder| path.is_relative() || is_beside(folder))
    };
    // A link in the project moves with it, wherever it leads, so the user's spelling comes first.
    let spellings =
        [spelled(path), full.clone()].into_iter().filter(|spelling| resolved(spelling) == full);
    spellings
        .into_iter()
        .find(moves_along)
        .map_or(full.clone(), |spelling| relative(&spelling, &resolved(dir)))
}

/// The absolute path, with its links.
fn spelled(path: &Path) -> PathBuf {
    let mut full = resolved(Path::new("."));
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir { _ = full.pop() } else { full.push(part) }
    }
    full
}

/// The way to `path` from `folder`. Both are absolute, and `folder` has no links.
pub(super) fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}
