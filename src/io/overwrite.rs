//! Refuses an output that would cost the user a file, before any work is done.

use std::io;
use std::path::Path;

use same_file::Handle;

use super::output::{is_device, name_of};
use super::staged::target;
use super::{Compression, Content, Decoding, Input, Output, STANDARD_STREAM};
use crate::parallel::Job;
use crate::{Error, Result};

/// How the names of files end that a model may replace, whatever they hold.
const MODEL_ENDINGS: [&str; 6] = ["arpa", "bigrams", "bin", "lm", "model", "ngf"];

/// Fails now if `output` could not be written later, or would replace one of `inputs`.
pub fn check_output(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let written = identity(output, Handle::stdout);
    let is_written = |input: &Path| written.is_some() && identity(input, Handle::stdin) == written;
    if inputs.iter().map(AsRef::as_ref).any(is_written) {
        let problem = "this is also an input, which would be lost; choose another output file";
        return Err(Error::file(&name_of(output), problem));
    }
    if output == STANDARD_STREAM || is_device(output) {
        return Ok(());
    }
    Output::create(output, &Job::single()).map(drop)
}

/// Like [`check_output`], for a model or a table, which may replace only another.
///
/// Otherwise `-o *.txt` would write it over the first text.
pub fn check_model_output(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    check_output(output, inputs)?;
    let (name, job) = (Compression::strip(output), Job::single());
    let ending = name.extension().unwrap_or_default();
    // Scripts reserve a name with a few bytes.
    let placeholder = if ending.eq_ignore_ascii_case("txt") { 0 } else { 32 };
    if !MODEL_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
        && output.metadata().is_ok_and(|file| file.is_file() && file.len() > placeholder)
        && !Input::open(output, Decoding::default(), &job)
            .is_ok_and(|it| it.content != Content::Text)
    {
        let problem = "this is not a model, and would be lost; choose another output, or remove it";
        return Err(Error::file(&name_of(output), problem));
    }
    Ok(())
}

/// Fails if two outputs are one file, whether or not that exists yet.
pub fn check_apart(first: &Path, second: &Path) -> Result<()> {
    let [one, other] = [first, second].map(|path| identity(path, Handle::stdout));
    let same_place = !is_device(first) && target(first).ok() == target(second).ok();
    if same_place || one.is_some() && one == other {
        return Err(Error::file(
            &name_of(second),
            "this is named for both outputs; choose two files",
        ));
    }
    Ok(())
}

/// What tells a regular file from all others, under any name or as a standard `stream`.
fn identity(path: &Path, stream: fn() -> io::Result<Handle>) -> Option<Handle> {
    // A handle opens the file, which must not happen to a named pipe.
    let handle = match path {
        _ if path == STANDARD_STREAM => stream(),
        _ if path.is_file() => Handle::from_path(path),
        _ => return None,
    };
    handle.ok().filter(|it| it.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
}
