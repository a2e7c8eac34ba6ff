//! The binary model file: a header, a directory, and named sections aligned to 64 bytes.
//!
//! `docs/formats.md` gives the layout. A checksum covers everything after itself.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use bytes::Bytes;

use super::input::{read_error, regular_size};
use super::waiting::{Access, Watched, open_waiting};
use super::{Compression, Content, Output, Packed, STANDARD_STREAM, display_name, spool};
use crate::parallel::Job;
use crate::{Error, Result};

pub(super) const MAGIC: &[u8; 8] = b"\x89NGF\r\n\x1a\n";
const VERSION: u32 = 1;
/// The magic, the version and the checksum.
const PREAMBLE: usize = 16;
/// The preamble, the file's size, its kind and the number of sections.
const HEADER: usize = 32;
const NAME: usize = 16;
const ENTRY: usize = NAME + 16;
const ALIGNMENT: usize = 64;

/// What a model file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A word model.
    Words = 1,
    /// A language detector.
    Detector = 2,
}

impl Kind {
    /// What to do about a file that is not of this kind.
    fn remedy(self) -> &'static str {
        match self {
            Self::Words => "name a word model made by `ngramfast train`",
            Self::Detector => "name a detector made by `ngramfast train-detector`",
        }
    }
}

/// Whether a file's checksum is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Any file from the user: it is.
    Verify,
    /// A bundled model, which the installer has checked.
    Bundled,
}

/// The sections of a file to be written.
#[derive(Debug, Default)]
pub struct Sections(Vec<(String, Bytes)>);

impl Sections {
    /// Adds a section.
    pub fn add(&mut self, name: impl Into<String>, bytes: Bytes) {
        self.0.push((name.into(), bytes));
    }

    /// The bytes of all sections.
    pub fn size(&self) -> usize {
        self.0.iter().map(|section| section.1.len()).sum()
    }

    /// The whole file, as parts to be joined.
    pub fn parts(&self, kind: Kind, job: &Job<'_>) -> Result<Vec<Bytes>> {
        let (mut directory, mut body) = (Vec::new(), Vec::new());
        let mut end = HEADER + ENTRY * self.0.len();
        for (name, bytes) in &self.0 {
            let start = end.next_multiple_of(ALIGNMENT);
            assert!(name.len() <= NAME);
            directory.extend(format!("{name:\0<NAME$}").bytes());
            directory.extend(
                [start, bytes.len()].map(|number| (number as u64).to_le_bytes()).as_flattened(),
            );
            body.extend([Bytes::from_static(&[0; ALIGNMENT][..start - end]), bytes.clone()]);
            end = start + bytes.len();
        }
        let counts = [kind as u32, self.0.len() as u32].map(u32::to_le_bytes);
        let header = [&(end as u64).to_le_bytes(), counts.as_flattened(), &directory].concat();
        body.insert(0, header.into());
        let checks = [VERSION, checksum(&body, job)?].map(u32::to_le_bytes);
        body.insert(0, [MAGIC, checks.as_flattened()].concat().into());
        Ok(body)
    }

    /// Writes the file.
    pub fn save(&self, kind: Kind, path: &Path, job: &Job<'_>) -> Result<()> {
        check_uncompressed(path)?;
        let mut output = Output::create(path, job)?;
        let parts = self.parts(kind, job)?;
        job.stage("writing", parts.iter().map(|part| part.len() as u64).sum());
        for part in parts {
            output.write(&part)?;
            job.advance(part.len() as u64);
        }
        output.finish()
    }
}

/// Fails if a model file of this name would be taken for a compressed one.
pub fn check_uncompressed(path: &Path) -> Result<()> {
    let problem = "a model is mapped into memory, so it cannot be compressed; name it .ngf";
    if Compression::of(path) == Compression::None {
        Ok(())
    } else {
        Err(Error::file(&display_name(path), problem))
    }
}

fn checksum(parts: &[Bytes], job: &Job<'_>) -> Result<u32> {
    // Small files take less time than starting a thread.
    let mut batches = vec![Vec::new()];
    for block in parts.iter().flat_map(|part| part.chunks(4 << 20)) {
        batches.last_mut().expect("never empty").push(block);
        if block.len() > 1 << 20 {
            batches.push(Vec::new());
        }
    }
    let mut whole = crc32fast::Hasher::new();
    for part in job.map(batches, |blocks| {
        let mut hasher = crc32fast::Hasher::new();
        for block in blocks {
            job.check()?;
            hasher.update(block);
        }
        Ok(hasher)
    })? {
        whole.combine(&part);
    }
    Ok(whole.finalize())
}

