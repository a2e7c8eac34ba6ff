//! The tokenizers that a word model can be trained with.

use std::borrow::Cow;

use super::{BOS, EOS, Gap, compose, pieces, trim_start, words};
use crate::Result;
use crate::error::choose;

/// The `chars` token for the space between two words. ARPA files cannot hold a real one.
const SPACE: &str = "\u{2581}";

/// How text is cut into tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Splitter {
    /// Lower-case words and classes such as `<num>`; punctuation ends sentences.
    #[default]
    Words,
    /// Whatever ASCII white space separates, unchanged.
    Whitespace,
    /// Single characters.
    Chars,
}

impl Splitter {
    /// Every splitter by name. Model files store a position in this list.
    pub const ALL: [(&str, Self); 3] =
        [("words", Self::Words), ("whitespace", Self::Whitespace), ("chars", Self::Chars)];

    /// The splitter that users call `name`.
    pub fn named(name: &str) -> Result<Self> {
        choose("tokenizer", name, &Self::ALL)
    }

    /// What users call this splitter.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

/// One step of a tokenized text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A word, a class or `<unk>`.
    Word(&'a str),
    /// A literal `<s>` or `</s>`, which is no part of the sentence.
    Marker(&'a str),
    /// The end of the current sentence, if one has begun.
    End,
}

impl<'a> Token<'a> {
    #[inline]
    pub(super) fn literal(text: &'a str) -> Self {
        if text.starts_with('<') && (text == BOS || text == EOS) {
            Self::Marker(text)
        } else {
            Self::Word(text)
        }
    }
}

/// Everything that decides the tokens of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokenizer {
    /// How pieces become tokens.
    pub splitter: Splitter,
    /// Whether only a blank line, rather than every line end, ends a sentence.
    pub paragraphs: bool,
}

impl Tokenizer {
    /// The token that a gap stands for.
    #[inline]
    pub fn separator(self, gap: Gap) -> Option<Token<'static>> {
        match gap {
            Gap::None => None,
            Gap::Paragraph => Some(Token::End),
            Gap::Line if !self.paragraphs => Some(Token::End),
            _ => (self.splitter == Splitter::Chars).then_some(Token::Word(SPACE)),
        }
    }

    /// Emits the tokens of one piece, which holds no ASCII white space.
    #[inline(always)]
    pub fn split(self, piece: &str, emit: &mut impl FnMut(Token<'_>)) {
        match self.splitter {
            _ if piece.is_empty() => {}
            Splitter::Words => words::split(piece, emit),
            Splitter::Whitespace => emit(Token::literal(piece)),
            Splitter::Chars => {
                compose(piece).chars().for_each(|c| emit(Token::Word(c.encode_utf8(&mut [0; 4]))));
            }
        }
    }

    /// Emits the tokens of a text that may stop in mid-sentence.
    #[inline]
    pub fn scan(self, text: &str, mut emit: impl FnMut(Token<'_>)) {
        let text = trim_start(text);
        for (gap, piece) in pieces(text) {
            if let Some(token) = self.separator(gap) {
                emit(token);
            }
            self.split(&text[piece], &mut emit);
        }
    }

    /// Appends a token to a text.
    pub fn join(self, text: &mut String, token: &str) {
        if self.splitter == Splitter::Chars {
            return text.push_str(if token == SPACE { " " } else { token });
        }
        let is_han = |c: char| self.splitter == Splitter::Words && words::is_ideograph(c);
        let touches = text.ends_with(is_han) && token.starts_with(is_han);
        if text.ends_with(|c: char| !c.is_whitespace()) && !touches {
            text.push(' ');
        }
        text.push_str(token);
    }

    /// A word, or the start of one, spelled as this tokenizer would spell it.
    pub fn spell(self, word: &str) -> Cow<'_, str> {
        match self.splitter {
            Splitter::Words => words::fold(word),
            Splitter::Whitespace => Cow::Borrowed(word),
            Splitter::Chars => compose(word),
        }
    }
}
