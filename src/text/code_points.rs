//! UTF-8 to code points, without a branch for each character.

use crate::hardware::{BLOCK, mask, ones, padded, u8x16, with_wide_vectors};

/// Writes the code points of `text` to `room` from `start` on, and returns their number.
///
/// Bytes that are not valid give some number below 2^21, or none. `room` grows as needed.
pub fn code_points(text: &[u8], room: &mut Vec<u32>, start: usize) -> usize {
    if room.len() < start + text.len() + 2 * BLOCK {
        room.resize(start + text.len() + 2 * BLOCK, 0);
    }
    with_wide_vectors(
        #[inline(always)]
        || {
            let mut end = start;
            for from in (0..text.len()).step_by(BLOCK) {
                let (block, len) =
                    (padded::<{ BLOCK + 16 }>(&text[from..], 0), BLOCK.min(text.len() - from));
                let codes = room[end..].first_chunk_mut().expect("there is room");
                end += decode_block(&block, len, codes);
            }
            end - start
        },
    )
}

/// Decodes the characters that begin in the first `len` bytes.
#[inline(always)]
fn decode_block(block: &[u8; BLOCK + 16], len: usize, codes: &mut [u32; 2 * BLOCK]) -> usize {
    let widen = |codes: &mut [u32], bytes: &[u8]| {
        codes.iter_mut().zip(bytes).for_each(|(code, &byte)| *code = byte.into());
    };
    let (present, high) = (u64::MAX >> (BLOCK - len), mask(block, 0, |bytes| bytes));
    if high & present == 0 {
        widen(codes, &block[..BLOCK]);
        return len;
    }
    let later = mask(block, 0, |bytes| (bytes & u8x16::splat(0xC0)).simd_eq(u8x16::splat(0x80)));
    let firsts = !later & present;
    // Gathering four bytes for each character first leaves a loop that works on whole vectors.
    let count = firsts.count_ones() as usize;
    for (at, code) in ones(firsts).zip(&mut *codes) {
        *code = u32::from_be_bytes(*block[at..].first_chunk().expect("the block is padded"));
    }
    for codes in codes.as_chunks_mut::<8>().0.iter_mut().take(count.div_ceil(8)) {
        *codes = codes.map(decode);
    }
    count
}

/// The code point that four big-endian bytes begin with.
#[inline(always)]
fn decode(bytes: u32) -> u32 {
    let extra = [0xC000_0000, 0xE000_0000, 0xF000_0000].map(|least| u32::from(bytes >= least));
    let extra = extra[0] + extra[1] + extra[2];
    let first = bytes >> 24 & 0x7F >> (extra + extra.min(1));
    let rest = bytes >> 4 & 0x3_F000 | bytes >> 2 & 0xFC0 | bytes & 0x3F;
    (first << 18 | rest) >> (18 - 6 * extra)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_decoded_at_every_offset() {
        let all: String = ('\0'..=char::MAX).step_by(7).flat_map(|c| [c, 'a']).collect();
        for text in (0..70).map(|len| "x".repeat(len) + "é語😀").chain([all, String::new()]) {
            let mut room = vec![9];
            let len = code_points(text.as_bytes(), &mut room, 1);
            assert!(room[1..=len].iter().copied().eq(text.chars().map(u32::from)));
        }
    }
}
