//! Hands freed memory back to the system.
#![allow(unsafe_code)]

/// glibc would keep gigabytes of freed genomes, in pieces too small for a large table.
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only free memory, and may be called at any time from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}
