//! Tells texts, tables and models apart.

use encoding_rs::UTF_8;

use super::container;

/// How the first line of a saved bigram table begins.
pub const TABLE_HEADER: &str = "ngramfast bigram table";
/// The most bytes that are looked at.
pub const HEAD_BYTES: usize = 4096;

/// What a file holds, judged by how it begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Anything but the kinds below.
    Text,
    /// A saved bigram table.
    BigramTable,
    /// A language model in ARPA format.
    Arpa,
    /// One of our binary models.
    Model,
    /// KenLM's binary format.
    Kenlm,
}

impl Content {
    /// Judges by the first bytes of a file.
    pub fn of(head: &[u8]) -> Self {
        let text = UTF_8.decode(&head[..head.len().min(HEAD_BYTES)]).0;
        let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        let after_data = lines().skip_while(|line| *line != "\\data\\").nth(1);
        if head.starts_with(container::MAGIC) {
            Self::Model
        } else if head.starts_with(b"mmap lm ") {
            Self::Kenlm
        } else if lines().next().is_some_and(|line| line.starts_with(TABLE_HEADER)) {
            Self::BigramTable
        } else if after_data.is_some_and(|line| line.starts_with("ngram")) {
            Self::Arpa
        } else {
            Self::Text
        }
    }

    /// The kind, as a noun for messages.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Text => "a text",
            Self::BigramTable => "a saved bigram table",
            Self::Arpa => "an ARPA model",
            Self::Model => "an ngramfast model",
            Self::Kenlm => "a KenLM binary model",
        }
    }
}
