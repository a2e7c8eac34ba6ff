//! What the hot loops ask of the processor: byte masks, prefetching and huge pages.
//!
//! The vectors are 16 bytes wide, which every x86-64 and aarch64 processor has. Loops that gain
//! from AVX2 are compiled a second time, and chosen at run time.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::select_unpredictable;

pub use wide::u8x16;

/// Bytes that one call of [`mask`] covers.
pub const BLOCK: usize = 64;

/// The first `N` of `bytes`, with `filler` for any that are missing.
#[inline(always)]
pub fn padded<const N: usize>(bytes: &[u8], filler: u8) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [filler; N];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    })
}

/// One bit for each of the first [`BLOCK`] bytes, set where `test` sets the byte's high bit.
///
/// Missing bytes are taken to be `filler`.
#[inline(always)]
pub fn mask(bytes: &[u8], filler: u8, test: impl Fn(u8x16) -> u8x16) -> u64 {
    let lanes: [u8x16; 4] = bytemuck::cast(padded::<BLOCK>(bytes, filler));
    (0..4).fold(0, |bits, lane| bits | u64::from(test(lanes[lane]).to_bitmask()) << (16 * lane))
}

/// All ones in each byte that lies in `low..=high`.
#[inline]
pub fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    let offset = bytes - u8x16::splat(low);
    offset.min(u8x16::splat(high - low)).simd_eq(offset)
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl ExactSizeIterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let position = bits.trailing_zeros() as usize % BLOCK;
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// Runs `work`, compiled for AVX2 and BMI as well as for any processor, in whichever way suits
/// this one. Only code that is inlined into `work` gains.
#[inline]
pub fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn wide<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        static SUPPORTED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt")
                && std::env::var_os("NGRAMFAST_NO_AVX2").is_none()
        });
        if *SUPPORTED {
            // SAFETY: the processor has every feature that `wide` enables.
            return unsafe { wide(work) };
        }
    }
    work()
}

/// Both halves of a product, combined: a cheap hash step that mixes every bit.
#[inline]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// `value`, with its origin hidden, so that the compiler keeps sums and products as written.
#[inline(always)]
pub fn opaque(mut value: u64) -> u64 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction, so nothing is read or changed.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags));
    }
    value
}

/// Starts loading `items[index]` into the cache. An index out of range is harmless.
#[inline]
pub fn prefetch<T>(items: &[T], index: usize) {
    prefetch_address(items.as_ptr().wrapping_add(index));
}

/// Starts loading whatever is at `address` into the cache.
#[inline]
pub fn prefetch_address<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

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
            // starts at a page boundary so that the mapping stays whole and can grow in place.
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

/// The most bytes that [`quarters`] tells apart.
const SHORT: usize = 16;

/// Where four groups of four bytes start that cover a word of 4 to [`SHORT`] bytes.
#[inline(always)]
fn quarter_starts(len: usize) -> [usize; 4] {
    let last = len.clamp(4, SHORT) - 4;
    [0, last.min(4), last.min(8), last]
}

/// A short word's bytes, some repeated, read without a branch on its length: words follow no
/// pattern, so any such branch costs more than the rest of the work.
#[inline(always)]
fn quarters(word: &[u8]) -> [u32; 4] {
    let (len, spare) = (word.len(), &[0; SHORT][..]);
    let tiny = select_unpredictable(len == 0, spare, word);
    let long = select_unpredictable(len < 4, spare, word);
    // SAFETY: `tiny` has at least one byte, and `long` at least `len.clamp(4, SHORT)`.
    unsafe {
        let byte = |at: usize| u32::from(*tiny.get_unchecked(at.min(tiny.len() - 1))) << (8 * at);
        let few = select_unpredictable(len < 4, byte(0) | byte(1) | byte(2), 0);
        let load = |at| u32::from_le_bytes(long.as_ptr().add(at).cast::<[u8; 4]>().read());
        quarter_starts(len).map(|at| load(at) | few)
    }
}

/// Equality, quicker for words than `==`.
#[inline(always)]
pub fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    let [first, second] = [quarters(a), quarters(b)];
    let differences =
        (0..4).fold(a.len() ^ b.len(), |bits, at| bits | (first[at] ^ second[at]) as usize);
    differences == 0 && (a.len() <= SHORT || a == b)
}

/// Appends `word` to `text`, quicker for words than `extend_from_slice`.
#[inline(always)]
pub fn append_bytes(text: &mut Vec<u8>, word: &[u8]) {
    if word.len() > SHORT {
        return text.extend_from_slice(word);
    }
    text.reserve(SHORT);
    let end = text.spare_capacity_mut().as_mut_ptr();
    // SAFETY: there is room for `SHORT` bytes, and the quarters cover the word.
    unsafe {
        for (at, quarter) in quarter_starts(word.len()).into_iter().zip(quarters(word)) {
            end.add(at).cast::<[u8; 4]>().write(quarter.to_le_bytes());
        }
        text.set_len(text.len() + word.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_every_length_are_copied_and_told_apart() {
        for len in 0..40 {
            let (word, mut text) = ((1..=len).collect::<Vec<u8>>(), vec![99]);
            append_bytes(&mut text, &word);
            assert_eq!(text, [&[99], &word[..]].concat());
            assert!(same_bytes(&word, &text[1..]) && !same_bytes(&word, &text));
            for at in 1..text.len() {
                text[at] ^= 64;
                assert!(!same_bytes(&word, &text[1..]));
                text[at] ^= 64;
            }
        }
    }
}
