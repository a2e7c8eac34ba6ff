//! The `words` tokenizer: lower-case words, classes for numbers and links, and sentence ends.

use std::borrow::Cow;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup as Group};

use super::{SPECIAL, Token, compose};

pub const DATE: &str = "<date>";
pub const NUM: &str = "<num>";
pub const COMBO: &str = "<combo>";
pub const URL: &str = "<url>";

const URL_STARTS: [&str; 4] = ["http://", "https://", "ftp://", "www."];

/// Words after which a full stop does not end the sentence. None is also an everyday word.
#[rustfmt::skip]
const ABBREVIATIONS: [&str; 52] = [
    "approx", "apr", "aug", "ave", "blvd", "bros", "capt", "cf", "co", "col", "corp", "dec",
    "dept", "dr", "esq", "etc", "feb", "ft", "gen", "gov", "inc", "jan", "jr", "jul", "jun", "lt",
    "ltd", "messrs", "mlle", "mme", "mr", "mrs", "ms", "mt", "nov", "oct", "ph", "pp", "pres",
    "prof", "rep", "rev", "sen", "sep", "sept", "sgt", "sr", "sra", "st", "viz", "vol", "vs",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Letter,
    Mark,
    Digit,
    /// Han or kana: a token by itself.
    Ideograph,
    Other,
}

#[inline]
fn class(c: char) -> Class {
    match c {
        'a'..='z' => Class::Letter,
        '0'..='9' => Class::Digit,
        '\0'..='\x7f' => Class::Other,
        _ => class_beyond_ascii(c),
    }
}

fn class_beyond_ascii(c: char) -> Class {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    if Group::Mark.contains(category) {
        Class::Mark
    } else if !Group::Letter.union(Group::Number).contains(category) {
        Class::Other
    } else if is_ideograph(c) {
        Class::Ideograph
    } else if Group::Number.contains(category) {
        Class::Digit
    } else {
        Class::Letter
    }
}

/// Whether a letter is Han or kana.
pub fn is_ideograph(letter: char) -> bool {
    matches!(letter as u32, 0x3005..=0x3007 | 0x3040..=0x30FF | 0x31F0..=0x31FF | 0x3400..=0x9FFF
        | 0xF900..=0xFAFF | 0xFF66..=0xFF9F | 0x20000..=0x3FFFF)
}

/// Composes and lower-cases, straightens apostrophes, and drops invisible hyphenation hints.
#[inline]
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return Cow::Borrowed(text);
    }
    if text.is_ascii() {
        return Cow::Owned(text.to_ascii_lowercase());
    }
    // Capitals, numerals, circled letters, quotes and invisible marks are all that can change.
    let may_change = |c| {
        use GeneralCategory::{
            Format, LetterNumber, OtherSymbol, TitlecaseLetter, Unassigned, UppercaseLetter,
        };
        let category = CodePointMapData::<GeneralCategory>::new().get(c);
        matches!(
            category,
            UppercaseLetter | TitlecaseLetter | LetterNumber | OtherSymbol | Unassigned | Format
        ) || matches!(c, '\u{B4}' | '\u{2018}' | '\u{2019}')
    };
    if !text.chars().any(may_change) {
        return compose(text);
    }
    let plain = |c| match c {
        '\u{AD}' | '\u{2060}' | '\u{FEFF}' => None,
        '\u{B4}' | '\u{2018}' | '\u{2019}' => Some('\''),
        // Unicode's default would leave a stray combining dot in Turkish words.
        '\u{130}' => Some('i'),
        _ => Some(c),
    };
    let lower = compose(text).chars().filter_map(plain).collect::<String>().to_lowercase();
    Cow::Owned(if let Cow::Owned(composed) = compose(&lower) { composed } else { lower })
}

