//! Reading text, and reading and writing model files.

mod chunks;
mod columns;
mod compression;
mod container;
mod content;
mod decoding;
mod input;
mod json;
mod lines;
mod output;
mod overwrite;
mod packed;
mod records;
mod span;
mod spool;
mod staged;
mod view;
mod waiting;

use std::path::Path;

pub use chunks::{Chunk, Chunks, Cut};
pub use columns::Columns;
pub use compression::Compression;
pub use container::{Container, Kind, Sections, Trust, check_uncompressed, map};
pub use content::{Content, TABLE_HEADER};
pub use decoding::Decoding;
pub use input::{Input, check_inputs};
pub use json::json_string;
pub use lines::{Supply, map_lines};
pub use output::Output;
pub use overwrite::{check_apart, check_model_output, check_output};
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
