//! What the operating system says about memory, and how pages are given back to it.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};
use std::sync::Weak;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::UNIX_EPOCH;

use memmap2::Mmap;
use sysinfo::{MemoryRefreshKind, System};

/// The bytes that this process can take without swapping or being killed.
///
/// Finding out takes longer than a small job, so an answer is good for the rest of its second.
pub fn available() -> usize {
    static ASKED: AtomicU64 = AtomicU64::new(u64::MAX);
    static ANSWER: AtomicUsize = AtomicUsize::new(0);
    let second = UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
    if ASKED.load(Acquire) != second {
        ANSWER.store(available_now(), Release);
        ASKED.store(second, Release);
    }
    ANSWER.load(Acquire)
}

fn available_now() -> usize {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    // A system that does not say reports 0.
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let least = machine.into_iter().chain(left_in_groups(&groups, "/sys/fs/cgroup".as_ref())).min();
    least.map_or(usize::MAX, |bytes| bytes.try_into().unwrap_or(usize::MAX))
}

/// What is left under the tightest limit of the control `groups` or any group above them.
///
/// Cached files do not count as used, since the kernel drops them before it kills anything.
fn left_in_groups(groups: &str, root: &Path) -> Option<u64> {
    let left_in_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, limits, used): (_, &[_], _) = match controllers {
            "" => (root.into(), &["memory.max", "memory.high"], ["anon", "shmem"]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), &["memory.limit_in_bytes"], ["total_rss", "total_shmem"])
            }
            _ => return None,
        };
        let left = |group: &Path| {
            let read = |name| read_to_string(root.join(group).join(name)).unwrap_or_default();
            let limit: u64 =
                limits.iter().filter_map(|name| read(*name).trim().parse().ok()).min()?;
            let stats = read("memory.stat");
            let stats = stats.lines().filter_map(|line| line.split_once(' '));
            let used = stats.filter(|it| used.contains(&it.0)).filter_map(|it| it.1.parse().ok());
            Some(used.fold(limit, u64::saturating_sub))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(left).min()
    };
    groups.lines().filter_map(left_in_line).min()
}

/// The folder for temporary files. On Linux `/tmp` is often memory, so `/var/tmp` comes first.
pub fn temporary_folder() -> PathBuf {
    #[cfg(target_os = "linux")]
    if std::env::var_os("TMPDIR").is_none()
        && rustix::fs::access("/var/tmp", rustix::fs::Access::WRITE_OK).is_ok()
    {
        return "/var/tmp".into();
    }
    std::env::temp_dir()
}

/// The resident size of this process; 0 except on Linux.
///
/// Other systems take back mapped pages by themselves, when something else needs the memory.
pub fn resident() -> usize {
    #[cfg(target_os = "linux")]
    if let Ok(sizes) = read_to_string("/proc/self/statm") {
        let pages = sizes.split(' ').nth(1).and_then(|pages| pages.parse::<usize>().ok());
        return pages.unwrap_or(0) * crate::hardware::page_size();
    }
    0
}

/// Gives back the pages of `mappings`. They come again when they are read.
pub fn release(mappings: &[Weak<Mmap>]) {
    #[cfg(unix)]
    for mapping in mappings.iter().filter_map(Weak::upgrade) {
        // SAFETY: a read-only mapping of a file shows the same bytes after this advice.
        let _ = unsafe { mapping.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
    #[cfg(not(unix))]
    let _ = mappings;
}

/// Gives back the freed blocks that the allocator keeps.
pub fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this touches no block that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_decides_and_cached_files_are_free() {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("memory.max", "5000\n"),
            ("job/memory.max", "1000\n"),
            ("job/memory.stat", "anon 100\nfile 850\nshmem 20\nanon_thp 64\n"),
            ("job/step/memory.max", "max\n"),
            ("slow/memory.high", "400\n"),
            ("memory/memory.limit_in_bytes", "700\n"),
            ("memory/memory.stat", "rss 1\ntotal_cache 600\ntotal_rss 50\n"),
        ] {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let left = |groups| left_in_groups(groups, root.path());
        assert_eq!(left("0::/job/step\n"), Some(880));
        assert_eq!(left("0::/slow\n"), Some(400));
        assert_eq!(left("0::/\n"), Some(5000));
        // A container sees its own group as the root, under the host's name for it.
        assert_eq!(left("5:cpu,cpuacct:/x\n4:memory:/docker/abc\n"), Some(650));
        assert_eq!(left("5:cpu:/job\n"), None);
    }
}
