//! UTF-8 to code points, without a branch for each character.

use crate::hardware::{BLOCK, mask, ones, padded, u8x16, with_wide_vectors};

/// How far the work on one block reads and writes.
const REACH: usize = 2 * BLOCK;

/// Writes the code points of the first `len` of `bytes` to `room` from `start` on, and returns
/// their number.
///
/// Bytes that are not valid give some number below 2^21, or none. `room` grows as needed. Any
/// further bytes spare copying the last block.
pub fn code_points(bytes: &[u8], len: usize, room: &mut Vec<u32>, start: usize) -> usize {
    if room.len() < start + len + REACH {
        room.resize(start + len + REACH, 0);
    }
    with_wide_vectors(
        #[inline(always)]
        || {
            let mut end = start;
            for from in (0..len).step_by(BLOCK) {
                let rest = &bytes[from..];
                let spare;
                let block = if let Some(block) = rest.first_chunk() {
                    block
                } else {
                    spare = padded(rest, 0);
                    &spare
                };
                let codes = room[end..].first_chunk_mut().expect("there is room");
                end += decode_block(block, BLOCK.min(len - from), codes);
            }
            end - start
        },
    )
}

/// Decodes the characters that begin in the first `len` bytes, which are at most a block.
#[inline(always)]
fn decode_block(bytes: &[u8; REACH], len: usize, codes: &mut [u32; REACH]) -> usize {
    let wanted = u64::MAX >> (BLOCK - len);
    let high = mask(bytes, 0, |bytes| bytes) & wanted;
    widen(codes, bytes);
    if high == 0 {
        return len;
    }
    let later = mask(bytes, 0, |bytes| (bytes & u8x16::splat(0xC0)).simd_eq(u8x16::splat(0x80)));
    let mut firsts = !later & wanted;
    let count = firsts.count_ones() as usize;
    // Amid ASCII, each longer character only moves what follows it.
    if high.count_ones() <= 8 && later & 1 == 0 {
        for at in ones(high & firsts) {
            let place = (firsts & !(u64::MAX << at)).count_ones() as usize;
            let next = at + 1 + (later >> 1 >> at).trailing_ones() as usize;
            codes[place] = decode(four(bytes, at));
            widen(&mut codes[place + 1..], &bytes[next.min(BLOCK)..]);
        }
        return count;
    }
    let groups = &mut codes.as_chunks_mut::<8>().0[..count.div_ceil(8)];
    for group in &mut *groups {
        for code in group {
            *code = four(bytes, firsts.trailing_zeros() as usize);
            firsts &= firsts.wrapping_sub(1);
        }
    }
    for code in groups.as_flattened_mut() {
        *code = decode(*code);
    }
    count
}

#[inline(always)]
fn widen(codes: &mut [u32], bytes: &[u8]) {
    let bytes: [u8; BLOCK] = *bytes.first_chunk().expect("within reach");
    let codes: &mut [u32; BLOCK] = codes.first_chunk_mut().expect("within reach");
    for at in 0..BLOCK {
        codes[at] = bytes[at].into();
    }
}

#[inline(always)]
fn four(bytes: &[u8; REACH], at: usize) -> u32 {
    u32::from_le_bytes(*bytes[at..].first_chunk().expect("within reach"))
}

/// The code point that four little-endian bytes begin with.
#[inline(always)]
fn decode(bytes: u32) -> u32 {
    let first = (bytes & 0xFF) as i32;
    let extra = u32::from(first >= 0xC0) + u32::from(first >= 0xE0) + u32::from(first >= 0xF0);
    let rest = bytes << 4 & 0x3_F000 | bytes >> 10 & 0xFC0 | bytes >> 24 & 0x3F;
    ((bytes & 0x7F >> (extra + u32::from(first >= 0xC0))) << 18 | rest) >> (18 - 6 * extra)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_decoded_at_every_offset() {
        let all: String = ('\0'..=char::MAX).step_by(7).flat_map(|c| [c, 'a']).collect();
        let spaced = |len| ["é", "語", "😀", "é語"].map(|it| ("x".repeat(len) + it).repeat(70));
        for text in (0..70).flat_map(spaced).chain([all, String::new()]) {
            for bytes in [text.clone(), text.clone() + &"é".repeat(70)] {
                let mut room = vec![9];
                let len = code_points(bytes.as_bytes(), text.len(), &mut room, 1);
                assert!(room[1..=len].iter().copied().eq(text.chars().map(u32::from)));
            }
        }
    }
}
