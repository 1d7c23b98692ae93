//! Messages and progress, on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Prints a line. Unlike `eprintln!`, it survives a closed pipe.
pub fn say(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// Prints what a library had to say.
pub fn notes(notes: impl IntoIterator<Item = impl Display>) {
    notes.into_iter().for_each(|note| say(format_args!("note: {note}")));
}

/// A bar over `steps` units of work, shown only on a terminal.
pub fn progress(task: &str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(steps)
        .with_style(style)
        .with_message(task.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
