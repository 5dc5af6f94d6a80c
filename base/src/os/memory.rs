//! How much memory the process has, and how much it may have.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, System};

use crate::tuning::{ADDRESS_SPACE_SHARE, DEFAULT_MEMORY_SHARE, LARGEST_MEMORY_SHARE};

/// The bytes that the process holds at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    /// In physical memory.
    pub resident: u64,
    /// In its address space, whether they are in use or only reserved.
    mapped: u64,
}

impl Footprint {
    pub fn now() -> Self {
        memory_stats::memory_stats().map_or_else(Footprint::default, |stats| Footprint {
            resident: stats.physical_mem as u64,
            mapped: stats.virtual_mem as u64,
        })
    }

    /// How far the process can grow from here before the system kills it or refuses it memory.
    pub fn headroom(self) -> u64 {
        self.headroom_within(physical_limit(), address_space_limit())
    }

    fn headroom_within(self, physical: u64, address_space: u64) -> u64 {
        let physical = (physical as f64 * LARGEST_MEMORY_SHARE) as u64;
        let for_heap = address_space - 2 * (address_space / ADDRESS_SPACE_SHARE);
        // A growing vector reserves twice what it uses.
        physical.saturating_sub(self.resident).min(for_heap.saturating_sub(self.mapped) / 2)
    }
}

/// The default cap on memory: three quarters of what the machine or the process's control group
/// has, and under half of any limit on the address space (`ulimit -v`).
pub fn usable_memory() -> u64 {
    static USABLE: OnceLock<u64> = OnceLock::new();
    *USABLE.get_or_init(|| {
        let share = (physical_limit() as f64 * DEFAULT_MEMORY_SHARE) as u64;
        share.min(Footprint::default().headroom())
    })
}

/// How many of the `wanted` threads may be started, with `stack_bytes` of stack each. It is at
/// least one, and it is all of them unless the address space is limited (`ulimit -v`).
///
/// Under such a limit, this also restricts the number of glibc's malloc arenas for the whole
/// process. By default every thread gets one, and each reserves 64 MiB of the address space.
pub fn threads_that_fit(wanted: usize, stack_bytes: usize) -> usize {
    let share = address_space_limit() / ADDRESS_SPACE_SHARE;
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Ok(arenas) = i32::try_from(share / (64 << 20)) {
        // SAFETY: the call sets one parameter of the allocator, under the allocator's own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas.max(1)) };
    }
    (wanted as u64).min(share / stack_bytes.max(1) as u64).max(1) as usize
}

/// Hands freed pages back to the system. glibc keeps them, so they would count as being in use.
///
/// `malloc_trim` passes over the free end of a thread's arena. That is returned only when a block
/// of at least 64 KiB is freed, and only past a threshold that glibc raises as a program runs. So
/// this also puts the threshold back to its default, for the whole process, and frees such a block.
pub(crate) fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the calls take the allocator's own locks, and touch only memory that is free.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 10);
        drop(std::hint::black_box(Vec::<u8>::with_capacity(64 << 10)));
        libc::malloc_trim(0);
    }
}

/// The machine's memory, or the limit of the process's control group if that is lower.
fn physical_limit() -> u64 {
    static LIMIT: OnceLock<u64> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let mut system = System::new();
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let group: Option<u64> = cfg_select! {
            target_os = "linux" => super::cgroup::memory_limit("/".as_ref()),
            _ => None,
        };
        // A total of zero means that the system would not say.
        let machine = Some(system.total_memory()).filter(|&total| total > 0);
        machine.into_iter().chain(group).min().unwrap_or(u64::MAX)
    })
}

fn address_space_limit() -> u64 {
    cfg_select! {
        unix => rlimit::Resource::AS.get_soft().unwrap_or(u64::MAX),
        _ => u64::MAX,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headroom_leaves_space_for_threads_and_for_the_host() {
        let (fresh, gib) = (Footprint::default(), 1 << 30);
        assert_eq!(fresh.headroom_within(16 * gib, u64::MAX), 15 * gib);
        assert_eq!(fresh.headroom_within(16 * gib, 2 * gib), 3 * gib / 4);
        let host = Footprint { resident: 10 * gib, mapped: 20 * gib };
        assert_eq!(host.headroom_within(16 * gib, u64::MAX), 5 * gib);
        assert_eq!(host.headroom_within(16 * gib, 32 * gib), 2 * gib);
        assert_eq!(host.headroom_within(8 * gib, u64::MAX), 0);
    }
}
