//! Packs the ids that follow a position into integers that sort as the ids do.
//!
//! A slot holds an id plus one, or 0 past the end of the sentence. No slot straddles two limbs.
//! A key stands for one occurrence, unless it is weighted: its last limb then says how many.

/// The ids after one position, first in the highest bits.
pub type Key<const LIMBS: usize> = [u64; LIMBS];

/// Where the slots of a key lie.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    bits: usize,
    per_limb: usize,
    /// The number of ids in a key.
    pub slots: usize,
    pub weighted: bool,
}

/// Evaluates `$body` with the constant `$limbs` set to a number of limbs that suits `$layout`.
macro_rules! with_limbs {
    ($layout:expr, $limbs:ident => $body:expr) => {
        with_limbs!($layout, $limbs => $body, 0..=1 => 1, 2 => 2, 3 => 3, 4 => 4, 5..=8 => 8, _ => 17)
    };
    ($layout:expr, $limbs:ident => $body:expr, $($needed:pat => $size:literal),*) => {
        match $layout.limbs() {
            $($needed => {
                const $limbs: usize = $size;
                $body
            })*
        }
    };
}
pub(super) use with_limbs;

impl Layout {
    /// Room for `slots` ids out of `ids` possible ones.
    pub fn new(slots: usize, ids: usize, weighted: bool) -> Self {
        let bits = ids.ilog2() as usize + 1;
        Self { bits, per_limb: 64 / bits, slots, weighted }
    }

    /// The number of limbs that a key needs.
    pub fn limbs(self) -> usize {
        self.slots.div_ceil(self.per_limb) + usize::from(self.weighted)
    }

    /// The number of occurrences that a key stands for.
    #[inline]
    pub fn weight<const LIMBS: usize>(self, key: &Key<LIMBS>) -> u64 {
        if self.weighted { key[LIMBS - 1] } else { 1 }
    }

    /// The bits of the first `slots` slots.
    pub fn prefix<const LIMBS: usize>(self, slots: usize) -> Key<LIMBS> {
        std::array::from_fn(|limb| {
            let used = slots.saturating_sub(limb * self.per_limb).min(self.per_limb) * self.bits;
            !u64::MAX.unbounded_shr(used as u32)
        })
    }

    /// A function that reads one slot of a key.
    pub fn reader<const LIMBS: usize>(self, slot: usize) -> impl Fn(&Key<LIMBS>) -> u64 {
        let (limb, shift) = (slot / self.per_limb, 64 - self.bits * (slot % self.per_limb + 1));
        move |key| key[limb % LIMBS] >> shift & ((1 << self.bits) - 1)
    }

    /// A function that puts an id before those of a key, whose last one drops out.
    pub fn prepender<const LIMBS: usize>(self) -> impl Fn(u32, Key<LIMBS>) -> Key<LIMBS> {
        let (all, last_slot) = (self.prefix::<LIMBS>(self.slots), self.bits * (self.per_limb - 1));
        move |id, key| {
            std::array::from_fn(|limb| {
                let entering = if limb == 0 {
                    (u64::from(id) + 1) << (64 - self.bits)
                } else {
                    key[limb - 1] << last_slot
                };
                (entering | key[limb] >> self.bits) & all[limb]
            })
        }
    }
}
