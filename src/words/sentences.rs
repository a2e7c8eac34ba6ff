//! A whole text as sentences of tokens.

use super::encode::{BOUNDARY, Encoder};
use crate::Result;
use crate::io::Chunk;
use crate::ngram::WordList;
use crate::parallel::Job;
use crate::text::{Token, Tokenizer, trim_end};

/// The bytes of text from which words repeat enough to be worth keeping only once.
const REPETITIVE: usize = 1 << 12;

/// The tokens of a whole text, and each sentence as places among those.
pub fn sentences(
    tokenizer: Tokenizer,
    text: &str,
    job: &Job<'_>,
) -> Result<(WordList, Vec<Vec<u32>>)> {
    let (words, places) = if text.len() < job.grain(REPETITIVE) {
        every_token(tokenizer, text)
    } else {
        let mut encoder = Encoder::new(tokenizer);
        let places = encoder.encode(&Chunk { text: [text, "\n"].concat(), first: true }, job)?;
        (encoder.into_words(), places)
    };
    let sentences = places.split(|&place| place == BOUNDARY).filter(|it| !it.is_empty());
    Ok((words, sentences.map(Vec::from).collect()))
}

/// A word for the boundary and for each token, and the place of each token in turn.
fn every_token(tokenizer: Tokenizer, text: &str) -> (WordList, Vec<u32>) {
    let mut words = WordList::with_capacity(text.len());
    let mut places = Vec::with_capacity(text.len() / 4);
    words.push("");
    tokenizer.scan(trim_end(text), |token| match token {
        Token::Word(word) => {
            places.push(words.len() as u32);
            words.push(word);
        }
        Token::End => places.push(BOUNDARY),
        Token::Marker(_) => {}
    });
    (words, places)
}
