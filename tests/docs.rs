//! Runs the manual: each page's `sh` blocks, top to bottom, in an empty folder.

use std::{env, fs, os::unix::fs::symlink, path::PathBuf, process::Command};

use crate::support::{Scratch, root};

fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["docs", "docs/results"].map(|name| fs::read_dir(root().join(name)).unwrap());
    let paths = (folders.into_iter().flatten().map(|entry| entry.unwrap().path()))
        .chain([root().join("README.md")])
        .filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn the_commands_of_every_page_run() {
    let binary = PathBuf::from(env!("CARGO_BIN_EXE_musicc"));
    let search_path =
        format!("{}:{}", binary.parent().unwrap().display(), env::var("PATH").unwrap());
    let mut blocks_run = 0;
    for (path, text) in pages() {
        let blocks: Vec<_> =
            text.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
        let scratch = Scratch::new();
        for folder in ["fixtures", "examples", "specs"] {
            symlink(root().join(folder), scratch.path(folder)).unwrap();
        }
        let run = Command::new("bash")
            .args(["-euxo", "pipefail", "-c", &blocks.concat()])
            .env("PATH", &search_path)
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        assert!(
            run.status.success(),
            "{}:\n{}",
            path.display(),
            String::from_utf8_lossy(&run.stderr)
        );
        blocks_run += blocks.len();
    }
    assert!(blocks_run > 10);
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(heading.is_empty() || has_heading(), "{}: {link}", path.display());
        }
    }
}

#[test]
fn every_command_has_an_example_and_completions() {
    let scratch = Scratch::new();
    let (help, completions) =
        (scratch.ok(&["--help"]).stdout, scratch.ok(&["completions", "fish"]).stdout);
    let listing = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let commands: Vec<_> = listing
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 14);
    for command in commands {
        let help = scratch.ok(&[command, "--help"]).stdout;
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, examples)| examples.contains(&format!("musicc {command} "))),
            "{command}"
        );
        assert!(completions.contains(&format!("-a \"{command}\"")), "{command}");
    }
}
