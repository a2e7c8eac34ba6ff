//! Tells JSON Lines from plain text.

use std::ffi::OsStr;
use std::path::Path;

use crate::Result;
use crate::error::choose;
use crate::io::{Compression, split_lines};
use crate::text::is_space;

/// What a line of the input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// JSON if the file is named so or begins as an object does, and otherwise text.
    Auto,
    /// A JSON object.
    Json,
    /// The text itself.
    Lines,
}

impl Format {
    /// The format that users call `name`.
    pub fn named(name: &str) -> Result<Self> {
        choose(
            "format",
            name,
            &[("auto", Self::Auto), ("jsonl", Self::Json), ("lines", Self::Lines)],
        )
    }

    /// Whether the file at `path`, which begins with `head`, is to be read as JSON.
    pub(super) fn is_json(self, path: &Path, head: &[u8]) -> bool {
        let start: Vec<u8> = head.iter().copied().filter(|&it| !is_space(it)).take(3).collect();
        let begins_so = matches!(start[..], [b'{', b'"' | b'}', ..] | [b'[', b'{', b'"']);
        self == Self::Json || self == Self::Auto && (is_json_name(path) || begins_so)
    }
}

/// Whether the name of a file says that it holds JSON.
pub fn is_json_name(path: &Path) -> bool {
    let extension = Compression::strip(path).extension().map(OsStr::to_ascii_lowercase);
    extension.is_some_and(|it| it == "jsonl" || it == "json" || it == "ndjson")
}

/// Whether the first line of `head` opens an array, and ends where one that goes on may.
pub fn opens_array(head: &[u8]) -> bool {
    let first_line = split_lines(head.trim_ascii_start()).next().unwrap_or_default().0;
    matches!(first_line.trim_ascii_end(), [b'['] | [b'[', .., b',' | b'{' | b'}'])
}
