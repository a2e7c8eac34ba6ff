//! Reading text, and reading and writing model files.

mod chunks;
mod columns;
mod compression;
mod container;
mod content;
mod decoding;
mod input;
mod lines;
mod output;
mod packed;
mod records;
mod span;
mod spool;
mod staged;
mod view;

use std::path::Path;

pub use chunks::{Chunk, Chunks, Cut};
pub use columns::Columns;
pub use compression::Compression;
pub use container::{Container, Kind, Sections, Trust, map};
pub use content::{Content, TABLE_HEADER};
pub use decoding::Decoding;
pub use input::{Input, check_inputs};
pub use lines::{Supply, map_lines};
pub use output::{Output, check_apart, check_output};
pub use packed::{Packed, PackedBuilder};
pub use records::{MAX_RECORD, Records, split_lines};
pub use span::Span;
pub use spool::{Spool, check_temporary_folder};
pub use view::View;

/// The path that stands for standard input or standard output.
const STANDARD_STREAM: &str = "-";

/// A path as messages show it: on one line, whatever characters it holds.
pub fn display_name(path: &Path) -> String {
    let name = path.to_string_lossy();
    if name.is_empty() || name.contains(char::is_control) {
        format!("{name:?}")
    } else {
        name.into()
    }
}

/// `text` as a JSON string that stays on one line, even for readers that end lines as Unicode does.
pub fn json_string(text: &str) -> String {
    let quoted = serde_json::to_string(text).expect("any string is valid");
    let escape = |quoted: String, c: char| quoted.replace(c, &format!("\\u{:04x}", c as u32));
    ['\u{85}', '\u{2028}', '\u{2029}']
        .into_iter()
        .filter(|&c| text.contains(c))
        .fold(quoted, escape)
}
