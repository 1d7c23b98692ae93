//! Waits for the disk on other threads, so that the work goes on meanwhile.

use std::{
    collections::VecDeque,
    panic::resume_unwind,
    thread::{self, JoinHandle},
};

/// Jobs that run behind the caller's work. Dropping it waits for them.
#[derive(Debug)]
pub(super) struct Behind<E>(VecDeque<JoinHandle<Result<(), E>>>);

impl<E> Behind<E> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    /// Starts a job. If no thread can be had, the job is done at once.
    pub fn start(&mut self, job: impl FnOnce() -> Result<(), E> + Send + 'static) -> Result<(), E>
    where
        E: Send + 'static,
    {
        let (send, receive) = std::sync::mpsc::channel();
        let run =
            move || receive.into_iter().try_for_each(|job: Box<dyn FnOnce() -> _ + Send>| job());
        self.0.extend(thread::Builder::new().spawn(run));
        send.send(Box::new(job)).or_else(|unsent| unsent.0())
    }

    /// Waits until at most so many jobs are left, and gives the first failure of the others.
    pub fn wait(&mut self, left: usize) -> Result<(), E> {
        while self.0.len() > left
            && let Some(job) = self.0.pop_front()
        {
            job.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(())
    }

    /// Whether a job is still running.
    pub fn is_busy(&self) -> bool {
        self.0.iter().any(|job| !job.is_finished())
    }
}

impl<E> Drop for Behind<E> {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|job| _ = job.join());
    }
}
