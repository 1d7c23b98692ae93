//! Runs an argument list with placeholders. No shell sees it.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    process::{self, Child, ExitStatus, Stdio},
    sync::LazyLock,
    time::{Duration, Instant},
};

use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::group::Group;
use crate::{Cause, Error, Result, host, io::checksum_file};

/// How much of the end of a failed command's output is shown.
const TAIL_BYTES: u64 = 2000;
const TAIL_LINES: usize = 8;

/// A program whose name starts so is a function of the [host](crate::host).
const FUNCTION: &str = "function:";

/// Other braces, as in inline R or awk, stay as they are.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([a-z][a-z0-9_]+)\}").expect("the pattern is valid"));

/// A program and its arguments, in which `{name}` stands for a value given at each run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Command(Vec<String>);

impl TryFrom<Vec<String>> for Command {
    type Error = Error;

    fn try_from(arguments: Vec<String>) -> Result<Self> {
        if arguments.first().is_none_or(String::is_empty) {
            return Err(Error::invalid("the command is empty; give a program and its arguments"));
        }
        Ok(Self(arguments))
    }
}

impl Command {
    /// The seconds that one call may take, unless stated.
    pub const fn default_timeout() -> u64 {
        600
    }

    /// The checksum of each file in `folder` that an argument names, and of each script that is named
    /// within one, as in `sh -c`.
    pub fn scripts(&self, folder: Option<&Path>) -> Result<BTreeMap<String, String>> {
        let path = |name: &str| folder.unwrap_or(Path::new("")).join(name);
        let words = self.0.iter().flat_map(|argument| argument.split([' ', ';', '"', '\'']));
        let whole = self.values().chain(self.0.iter().map(String::as_str));
        let names = whole.chain(words.filter(|word| Self::is_script(&path(word)))).unique();
        let files = names.filter(|name| path(name).is_file());
        files.map(|name| Ok((name.to_owned(), checksum_file(&path(name))?))).collect()
    }

    /// Whether a file is a program, and so no log or other file that a command might write.
    pub fn is_script(path: &Path) -> bool {
        const SUFFIXES: [&str; 8] = ["awk", "bash", "jl", "pl", "py", "r", "rb", "sh"];
        let suffix = path.extension().unwrap_or_default();
        let mut start = [0; 2];
        SUFFIXES.iter().any(|known| suffix.eq_ignore_ascii_case(known))
            || path.is_file()
                && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && [*b"#!", *b"\x7fE"].contains(&start)
    }

    /// The name of the [host](crate::host)'s function that it calls, if it starts no program.
    pub fn function(&self) -> Option<&str> {
        self.0[0].strip_prefix(FUNCTION)
    }

    /// Whether `{name}` would be a placeholder.
    pub(super) fn can_name(name: &str) -> bool {
        let text = format!("{{{name}}}");
        PLACEHOLDER.find(&text).is_some_and(|found| found.as_str() == text)
    }

    /// Whether `{name}` occurs.
    pub fn uses(&self, name: &str) -> bool {
        self.placeholders().contains(name)
    }

    /// Fails if a whole argument, or the part after its `=`, is a placeholder that is not `known`.
    pub(super) fn check(&self, known: &[&str]) -> Result<()> {
        let whole =
            self.values().filter_map(|v| PLACEHOLDER.captures(v).filter(|found| &found[0] == v));
        match whole.map(|found| found.extract::<1>().1[0]).find(|name| !known.contains(name)) {
            Some(name) => Err(Error::invalid(format!(
                "{{{name}}} is not a placeholder; choose from {{{}}}",
                known.join("}, {")
            ))),
            None => Ok(()),
        }
    }

    /// Runs the program in `folder`, or else the current one, with each placeholder's value.
    ///
    /// It gets no standard input. What it prints is kept only to explain a failure.
    pub fn run(
        &self,
        values: &[(&str, OsString)],
        folder: Option<&Path>,
        seconds: u64,
    ) -> Result<()> {
        let program = &self.0[0];
        let failed =
            |action| move |cause| Error::io(program, action, cause).because(Cause::Command);
        let mut log = tempfile::tempfile().map_err(failed("keep the output"))?;
        let mut command = process::Command::new(fill(program, values));
        command
            .args(self.0[1..].iter().map(|argument| fill(argument, values)))
            .stdin(Stdio::null())
            .stdout(log.try_clone().map_err(failed("keep the output"))?)
            .stderr(log.try_clone().map_err(failed("keep the output"))?);
        if let Some(folder) = folder.filter(|folder| !folder.as_os_str().is_empty()) {
            command.current_dir(folder);
        }
        let group = Group::new(&mut command).map_err(failed("start the program"))?;
        let child = command.spawn().map_err(failed("start the program"))?;
        let status = wait(child, Duration::from_secs(seconds), group);
        let (cause, outcome) = match status.map_err(failed("wait for the program"))? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => (Cause::Command, format!("failed ({status})")),
            None => (Cause::TimedOut, format!("was stopped at its time limit of {seconds} s")),
        };
        let printed = tail(&mut log).unwrap_or_default();
        Err(Error::new(cause, format!("`{}` {outcome}{printed}", self.0.join(" "))))
    }

    /// Each argument, or its part after `=`.
    fn values(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|argument| argument.rsplit('=').next())
    }

    fn placeholders(&self) -> impl Iterator<Item = &str> {
        let found = self.0.iter().flat_map(|argument| PLACEHOLDER.captures_iter(argument));
        found.map(|found| found.extract::<1>().1[0])
    }
}

/// Replaces the placeholders in one pass, so that braces within a value stay text.
fn fill(argument: &str, values: &[(&str, OsString)]) -> OsString {
    let (mut filled, mut done) = (OsString::new(), 0);
    for found in PLACEHOLDER.find_iter(argument) {
        let name = found.as_str().trim_matches(['{', '}']);
        if let Some((_, value)) = values.iter().find(|(known, _)| *known == name) {
            filled.push(&argument[done..found.start()]);
            filled.push(value);
            done = found.end();
        }
    }
    filled.push(&argument[done..]);
    filled
}

/// The child's status, or `None` if it had to be stopped.
fn wait(mut child: Child, timeout: Duration, group: Group) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < timeout && host::go_on().is_ok() {
        if let Some(status) = child.try_wait()? {
            return group.release().map(|()| Some(status));
        }
        let pause = start.elapsed() / 20;
        std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(100)));
    }
    drop(group);
    child.kill()?;
    child.wait().map(|_| None)
}

fn tail(log: &mut File) -> io::Result<String> {
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut bytes = Vec::new();
    log.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter(|line| !line.trim().is_empty()).tail(TAIL_LINES).join("\n  ");
    Ok(if lines.is_empty() { lines } else { format!("; its output ends:\n  {lines}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_and_other_braces_stay_text() {
        let values = [("counts", "{seed} $x".into()), ("seed", "7".into())];
        assert_eq!(fill("-i={counts};{ x }{other}{seed}", &values), "-i={seed} $x;{ x }{other}7");
    }
}
