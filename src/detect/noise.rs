//! Blanks out what is in no language: markup, links, addresses, tags and identifiers.
//!
//! Nothing moves, so positions in the text keep their meaning.

use std::ops::Range;

use super::alphabet::{Alphabet, HAN, LATIN, NO_SCRIPT};
use super::scan::{Scanner, Word};
use crate::hardware::with_wide_vectors;

const BLANK: u32 = ' ' as u32;
/// A soft hyphen, which fills a place inside a word without adding to it.
const FILLER: u32 = 0xAD;
/// The longest tag. A `<` that is not closed by then is just a character.
const LONGEST_TAG: usize = 2000;
/// What opens and closes the elements whose content is not text.
const HIDDEN: [(&str, &str); 3] = [("<script", "</script"), ("<style", "</style"), ("<!--", "--")];
/// The endings of the entities that put a mark on a letter, as in `&eacute;`.
const MARKS: [(&str, u32); 8] = [
    ("grave;", 0x300),
    ("acute;", 0x301),
    ("circ;", 0x302),
    ("tilde;", 0x303),
    ("uml;", 0x308),
    ("ring;", 0x30A),
    ("caron;", 0x30C),
    ("cedil;", 0x327),
];

/// The character if it is ASCII, in lower case; otherwise a byte that is not ASCII.
#[inline]
fn ascii(code: u32) -> u8 {
    (code.min(0xFF) as u8).to_ascii_lowercase()
}

/// Whether `text` has any of `wanted`. Looking at many characters before asking is quicker.
#[inline(always)]
pub fn contains<const N: usize>(text: &[u32], wanted: [char; N]) -> bool {
    let is_wanted =
        |code: u32| wanted.iter().fold(false, |found, &c| found | (code == u32::from(c)));
    text.chunks(512).any(|part| part.iter().fold(false, |found, &code| found | is_wanted(code)))
}

fn starts_with(text: &[u32], start: &str) -> bool {
    text.len() >= start.len()
        && text.iter().zip(start.bytes()).all(|(&code, byte)| ascii(code) == byte)
}

/// The words of `text`, kept in `scanner`, once its noise is blanked out.
#[inline(always)]
pub fn words<'a>(text: &mut [u32], alphabet: &Alphabet, scanner: &'a mut Scanner) -> &'a [Word] {
    if let Some(suspect) = scanner.scan(text, alphabet) {
        rescan(text, suspect, alphabet, scanner);
    }
    &scanner.words
}

#[inline(never)]
fn rescan(text: &mut [u32], suspect: Range<usize>, alphabet: &Alphabet, scanner: &mut Scanner) {
    let start = text[..suspect.start].iter().rposition(|&code| code <= BLANK).unwrap_or(0);
    let after = text[suspect.end..].iter().position(|&code| code <= BLANK);
    // A script or a comment that is never closed may run to the end.
    let end =
        after.filter(|_| !contains(text, ['<'])).map_or(text.len(), |after| suspect.end + after);
    if remove(&mut text[start..end], alphabet) {
        with_wide_vectors(
            #[inline(always)]
            || scanner.scan(text, alphabet),
        );
    }
}

/// Whether a text's only letters are strewn among brackets and symbols to draw a face.
#[inline(always)]
pub fn is_emoticon(text: &[u32], words: &[Word]) -> bool {
    let is_symbol = |code: &&u32| {
        char::from_u32(**code).is_some_and(|c| !c.is_alphanumeric() && !c.is_whitespace())
    };
    let is_bracket = |code: u32| matches!(code, 0x28 | 0x29 | 0xFF08 | 0xFF09);
    words.len() <= 8
        && words.iter().all(|word| word.span().len() == 1)
        && words
            .windows(2)
            .filter(|pair| pair[0].end == pair[1].start && pair[0].script() == pair[1].script())
            .count()
            < 2
        && (text.iter().any(|&code| is_bracket(code))
            || words.iter().any(|word| word.script() != HAN))
        && text.iter().filter(is_symbol).count() + 1 >= words.len().max(4)
}

/// Blanks out all the noise in `text`, and returns whether there may have been any.
pub fn remove(text: &mut [u32], alphabet: &Alphabet) -> bool {
    let mut changed = contains(text, ['<', '&']);
    if changed {
        remove_markup(text, alphabet);
    }
    let mut rest = text;
    while let Some(start) = rest.iter().position(|&code| code > BLANK) {
        rest = &mut rest[start..];
        let tagged = matches!(ascii(rest[0]), b'#' | b'@')
            && rest.get(1).is_some_and(|&it| alphabet.is_letter(it));
        // Links and ids are in Latin letters, and may touch the words of other scripts.
        let inside = |&code: &u32| match alphabet.script(code) {
            _ if code < 0x80 => code > BLANK,
            NO_SCRIPT | HAN => false,
            script => script == LATIN || tagged || alphabet.is_mark(code),
        };
        let len = rest.iter().take_while(|code| inside(code)).count().max(1);
        let token = rest.split_off_mut(..len).expect("the token is in the text");
        if tagged || is_identifier(token) {
            token.fill(BLANK);
            changed = true;
        }
    }
    changed
}

