//! How a long job tells its caller where it stands, and learns that it should stop.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use crate::{Cause, Error, Result};

/// Where a task stands.
#[derive(Debug, Clone, Copy)]
pub struct Progress<'a> {
    /// The task in words, such as `Mapping 20 samples`.
    pub task: &'a str,
    /// The steps that this run has done; 0 when the task starts.
    pub done: u64,
    /// The steps that it has to do.
    pub total: u64,
    /// The steps that it need not do, since their results were stored.
    pub reused: u64,
}

/// A callback for each step, from any thread. `Break` ends the job with [`Cause::Cancelled`].
#[derive(Clone, Copy)]
pub struct Watch<'a>(pub &'a (dyn Fn(Progress<'_>) -> ControlFlow<()> + Sync));

impl Default for Watch<'_> {
    fn default() -> Self {
        Self(&|_| ControlFlow::Continue(()))
    }
}

impl<'a> Watch<'a> {
    /// Announces a task of `total` steps, besides those that are `reused`.
    pub fn start(self, name: impl Into<String>, total: u64, reused: u64) -> Result<Task<'a>> {
        let task = Task { watch: self, name: name.into(), total, reused, done: AtomicU64::new(0) };
        task.advance(0).map(|()| task)
    }
}

/// A task under way. Threads may share it.
pub struct Task<'a> {
    watch: Watch<'a>,
    name: String,
    total: u64,
    reused: u64,
    done: AtomicU64,
}

impl Task<'_> {
    /// Counts finished steps. Fails if the caller wants to stop.
    pub fn advance(&self, steps: u64) -> Result<()> {
        let done = self.done.fetch_add(steps, Relaxed) + steps;
        let progress = Progress { task: &self.name, done, total: self.total, reused: self.reused };
        let stop = self.watch.0(progress).break_value();
        stop.map_or(Ok(()), |()| Err(Error::new(Cause::Cancelled, "cancelled")))
    }
}
