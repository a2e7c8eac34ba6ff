//! A whole text as sentences of tokens.

use super::encode::{BOUNDARY, Encoder};
use crate::Result;
use crate::io::Chunk;
use crate::ngram::WordList;
use crate::parallel::Job;
use crate::text::Tokenizer;

/// The distinct tokens of a whole text, and each sentence as places among those.
pub fn sentences(
    tokenizer: Tokenizer,
    text: &str,
    job: &Job<'_>,
) -> Result<(WordList, Vec<Vec<u32>>)> {
    let mut encoder = Encoder::new(tokenizer);
    let ids = encoder.encode(&Chunk { text: [text, "\n"].concat(), first: true }, job)?;
    let sentences = ids.split(|&id| id == BOUNDARY).filter(|ids| !ids.is_empty());
    Ok((encoder.into_words(), sentences.map(Vec::from).collect()))
}
