//! Keeps a command's children from outliving it.

use std::{
    io,
    process::{Child, Command, Stdio},
};

/// A process group that is killed when this is dropped, or when musicc ends for any reason.
///
/// Its leader waits on a pipe from us, and kills the group once that closes. So Ctrl-C, which does
/// not reach another group, stops the command too.
pub(super) struct Group(Option<Child>);

impl Group {
    /// Starts a group for `command` to run in.
    #[cfg(unix)]
    pub fn new(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let leader = Command::new("/bin/sh")
            .args(["-c", "read line; kill -KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        command.process_group(leader.id().cast_signed());
        Ok(Self(Some(leader)))
    }

    #[cfg(not(unix))]
    pub fn new(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }

    /// Leaves running what a finished command has started, such as a server for its next call.
    pub fn release(mut self) -> io::Result<()> {
        self.0.as_mut().map_or(Ok(()), Child::kill)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        _ = self.0.as_mut().map(Child::wait);
    }
}
