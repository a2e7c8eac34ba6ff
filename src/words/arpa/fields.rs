//! Finds the fields and the lines of a text, without a branch for each field.

use crate::hardware::{BLOCK, mask, ones, u8x16, with_wide_vectors};
use crate::text::spaces;

/// Edges written at a time, whether or not a block has so many.
const ROUND: usize = 8;

/// What white space separates in a text.
pub struct Fields {
    /// Where each field starts and ends.
    pub edges: Vec<usize>,
    /// For each line that has fields, its first and the line feeds before it. Then their end.
    pub firsts: Vec<(usize, u64)>,
}

impl Fields {
    pub fn of(text: &str) -> Self {
        with_wide_vectors(
            #[inline(always)]
            || Self::find(text.as_bytes()),
        )
    }

    #[inline(always)]
    fn find(bytes: &[u8]) -> Self {
        let mut edges = Vec::with_capacity(bytes.len() / 2);
        let mut firsts = Vec::with_capacity(bytes.len() / 24);
        let (mut after_space, mut after_feed, mut lines) = (1, true, 0);
        for offset in (0..=bytes.len()).step_by(BLOCK) {
            let gaps = spaces(&bytes[offset..]);
            let feeds = mask(&bytes[offset..], 0, |it| it.simd_eq(u8x16::splat(b'\n')));
            let mut changes = gaps ^ (gaps << 1 | after_space);
            // The carry of an addition runs from a line feed to the end of its gap.
            let (sum, carry) = gaps.carrying_add(feeds, after_feed);
            for at in ones(sum & !gaps) {
                let before = |bits: u64| (bits & !(u64::MAX << at)).count_ones();
                let edges_before = edges.len() + before(changes) as usize;
                firsts.push((edges_before / 2, lines + u64::from(before(feeds))));
            }
            let len = edges.len() + changes.count_ones() as usize;
            while changes != 0 {
                let mut round = [0; ROUND];
                for edge in &mut round {
                    *edge = offset + changes.trailing_zeros() as usize;
                    changes &= changes.wrapping_sub(1);
                }
                edges.extend_from_slice(&round);
            }
            edges.truncate(len);
            (after_space, after_feed) = (gaps >> (BLOCK - 1), carry);
            lines += u64::from(feeds.count_ones());
        }
        firsts.push((edges.len() / 2, lines));
        Self { edges, firsts }
    }
}
