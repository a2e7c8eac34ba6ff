//! A detector's data, and its file.

use std::ops::Range;
use std::path::Path;

use super::alphabet::Alphabet;
use super::rows::{LANES, Rows};
use crate::Result;
use crate::io::{Container, Kind, Packed, Sections, Trust};
use crate::parallel::Job;

/// The most classes that one script can have.
pub const MAX_GROUP: usize = 255;
/// The most that one word can count for a class, in score units.
pub const CLIP: i16 = 80;

/// One language in one script.
#[derive(Clone, Copy, Debug)]
pub struct Class {
    /// Its place among the model's languages.
    pub language: usize,
    pub script: u8,
    /// How far its log prior lies below the highest, in score units.
    pub rarity: u8,
    /// The share of its running words that the dictionary lacks, in 256ths.
    pub unlisted: u8,
}

/// Everything that training produces. Cloning it shares its tables.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) alphabet: Alphabet,
    /// Sorted.
    pub(super) languages: Vec<String>,
    /// Sorted by script.
    pub(super) classes: Vec<Class>,
    /// For each listed word, how far each class finds it more probable than the rest do.
    pub(super) words: Rows,
    /// The character models.
    pub(super) grams: Rows,
}

/// The classes of each script.
pub fn groups(classes: &[Class]) -> impl Iterator<Item = (u8, Range<usize>)> {
    classes.chunk_by(|a, b| a.script == b.script).scan(0, |end, group| {
        *end += group.len();
        Some((group[0].script, *end - group.len()..*end))
    })
}

/// The length of a dense row for a group of `classes`.
pub fn width(classes: usize) -> usize {
    classes.next_multiple_of(LANES)
}

impl Model {
    /// Maps a detector file into memory.
    pub fn load(path: &Path, trust: Trust, job: &Job<'_>) -> Result<Self> {
        let file = Container::open(path, Kind::Detector, trust, job)?;
        let languages: Vec<String> = String::from_utf8_lossy(&file.section("languages")?).lines().map(Into::into).collect();
        let class = |number: u64| {
            let [script, rarity, unlisted, ..] = number.to_le_bytes();
            Class { language: (number >> 24) as usize, script, rarity, unlisted }
        };
        let classes: Vec<Class> = file.packed("classes", None)?.iter().map(class).collect();
        if !classes.is_sorted_by_key(|class| class.script)
            || classes.iter().any(|class| class.language >= languages.len())
            || groups(&classes).any(|group| group.1.len() > MAX_GROUP)
        {
            return Err(file.damaged("bad classes"));
        }
        Ok(Self {
            alphabet: Alphabet::from_bytes(file.section("alphabet")?).ok_or_else(|| file.damaged("bad alphabet"))?,
            languages,
            classes,
            words: Rows::read(&file, "words")?,
            grams: Rows::read(&file, "grams")?,
        })
    }

    /// Writes a detector file.
    pub fn save(&self, path: &Path, job: &Job<'_>) -> Result<()> {
        let number = |it: &Class| {
            u64::from(u32::from_le_bytes([it.script, it.rarity, it.unlisted, 0])) | (it.language as u64) << 24
        };
        let mut sections = Sections::default();
        sections.add("languages", self.languages.join("\n").into());
        sections.add("classes", Packed::of(self.classes.iter().map(number)).bytes());
        sections.add("alphabet", self.alphabet.bytes());
        self.words.write("words", &mut sections);
        self.grams.write("grams", &mut sections);
        sections.save(Kind::Detector, path, job)
    }
}
