//! Maps an index file safely, so that it opens at once and processes share its memory.
//!
//! A mapped file that is overwritten would change or vanish under the search. With a lease, Linux
//! holds back whoever opens the file for writing until we have a copy of our own.
#![allow(unsafe_code)]

use std::{fs::File, io, mem::MaybeUninit, os::fd::AsRawFd, sync::Arc, thread, time::Duration};

use libc::{F_GETLEASE, F_RDLCK, F_SETLEASE, F_UNLCK, c_int};
use memmap2::{Advice, Mmap};

use super::storage::anonymous;

/// How long a writer may have to wait until it is noticed. Linux lets it wait 45 seconds.
const POLL: Duration = Duration::from_millis(50);
/// From fcntl(2); the libc crate lacks it.
const F_SETSIG: c_int = 10;
/// The types of ext4, XFS, Btrfs, ZFS, tmpfs and overlays, from statfs(2). On a network file system,
/// a lease would not hold back another machine.
const LOCAL: [u32; 6] = [0xef53, 0x5846_5342, 0x9123_683e, 0x2fc1_2fc1, 0x0102_1994, 0x794c_7630];

/// A whole file, whose bytes stay as they were.
#[derive(Debug)]
pub(super) struct Leased {
    pub bytes: Mmap,
    lease: Lease,
}

#[derive(Debug)]
struct Lease(File);

impl Leased {
    /// Fails unless the file is local, is the user's own, and is not open for writing.
    pub fn map(file: &File) -> io::Result<Arc<Self>> {
        let mut system = MaybeUninit::<libc::statfs>::zeroed();
        // SAFETY: the call only fills in the struct, for which zeros are valid too.
        let system = unsafe {
            libc::fstatfs(file.as_raw_fd(), system.as_mut_ptr());
            system.assume_init()
        };
        if !LOCAL.contains(&(system.f_type as u32)) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let lease = Lease(file.try_clone()?);
        // The usual signal would end the process; this one is ignored.
        lease.control(F_SETSIG, libc::SIGURG)?;
        lease.control(F_SETLEASE, F_RDLCK)?;
        // SAFETY: nobody can change the file while the lease lasts, and it is given up only once the
        // mapping is gone or has been replaced by a copy.
        let bytes = unsafe { Mmap::map(file) }?;
        _ = bytes.advise(Advice::HugePage);
        let leased = Arc::new(Self { bytes, lease });
        let watched = Arc::downgrade(&leased);
        thread::Builder::new().spawn(move || {
            while watched.upgrade().is_some_and(|leased| !leased.give_way().unwrap_or(false)) {
                thread::sleep(POLL);
            }
        })?;
        Ok(leased)
    }

    /// If a writer is waiting, moves a copy to the mapping's place and lets the writer go on.
    fn give_way(&self) -> io::Result<bool> {
        if self.lease.control(F_GETLEASE, 0)? == F_RDLCK {
            return Ok(false);
        }
        let (mut copy, length) = (anonymous(self.bytes.len())?, self.bytes.len());
        copy.copy_from_slice(&self.bytes);
        let (from, flags) = (copy.as_mut_ptr().cast(), libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED);
        // SAFETY: both mappings are ours and equally long. The one takes the other's place in one step
        // and with the same bytes, so readers see no change; it is then unmapped as the other.
        if unsafe { libc::mremap(from, length, length, flags, self.bytes.as_ptr()) }
            == libc::MAP_FAILED
        {
            return Err(io::Error::last_os_error());
        }
        std::mem::forget(copy);
        _ = self.lease.control(F_SETLEASE, F_UNLCK);
        Ok(true)
    }
}

impl Lease {
    fn control(&self, command: c_int, value: c_int) -> io::Result<c_int> {
        // SAFETY: the file is open, and these commands take a plain number.
        let result = unsafe { libc::fcntl(self.0.as_raw_fd(), command, value) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        _ = self.control(F_SETLEASE, F_UNLCK);
    }
}
