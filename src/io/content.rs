//! Tells texts, tables and models apart.

use encoding_rs::UTF_8;

use super::container;

/// How the first line of a saved bigram table begins.
pub const TABLE_HEADER: &str = "ngramfast bigram table";
/// The most bytes that are looked at.
pub const HEAD_BYTES: usize = 4096;

/// Formats that are mistaken for text: where their mark stands, the mark, and the remedy.
const UNREADABLE: [(usize, &[u8], &str); 9] = [
    // Its mark begins like that of UTF-16, as which it would be silently misread.
    (0, b"\xFF\xFE\0\0", "UTF-32 is not supported; save the file as UTF-8"),
    (4, b"1AY&SY", "this is compressed with bzip2; unpack it, or pipe `bzcat` into -"),
    (0, b"\xFD7zXZ\0", "this is compressed with xz; unpack it, or pipe `xzcat` into -"),
    (0, b"\x04\x22\x4D\x18", "this is compressed with lz4; unpack it, or pipe `lz4cat` into -"),
    (
        0,
        b"PK\x03\x04",
        "this is a zip archive or an office document; unpack it, or save it as text",
    ),
    (0, b"7z\xBC\xAF\x27\x1C", "this is a 7z archive; unpack it"),
    (256, b"\0ustar", "this is a tar archive; unpack it, and name the files in it"),
    (0, b"%PDF-1.", "this is a PDF document; extract its text"),
    (0, b"PAR1\x15", "this is a Parquet table; pass its text column from Python"),
];

/// What to tell the user of a file that begins with `head`, if no command can read it.
pub fn unreadable(head: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    UNREADABLE.iter().find(|format| has(format.0, format.1)).map(|format| format.2)
}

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
        if head.starts_with(container::MAGIC) {
            return Self::Model;
        }
        let text = UTF_8.decode(&head[..head.len().min(HEAD_BYTES)]).0;
        let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        // A table whose first line is damaged must not pass for a text.
        let has_table_fields = lines().nth(1).is_some_and(|it| it.starts_with("total\t"))
            && lines()
                .nth(2)
                .and_then(|it| it.strip_prefix("checksum\t"))
                .is_some_and(|it| it.len() == 8);
        let after_data = lines().skip_while(|line| *line != "\\data\\").nth(1);
        if head.starts_with(b"mmap lm ") {
            Self::Kenlm
        } else if lines().next().is_some_and(|line| line.starts_with(TABLE_HEADER))
            || has_table_fields
        {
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
