//! Reading text, and reading and writing model files.

mod chunks;
mod compression;
mod container;
mod input;
mod lines;
mod output;
mod packed;

use std::path::Path;

pub use chunks::{Chunk, Chunks, Cut};
pub use compression::Compression;
pub use container::{Container, Kind, Sections, Trust, map};
pub use input::{Content, Decoding, Input, TABLE_HEADER, check_inputs};
pub use lines::map_lines;
pub use output::{Output, check_output};
pub use packed::{Packed, PackedBuilder, View};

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
