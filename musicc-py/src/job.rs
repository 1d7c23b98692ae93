//! Runs a job on other threads, while the caller's thread serves it.
//!
//! Only the caller's thread ever runs Python: it shows the messages, calls the user's functions and
//! notices Ctrl-C. In between it waits without the interpreter's lock.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    io::ErrorKind,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use musicc_core::{Cause, Error, Table, host::Host};
use pyo3::{exceptions::PyRuntimeError, prelude::*};

/// How soon Ctrl-C is noticed.
const POLL: Duration = Duration::from_millis(50);
/// How long a stopped job is waited for. One that takes longer can no longer write a file.
const GRACE: Duration = Duration::from_secs(2);

enum Event<T> {
    Say(String),
    Print(String),
    /// A function's name, values and tables, and where to tell that it has returned.
    Call(String, BTreeMap<String, OsString>, Vec<(String, Table)>, Sender<()>),
    Done(Result<T, Error>),
}

struct Caller<T> {
    events: Sender<Event<T>>,
    is_stopped: Arc<AtomicBool>,
}

impl<T: Send> Host for Caller<T> {
    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    fn say(&self, line: &str) {
        _ = self.events.send(Event::Say(line.to_owned()));
    }

    fn print(&self, text: &str) {
        _ = self.events.send(Event::Print(text.to_owned()));
    }

    fn call(
        &self,
        name: &str,
        values: &[(&str, OsString)],
        tables: Vec<(&str, Table)>,
    ) -> Result<(), String> {
        let tables = tables.into_iter().map(|(name, table)| (name.to_owned(), table)).collect();
        let values = values.iter().map(|(name, value)| (name.to_string(), value.clone()));
        let (answer, returned) = mpsc::channel();
        _ = self.events.send(Event::Call(name.to_owned(), values.collect(), tables, answer));
        returned.recv().map_err(|_| "was stopped".to_owned())
    }
}

/// Does the `job`. The `listener` has the methods `say`, `print`, `call` and `error`, and whatever they
/// raise stops the job.
pub fn run<T: Send + 'static>(
    listener: &Bound<'_, PyAny>,
    job: impl FnOnce(Arc<dyn Host>) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let ((events, received), is_stopped) = (mpsc::channel(), Arc::default());
    let host = Caller { events: events.clone(), is_stopped: Arc::clone(&is_stopped) };
    thread::Builder::new().spawn(move || events.send(Event::Done(job(Arc::new(host)))).is_ok())?;
    let received = Mutex::new(received);
    let outcome = serve(listener, &received).inspect_err(|_| {
        is_stopped.store(true, Relaxed);
        let end = Instant::now() + GRACE;
        let wait = || next(listener.py(), &received, end.saturating_duration_since(Instant::now()));
        while wait().is_ok_and(|event| !matches!(event, Event::Done(_))) {}
    });
    outcome?.or_else(|Error { cause, message, file, line, .. }| {
        let error = listener.call_method1("error", (kind(cause), message, file, line))?;
        Err(PyErr::from_value(error))
    })
}

fn serve<T: Send>(
    listener: &Bound<'_, PyAny>,
    received: &Mutex<Receiver<Event<T>>>,
) -> PyResult<Result<T, Error>> {
    loop {
        listener.py().check_signals()?;
        match next(listener.py(), received, POLL) {
            Ok(Event::Say(line)) => drop(listener.call_method1("say", (line,))?),
            Ok(Event::Print(text)) => drop(listener.call_method1("print", (text,))?),
            Ok(Event::Call(name, values, tables, answer)) => {
                let parts = |(name, table)| (name, crate::parts(listener.py(), &table));
                let tables = BTreeMap::from_iter(tables.into_iter().map(parts));
                listener.call_method1("call", (name, values, tables))?;
                _ = answer.send(());
            }
            Ok(Event::Done(outcome)) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("musicc met a fault in its own code"));
            }
        }
    }
}

fn next<T: Send>(
    py: Python<'_>,
    received: &Mutex<Receiver<Event<T>>>,
    within: Duration,
) -> Result<Event<T>, RecvTimeoutError> {
    py.detach(|| received.lock().expect("only this thread waits").recv_timeout(within))
}

/// What decides the class of a fault's exception.
fn kind(cause: Cause) -> &'static str {
    match cause {
        Cause::Io(ErrorKind::NotFound) => "missing",
        Cause::Io(ErrorKind::InvalidData) => "input",
        Cause::Io(_) | Cause::Occupied | Cause::InUse => "file",
        Cause::Invalid => "usage",
        Cause::Command | Cause::TimedOut | Cause::Cancelled | Cause::Unfinished => "other",
        _ => "input",
    }
}
