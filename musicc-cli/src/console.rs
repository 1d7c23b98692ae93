//! Messages and progress, on standard error.

use std::{
    borrow::Borrow,
    fmt::Display,
    io::{self, Write},
    ops::ControlFlow,
    sync::{Mutex, PoisonError},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use musicc_core::{Error, Note, Progress, host};

use crate::hint;

/// Prints a line. Unlike `eprintln!`, it survives a closed pipe.
pub fn say(message: impl Display) {
    match host::current() {
        Some(host) => host.say(&message.to_string()),
        None => _ = writeln!(io::stderr(), "{message}"),
    }
}

/// Prints what a library had to say.
pub fn notes(notes: impl IntoIterator<Item = impl Borrow<Note>>) {
    remarks(notes.into_iter().map(|note| hint::note(note.borrow())));
}

/// Prints notes that are worded for the command line already.
pub fn remarks(remarks: impl IntoIterator<Item = impl Display>) {
    remarks.into_iter().for_each(|remark| say(format_args!("note: {remark}")));
}

/// An error as users read it.
pub fn explain(error: &anyhow::Error) -> String {
    hint::with(format_args!("{error:#}"), error.downcast_ref().and_then(|e: &Error| e.remedy))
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

/// Names each task of a library as it starts, and shows a bar until it ends.
pub fn watcher() -> impl Fn(Progress<'_>) -> ControlFlow<()> + Sync {
    let bar = Mutex::new(ProgressBar::hidden());
    move |Progress { task, done, total, reused }| {
        let mut bar = bar.lock().unwrap_or_else(PoisonError::into_inner);
        if done == 0 {
            bar.finish_and_clear();
            match (total, reused) {
                (0, 0) => {}
                (0, _) => say(format_args!("{task}: already done")),
                (_, 0) => say(task),
                _ => say(format_args!("{task}: {reused} of {} already done", reused + total)),
            }
            *bar = progress("", total);
        }
        bar.set_position(done.max(bar.position()));
        if done == total {
            bar.finish_and_clear();
        }
        host::go_on().map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}
