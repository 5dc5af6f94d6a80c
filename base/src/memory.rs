//! How much memory the process has, and may have.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, System};

/// The default memory cap: three quarters of what the machine or its container has, and half of
/// any limit on the address space, much of which allocators hold without using.
pub fn usable_memory() -> u64 {
    static USABLE: OnceLock<u64> = OnceLock::new();
    *USABLE.get_or_init(|| {
        let mut system = System::new();
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let total = system.cgroup_limits().map_or(system.total_memory(), |c| c.total_memory);
        (total / 4 * 3).min(address_space() / 2)
    })
}

pub(crate) fn resident_memory() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

/// Hands freed pages back to the system. glibc keeps them, so they would count as in use.
pub(crate) fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes the allocator's own locks, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

fn address_space() -> u64 {
    rlimit::Resource::AS.get_soft().unwrap_or(u64::MAX)
}
