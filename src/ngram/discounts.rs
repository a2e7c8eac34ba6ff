//! The discounts of modified Kneser-Ney (Chen and Goodman 1998, equation 26).

/// What is taken from an adjusted count of 0, 1, 2, and 3 or more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discounts(pub [f32; 4]);

impl Discounts {
    /// For an order whose counts give no estimate.
    pub const FALLBACK: Self = Self([0.0, 0.5, 1.0, 1.5]);

    /// Estimates from how many n-grams have each adjusted count from 0 to 4.
    pub fn estimate(frequencies: [u64; 5]) -> Option<Self> {
        let n = frequencies.map(|frequency| frequency as f64);
        let y = n[1] / (n[1] + 2.0 * n[2]);
        let discount = |k: usize| {
            let discount = k as f64 - (k + 1) as f64 * y * n[k + 1] / n[k];
            // A discount of nothing could leave a context no probability to back off with.
            (n[k] > 0.0 && discount > 1e-9).then_some(discount as f32)
        };
        Some(Self([0.0, discount(1)?, discount(2)?, discount(3)?]))
    }

    /// The discount of an adjusted count.
    #[inline]
    pub fn of(&self, count: u64) -> f32 {
        self.0[count.min(3) as usize]
    }
}