/// Whether a run of characters without spaces is a link, an address, a path or an id.
fn is_identifier(token: &[u32]) -> bool {
    let (mut slashes, mut mixes) = (0, 0);
    for (at, pair) in token.windows(2).enumerate() {
        let lower_after = || {
            token[at + 1..].iter().take(2).filter(|&&code| (0x61..=0x7A).contains(&code)).count()
        };
        match (ascii(pair[0]), ascii(pair[1])) {
            (b'a'..=b'z' | b'0'..=b'9', b'_')
                if token.get(at + 2).is_some_and(|&it| ascii(it).is_ascii_alphanumeric()) =>
            {
                return true;
            }
            (_, b'=' | b'\\' | b'{') | (b'@' | b'#', b'a'..=b'z') | (b':', b'/') => return true,
            (b'.', _)
                if at > 0 && lower_after() == 2 && ascii(token[at - 1]).is_ascii_alphanumeric() =>
            {
                return true;
            }
            (b'/', _) => slashes += 1,
            (b'a'..=b'z', b'0'..=b'9') | (b'0'..=b'9', b'a'..=b'z') => mixes += 1,
            _ => {}
        }
    }
    slashes > 1 || mixes > 0
}

/// Blanks out tags, comments, scripts and styles, and resolves entities.
pub fn remove_markup(text: &mut [u32], alphabet: &Alphabet) {
    let (mut rest, mut seen) = (text, Seen::default());
    while let Some(start) = rest.iter().position(|&code| matches!(code, 0x26 | 0x3C)) {
        rest = &mut rest[start..];
        let len = if ascii(rest[0]) == b'&' {
            resolve_entity(rest, alphabet)
        } else if starts_with(rest, "<<") && !starts_with(rest, "<</") {
            // This is a quotation mark.
            Some(2)
        } else {
            tag_len(rest, &mut seen).inspect(|&len| rest[..len].fill(BLANK))
        };
        rest = &mut rest[len.unwrap_or(1)..];
    }
}

/// What the markup so far has shown.
#[derive(Default)]
struct Seen {
    /// Whether there was a tag, so that the text is a page.
    tag: bool,
    /// The hidden elements that nothing closes from here on.
    unclosed: [bool; HIDDEN.len()],
}

/// The length of the markup that starts `text`.
fn tag_len(text: &[u32], seen: &mut Seen) -> Option<usize> {
    let closed = |from: usize| {
        let mut inside =
            text[from..].iter().take(LONGEST_TAG).skip(1).take_while(|&&code| ascii(code) != b'<');
        inside.position(|&code| ascii(code) == b'>').map(|at| from + at + 2)
    };
    if let Some(kind) = HIDDEN.iter().position(|element| starts_with(text, element.0)) {
        let (opener, closer) = HIDDEN[kind];
        let ends = |at: usize| {
            let after = text.get(at + closer.len()).map(|&code| ascii(code));
            starts_with(&text[at..], closer) && matches!(after, Some(b'>' | b' '))
        };
        let mut places = opener.len()..if seen.unclosed[kind] { 0 } else { text.len() };
        if let Some(end) = places.find(|&at| ends(at)) {
            return closed(end).or(Some(end + closer.len()));
        }
        seen.unclosed[kind] = true;
        // Code was cut short with its page. Anything else only mentions the tag.
        let len = closed(0).unwrap_or(opener.len());
        let is_code = contains(&text[len..text.len().min(len + 40)], ['{', '=', '/']);
        let is_empty = starts_with(&text[len - 2..], "/>");
        return Some(if (seen.tag || is_code) && !is_empty { text.len() } else { len });
    }
    // A bare run of words in angle brackets is a quotation.
    let len = closed(0).filter(|_| matches!(ascii(text[1]), b'a'..=b'z' | b'/' | b'!' | b'?'))?;
    let count =
        |wanted: &[u8]| text[..len].iter().filter(|&&code| wanted.contains(&ascii(code))).count();
    let is_tag = count(b" ") < 3 || count(b"=/") > 0 || ascii(text[1]) == b'!';
    seen.tag |= is_tag;
    is_tag.then_some(len)
}

/// Replaces the entity that starts `text` by its letter or by blanks, and returns its length.
fn resolve_entity(text: &mut [u32], alphabet: &Alphabet) -> Option<usize> {
    let name = text[1..].iter().take(10).map(|&code| ascii(code));
    let name: String =
        name.take_while(|&it| it.is_ascii_alphanumeric() || it == b'#').map(char::from).collect();
    let entity = text
        .get_mut(..name.len() + 2)
        .filter(|it| name.len() > 1 && ascii(it[name.len() + 1]) == b';')?;
    let number = name.strip_prefix('#').and_then(|number| match number.strip_prefix('x') {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None => number.parse().ok(),
    });
    let mark = MARKS.iter().find(|mark| starts_with(&entity[2..], mark.0));
    let letters = match (number.filter(|&code| alphabet.is_letter(code)), mark, &*name) {
        (Some(code), ..) => Some([code, FILLER]),
        (_, Some(mark), _) => Some([entity[1], mark.1]),
        (.., "szlig") => Some(['ß'.into(), FILLER]),
        (.., "aelig") => Some(['æ'.into(), FILLER]),
        (.., "oslash") => Some(['ø'.into(), FILLER]),
        (.., "shy") => Some([FILLER; 2]),
        _ => None,
    };
    entity.fill(if letters.is_some() { FILLER } else { BLANK });
    entity[..2].copy_from_slice(&letters.unwrap_or([BLANK; 2]));
    Some(entity.len())
}
