//! What the hot loops ask of the processor: byte masks, multiplications and prefetching.
//!
//! The vectors are 16 bytes wide, which every x86-64 and aarch64 processor has. Loops that gain
//! from AVX2 are compiled a second time, and chosen at run time.

mod pages;
mod short;

pub use pages::HugePages;
#[cfg(target_os = "linux")]
pub use pages::page_size;
pub use short::{append_bytes, same_bytes};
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
        static SUPPORTED: once_cell::race::OnceBool = once_cell::race::OnceBool::new();
        let is_supported = || {
            is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt")
                && std::env::var_os("NGRAMFAST_NO_AVX2").is_none()
        };
        if SUPPORTED.get_or_init(is_supported) {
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

/// The same as far as the second-level cache, which is quicker for long bursts.
#[inline]
pub fn prefetch_far<T>(items: &[T], index: usize) {
    fetch::<false, T>(items.as_ptr().wrapping_add(index));
}

/// Starts loading whatever is at `address` into the cache.
#[inline]
pub fn prefetch_address<T>(address: *const T) {
    fetch::<true, T>(address);
}

#[inline(always)]
fn fetch<const NEAR: bool, T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if NEAR {
            _mm_prefetch::<_MM_HINT_T0>(address.cast());
        } else {
            _mm_prefetch::<_MM_HINT_T1>(address.cast());
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the same holds here.
    unsafe {
        use std::arch::asm;
        if NEAR {
            asm!("prfm pldl1keep, [{}]", in(reg) address.addr(), options(nomem, nostack, preserves_flags));
        } else {
            asm!("prfm pldl2keep, [{}]", in(reg) address.addr(), options(nomem, nostack, preserves_flags));
        }
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
