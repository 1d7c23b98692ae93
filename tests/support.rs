//! Runs the binary in a scratch folder.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// The root of the checkout.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A file in `fixtures/`.
pub fn fixture(name: &str) -> String {
    root().join("fixtures").join(name).display().to_string()
}

/// A file of the real data, in `$MUSICC_DATA` or else `../shared/data`. It must exist.
pub fn shared(name: &str) -> String {
    let data = std::env::var_os("MUSICC_DATA")
        .map_or_else(|| root().join("../shared/data"), PathBuf::from);
    let path = data.join(name);
    assert!(path.exists(), "{} is missing; set MUSICC_DATA", path.display());
    path.display().to_string()
}

/// What a run printed.
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// A temporary working folder.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|e| panic!("{name}: {e}"))
    }

    pub fn tsv(&self, name: &str) -> Tsv {
        Tsv::parse(&self.read(name))
    }

    /// The binary, set to run in this folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_musicc"));
        command.args(args).current_dir(self.0.path());
        command
    }

    /// Runs the binary and checks its exit status.
    #[track_caller]
    pub fn exits(&self, status: i32, args: &[&str]) -> Printed {
        let output = self.command(args).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let printed = Printed { stdout: text(output.stdout), stderr: text(output.stderr) };
        assert_eq!(output.status.code(), Some(status), "musicc {args:?}:\n{}", printed.stderr);
        printed
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Printed {
        self.exits(0, args)
    }

    /// Checks that the run fails with status 1 and that its message holds all of `words`.
    #[track_caller]
    pub fn fails(&self, args: &[&str], words: &[&str]) {
        let message = self.exits(1, args).stderr;
        for word in words {
            assert!(message.contains(word), "{word:?} is not in: {message}");
        }
    }
}

/// A tab-separated result, parsed without the product's reader.
pub struct Tsv {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Tsv {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned).collect());
        Self { header: lines.next().expect("a header line"), rows: lines.collect() }
    }

    /// The cells of a column.
    #[track_caller]
    pub fn texts(&self, column: &str) -> Vec<&str> {
        let at = self
            .header
            .iter()
            .position(|name| name == column)
            .unwrap_or_else(|| panic!("no column {column} in {:?}", self.header));
        self.rows.iter().map(|row| row[at].as_str()).collect()
    }

    /// The numbers of a column, NaN for `NA`.
    #[track_caller]
    pub fn numbers(&self, column: &str) -> Vec<f64> {
        self.texts(column)
            .iter()
            .map(|&cell| if cell == "NA" { f64::NAN } else { cell.parse().unwrap() })
            .collect()
    }

    /// The number in the row whose first cell is `row`.
    #[track_caller]
    pub fn number(&self, row: &str, column: &str) -> f64 {
        self.numbers(column)[self
            .rows
            .iter()
            .position(|cells| cells[0] == row)
            .unwrap_or_else(|| panic!("no row {row}"))]
    }
}
