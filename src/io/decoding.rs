//! The encoding of text files.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::error::choose;
use crate::{Error, Result};

/// The names that Python and Windows have for encodings that the web calls otherwise.
const ALIASES: [(&str, &str); 7] = [
    ("cp874", "windows-874"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
    ("maccyrillic", "x-mac-cyrillic"),
    ("macroman", "macintosh"),
];

/// How bytes become text. A byte-order mark in the file overrides the encoding.
#[derive(Clone, Copy, Debug)]
pub struct Decoding {
    pub(super) encoding: &'static Encoding,
    pub(super) replace: bool,
}

impl Default for Decoding {
    fn default() -> Self {
        Self { encoding: UTF_8, replace: false }
    }
}

impl Decoding {
    /// Takes an encoding's name, and `strict` or `replace` for bytes that are not valid in it.
    pub fn new(encoding: &str, errors: &str) -> Result<Self> {
        // Python writes `latin-1`, `utf_8` and `utf-8-sig` where the web's labels differ.
        let bare = encoding.to_ascii_lowercase().replace('_', "-").replace("-sig", "");
        let joined = bare.replace('-', "");
        let alias = ALIASES.iter().find(|it| it.0 == joined).map_or(encoding, |it| it.1);
        let labels = [alias, &bare, &joined, &bare.replace("16-", "16")];
        let found =
            labels.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        let encoding = found.ok_or_else(|| {
            Error::Argument(format!(
                "unknown encoding {encoding:?}; \
                 use a name such as utf-8, latin-1, cp1251 or shift_jis"
            ))
        })?;
        Ok(Self {
            encoding,
            replace: choose("errors", errors, &[("strict", false), ("replace", true)])?,
        })
    }

    /// The names from which [`new`](Self::new) makes it.
    pub fn names(self) -> (&'static str, &'static str) {
        (self.encoding.name(), if self.replace { "replace" } else { "strict" })
    }

    /// The text of `bytes`, unless they are not valid and are not to be replaced.
    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        if let Some(text) =
            simdutf8::basic::from_utf8(bytes).ok().filter(|_| self.encoding == UTF_8)
        {
            return Some(text.into());
        }
        let (text, replaced) = self.encoding.decode_without_bom_handling(bytes);
        (self.replace || !replaced).then_some(text)
    }

    /// What to say of bytes that are not valid.
    pub fn complaint(self) -> String {
        format!(
            "bytes that are not valid {}; name the file's encoding with --encoding \
             (such as latin-1), or read on with --errors replace",
            self.encoding.name()
        )
    }
}
