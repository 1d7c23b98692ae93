//! The program that a job runs in, when that is not the `musicc` command.
//!
//! A job's threads [`enter`] the host. From then on, reading and writing files fails once the host has
//! stopped the job, and a command can name one of the host's own functions.

use std::{cell::OnceCell, ffi::OsString, io, sync::Arc};

use crate::{Cause, Error, Table};

/// What a program offers to the jobs that it runs.
pub trait Host: Send + Sync {
    /// Whether the job should end as soon as it can.
    fn is_stopped(&self) -> bool;
    /// Shows a line that a command would write to standard error.
    fn say(&self, line: &str);
    /// Shows what a command would write to standard output.
    fn print(&self, text: &str);
    /// Calls the function of this `name` with the value or the table of each placeholder, or says why
    /// that failed.
    fn call(
        &self,
        name: &str,
        values: &[(&str, OsString)],
        tables: Vec<(&str, Table)>,
    ) -> Result<(), String>;
}

thread_local! {
    static HOST: OnceCell<Arc<dyn Host>> = const { OnceCell::new() };
}

/// Makes this thread one of the `host`'s, for good.
pub fn enter(host: Arc<dyn Host>) {
    HOST.with(|own| _ = own.set(host));
}

/// This thread's host, if it has one.
pub fn current() -> Option<Arc<dyn Host>> {
    HOST.with(|own| own.get().cloned())
}

/// Has this thread's host [call](Host::call) a function.
pub(crate) fn call(
    name: &str,
    values: &[(&str, OsString)],
    tables: Vec<(&str, Table)>,
) -> crate::Result<()> {
    let called = current().map(|host| host.call(name, values, tables));
    let lacking = || Err("is a function of a Python program; run the spec from there".into());
    let fault = |cause: String| Error::new(Cause::Command, format!("`{name}` {cause}"));
    called.unwrap_or_else(lacking).map_err(fault)
}

/// Fails if this thread's host has stopped its job.
pub fn go_on() -> io::Result<()> {
    match HOST.with(|own| own.get().is_some_and(|host| host.is_stopped())) {
        true => Err(io::Error::other("the job was stopped")),
        false => Ok(()),
    }
}
