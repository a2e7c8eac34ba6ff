//! Memory pages: their size, and an allocator that asks for huge ones.

use std::alloc::{GlobalAlloc, Layout, System};

/// The size of an ordinary page.
#[cfg(target_os = "linux")]
pub fn page_size() -> usize {
    // SAFETY: this only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The system allocator, asking Linux to back large blocks with huge pages.
///
/// Counting scatters writes over hundreds of megabytes, where page faults and TLB misses
/// would otherwise take a third of the time.
pub struct HugePages;

impl HugePages {
    fn advise(block: *mut u8, size: usize) -> *mut u8 {
        #[cfg(target_os = "linux")]
        if size >= 4 << 20 && !block.is_null() {
            // SAFETY: the advice changes no memory, and a refusal leaves ordinary pages. It
            // starts at a page boundary so that a block's own mapping stays whole and can grow in place.
            unsafe {
                let slack = block.addr() % page_size();
                libc::madvise(block.wrapping_sub(slack).cast(), size + slack, libc::MADV_HUGEPAGE);
            }
        }
        #[cfg(not(target_os = "linux"))]
        let _ = size;
        block
    }
}

// SAFETY: every method passes its arguments to `System` and returns its result unchanged.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the same contract.
        Self::advise(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the same contract.
        Self::advise(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller upholds the same contract.
        Self::advise(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}
