//! Reads long texts in windows spread evenly over their whole length.

use std::ops::Range;

use super::alphabet::Alphabet;
use super::noise;
use crate::Result;
use crate::hardware::with_wide_vectors;
use crate::io::{Cut, Input};
use crate::text::code_points;

/// Characters in a window.
pub const WINDOW: usize = 64;
/// A longer text is first cut down to this many characters, in long stretches.
const EXCERPT: usize = 1 << 18;
const STRETCHES: usize = 32;
const STRETCH: usize = EXCERPT / STRETCHES;

/// `count` ranges of `width`, each in the middle of its share of `0..len`.
fn spread(len: usize, count: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).map(move |at| {
        let start = (len - count * width) / (2 * count) * (2 * at + 1) + at * width;
        start..start + width
    })
}

/// The parts of a text of `len` characters that detection may look at, to be joined by spaces.
#[inline]
pub fn excerpt(len: usize) -> impl Iterator<Item = Range<usize>> {
    if len <= EXCERPT { spread(len, 1, len) } else { spread(len, STRETCHES, STRETCH) }
}

/// The code points of the excerpt of UTF-8 `text`, in `room`.
pub fn read_excerpt<'a>(text: &[u8], room: &'a mut Vec<u32>) -> &'a mut [u32] {
    read_excerpt_of(text, text.len(), room)
}

/// The same for a text that is the first `len` of `bytes`, which is quicker if more follow.
#[inline]
pub fn read_excerpt_of<'a>(bytes: &[u8], len: usize, room: &'a mut Vec<u32>) -> &'a mut [u32] {
    if len <= EXCERPT {
        let end = code_points(bytes, len, room, 0);
        return &mut room[..end];
    }
    let (text, mut end) = (&bytes[..len], 0);
    for (at, part) in excerpt(len).enumerate() {
        if at > 0 {
            end += code_points(b" ", 1, room, end);
        }
        // A character belongs to the part that has its first byte.
        let rest = text[part.end..].iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count();
        end += code_points(&text[part.start..], part.len() + rest, room, end);
    }
    &mut room[..end]
}

/// The code points of the excerpt of a file, which is read in constant memory.
pub fn read_file_excerpt(input: Input<'_>) -> Result<Vec<u32>> {
    // Every `stride`th stretch is kept, and the stride doubles whenever they are too many.
    let (mut kept, mut stride, mut seen) = (Vec::new(), 1, 0);
    for chunk in input.chunks(Cut::GapOrHan, STRETCH) {
        let mut rest = &*chunk?.text;
        while !rest.is_empty() {
            let stretch;
            (stretch, rest) = rest.split_at(rest.ceil_char_boundary(STRETCH));
            kept.extend((seen % stride == 0).then(|| stretch.to_owned()));
            seen += 1;
            if kept.len() > 16 * STRETCHES {
                (kept, stride) = (kept.into_iter().step_by(2).collect(), 2 * stride);
            }
        }
    }
    Ok(read_excerpt(kept.concat().as_bytes(), &mut Vec::new()).to_vec())
}

/// Removes the markup of a long text, which a window could not recognise from inside.
pub fn without_markup<'a>(text: &'a mut [u32], alphabet: &Alphabet) -> &'a mut [u32] {
    if !with_wide_vectors(|| noise::contains(text, ['<'])) {
        return text;
    }
    noise::remove_markup(text, alphabet);
    squeeze(text)
}

/// Leaves only the words of a text, with one space after each.
pub fn only_words<'a>(text: &'a mut [u32], alphabet: &Alphabet) -> &'a mut [u32] {
    noise::remove(text, alphabet);
    for code in text.iter_mut().filter(|code| !alphabet.is_letter(**code)) {
        *code = u32::from(' ');
    }
    squeeze(text)
}

/// Shrinks every run of white space to one character.
fn squeeze(text: &mut [u32]) -> &mut [u32] {
    let (mut len, mut after_space) = (0, true);
    for at in 0..text.len() {
        let is_space = text[at] <= u32::from(' ');
        text[len] = text[at];
        len += usize::from(!(is_space & after_space));
        after_space = is_space;
    }
    &mut text[..len]
}

/// Replaces `sample` by `count` windows of `text`, which is longer than they are together.
///
/// Each window moves on to the next space, so that it holds whole words and whole links.
pub fn windows(text: &[u32], count: usize, sample: &mut Vec<u32>) {
    let after_space = |at: usize| {
        let mut rest = text[at..].iter().take(4 * WINDOW);
        at + rest.position(|&code| code <= u32::from(' ') || code >= 0xE00).unwrap_or(0)
    };
    sample.clear();
    for window in spread(text.len(), count, WINDOW) {
        let start = after_space(window.start);
        sample.extend_from_slice(&text[start..after_space(text.len().min(start + WINDOW - 4))]);
        sample.push(u32::from(' '));
    }
}