/// Emits the tokens of a piece of text.
#[inline]
pub fn split(piece: &str, emit: &mut impl FnMut(Token<'_>)) {
    if piece.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return emit(Token::Word(piece));
    }
    let text = fold(piece);
    let mut rest = &*text;
    // The word that ends exactly where `rest` begins.
    let mut touching = "";
    while let Some(c) = rest.chars().next() {
        let (len, token) = match class(c) {
            Class::Letter | Class::Digit => link(rest).unwrap_or_else(|| word(rest)),
            Class::Ideograph => (c.len_utf8(), Some(Token::Word(&rest[..c.len_utf8()]))),
            _ if c == '<' => match SPECIAL.iter().find(|special| rest.starts_with(**special)) {
                Some(special) => (special.len(), Some(Token::literal(special))),
                None => (1, None),
            },
            _ => (
                c.len_utf8(),
                ends_sentence(touching, c, &rest[c.len_utf8()..]).then_some(Token::End),
            ),
        };
        touching = if let Some(Token::Word(word)) = token { word } else { "" };
        token.into_iter().for_each(&mut *emit);
        rest = &rest[len..];
    }
}

/// The web address that starts `text`, without the punctuation after it.
fn link(text: &str) -> Option<(usize, Option<Token<'_>>)> {
    let start = URL_STARTS.iter().find(|start| text.starts_with(**start))?.len();
    let mut end = start;
    for (at, c) in text[start..].char_indices() {
        match class(c) {
            Class::Letter | Class::Mark | Class::Digit => end = start + at + c.len_utf8(),
            _ if at > 0 && c.is_ascii_graphic() && !matches!(c, '<' | '>' | '"') => {}
            _ => break,
        }
    }
    (end > start).then_some((end, Some(Token::Word(URL))))
}

/// The word or number that starts `text`.
fn word(text: &str) -> (usize, Option<Token<'_>>) {
    let (mut letters, mut digits, mut previous) = (false, false, Class::Other);
    let mut end = text.len();
    for (at, c) in text.char_indices() {
        let next = || text[at + c.len_utf8()..].chars().next().map(class);
        let current = class(c);
        let inside = match (current, c) {
            (Class::Letter | Class::Mark | Class::Digit, _) => true,
            (_, '\'' | '\u{200C}' | '\u{200D}') => {
                matches!(next(), Some(Class::Letter | Class::Mark | Class::Digit))
            }
            (_, '.' | ',' | ':' | '/' | '-') => {
                previous == Class::Digit && next() == Some(Class::Digit)
            }
            _ => false,
        };
        if !inside {
            end = at;
            break;
        }
        letters |= current == Class::Letter;
        digits |= current == Class::Digit;
        previous = current;
    }
    let word = match (letters, digits) {
        (_, false) => &text[..end],
        (true, true) => COMBO,
        (false, true) if is_date(&text[..end]) => DATE,
        (false, true) => NUM,
    };
    (end, Some(Token::Word(word)))
}

fn is_date(number: &str) -> bool {
    ['/', '-', '.'].into_iter().any(|separator| {
        let mut widths = number.split(separator).map(|field| {
            if field.chars().all(|c| class(c) == Class::Digit) { field.chars().count() } else { 0 }
        });
        match std::array::from_fn(|_| widths.next()) {
            [Some(4), Some(1 | 2), Some(1 | 2), None]
            | [Some(1 | 2), Some(1 | 2), Some(4), None] => true,
            // With dots and a short year, it is more often a version number.
            [Some(1 | 2), Some(1 | 2), Some(2), None] => separator != '.',
            _ => false,
        }
    })
}

/// Whether the punctuation `mark`, between the word `before` and the text `after`, is a stop.
fn ends_sentence(before: &str, mark: char, after: &str) -> bool {
    let before_space = || {
        let closers = ['"', '\'', ')', ']', '*', '_', '\u{BB}', '\u{201C}', '\u{201D}'];
        after.trim_start_matches(closers).chars().next().is_none_or(char::is_whitespace)
    };
    match mark {
        '.' => {
            before_space() && !is_initial(before) && ABBREVIATIONS.binary_search(&before).is_err()
        }
        '!' | '?' => before_space(),
        // The stops of Chinese and Japanese, Devanagari, Arabic, Urdu, Armenian and Ethiopic.
        '。' | '！' | '？' | '।' | '॥' | '؟' | '۔' | '։' | '።' => true,
        _ => false,
    }
}

fn is_initial(word: &str) -> bool {
    let mut chars = word.chars();
    chars.next().is_some_and(|c| c != 'i' && c.is_lowercase()) && chars.next().is_none()
}
