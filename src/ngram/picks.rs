//! A list that hot loops fill without a branch.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

/// Up to `N` items, on the stack. Making one costs nothing, however large `N` is.
pub struct Picks<T, const N: usize> {
    items: [MaybeUninit<T>; N],
    len: usize,
}

impl<T: Copy, const N: usize> Picks<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { items: [const { MaybeUninit::uninit() }; N], len: 0 }
    }

    /// Adds `item` if it is `wanted`. There must be room for it either way.
    #[inline(always)]
    pub fn push_if(&mut self, item: T, wanted: bool) {
        let len = self.len;
        self.items[len].write(item);
        self.len = len + usize::from(wanted);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl<T, const N: usize> Deref for Picks<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `len` passes an item only once it has been written.
        unsafe { std::slice::from_raw_parts(self.items.as_ptr().cast(), self.len) }
    }
}

impl<T, const N: usize> DerefMut for Picks<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.items.as_mut_ptr().cast(), self.len) }
    }
}