/// The bytes of a file: mapped into memory, or read if it is a pipe.
pub fn map(path: &Path, job: &Job<'_>) -> Result<Bytes> {
    let read = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        Watched { source, blocks: true, job }.read_to_end(&mut bytes).map(|_| bytes.into())
    };
    let bytes = if path == STANDARD_STREAM {
        read(&mut std::io::stdin())
    } else if regular_size(path)?.is_some() {
        // SAFETY: we replace model files by renaming, which leaves a mapping intact. Another
        // program that rewrites one in place is outside our control, as `docs/formats.md` says.
        let mapped = File::open(path).and_then(|file| unsafe { memmap2::Mmap::map(&file) });
        // Queries jump all over a model, but a memory limit needs small pages to give back.
        #[cfg(target_os = "linux")]
        let mapped = mapped.inspect(|mapping| {
            use memmap2::Advice::{HugePage, NoHugePage};
            drop(mapping.advise(if job.memory().is_some() { NoHugePage } else { HugePage }));
        });
        mapped.map(|mapping| spool::adopt(mapping, job))
    } else {
        open_waiting(path, Access::Read, job).and_then(|mut file| read(&mut file))
    };
    bytes.map_err(|source| read_error(&display_name(path), source, job))
}

/// An open model file.
#[derive(Debug)]
pub struct Container {
    name: String,
    bytes: Bytes,
}

impl Container {
    /// Maps a file into memory, and checks that it is a whole model of the wanted kind.
    pub fn open(path: &Path, kind: Kind, trust: Trust, job: &Job<'_>) -> Result<Self> {
        Self::new(display_name(path), map(path, job)?, kind, trust, job)
    }

    /// Checks that `bytes` are a whole model of the wanted kind.
    pub fn new(
        name: String,
        bytes: Bytes,
        kind: Kind,
        trust: Trust,
        job: &Job<'_>,
    ) -> Result<Self> {
        let file = Self { name, bytes };
        let (size, refuse) =
            (file.bytes.len(), |problem: String| Err(Error::file(&file.name, problem)));
        let content = Content::of(&file.bytes);
        let remedy = kind.remedy();
        if size == 0 {
            return refuse(format!("the file is empty; {remedy}"));
        }
        if content != Content::Model {
            let what = if content == Content::Text {
                "damaged or"
            } else {
                &format!("{},", content.noun())
            };
            return refuse(format!("this is {what} not a model file; {remedy}"));
        }
        let version = file.number::<4>(8);
        if version > u64::from(VERSION) {
            return refuse(format!(
                "this is damaged or uses format {version}, newer than {VERSION}; upgrade ngramfast"
            ));
        }
        if size < HEADER || file.number::<8>(16) != size as u64 {
            return Err(file.damaged("it is cut short or has the wrong size"));
        }
        let body = [file.bytes.slice(PREAMBLE..)];
        if version == 0
            || trust == Trust::Verify && file.number::<4>(12) != u64::from(checksum(&body, job)?)
        {
            return Err(file.damaged("its checksum is wrong"));
        }
        if file.number::<4>(24) != kind as u64 {
            return refuse(format!("this is another kind of model; {remedy}"));
        }
        Ok(file)
    }

    /// The little-endian number of `N` bytes at `offset`, or 0 past the end.
    fn number<const N: usize>(&self, offset: usize) -> u64 {
        let bytes = self.bytes.get(offset..offset + N).unwrap_or_default();
        bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
    }

    /// The error for a file whose parts do not fit together.
    pub fn damaged(&self, how: &str) -> Error {
        Error::file(&self.name, format!("the model is damaged ({how}); copy or train it again"))
    }

    /// The section called `name`.
    pub fn section(&self, name: &str) -> Result<Bytes> {
        let padded = format!("{name:\0<NAME$}");
        let find = || {
            let mut entries =
                self.bytes[HEADER..].chunks_exact(ENTRY).take(self.number::<4>(28) as usize);
            let at =
                HEADER + ENTRY * entries.position(|entry| entry.starts_with(padded.as_bytes()))?;
            let [start, len] = [NAME, NAME + 8].map(|field| self.number::<8>(at + field) as usize);
            Some(self.bytes.slice_ref(self.bytes.get(start..start.checked_add(len)?)?))
        };
        find().ok_or_else(|| self.damaged(&format!("{name} is missing")))
    }

    /// Whether there is a section called `name`.
    pub fn has(&self, name: &str) -> bool {
        self.section(name).is_ok()
    }

    /// The array of integers called `name`, which must have `len` of them if that is given.
    pub fn packed(&self, name: &str, len: Option<usize>) -> Result<Packed> {
        Packed::from_bytes(self.section(name)?)
            .filter(|packed| len.is_none_or(|len| len == packed.len()))
            .ok_or_else(|| self.damaged(&format!("{name} has the wrong size")))
    }
}
