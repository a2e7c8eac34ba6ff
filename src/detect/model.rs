//! A detector's data, and its file.

use std::ops::Range;
use std::path::Path;

use super::alphabet::Alphabet;
use super::fit::Profile;
use super::rows::{LANES, Rows};
use crate::Result;
use crate::io::{Container, Kind, Sections, Trust};
use crate::parallel::Job;

/// The most classes that one script can have.
pub const MAX_GROUP: usize = 255;
/// The most that one word can count for a class, in score units.
pub const CLIP: i16 = 80;

const CLASS_BYTES: usize = 4 + size_of::<Profile>();

/// One language in one script.
#[derive(Clone, Copy, Debug)]
pub struct Class {
    /// Its place among the model's languages.
    pub language: usize,
    pub script: u8,
    /// How far its log prior lies below the highest, in score units.
    pub rarity: u8,
    /// What its own text is like.
    pub profile: Profile,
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
        Self::read(&Container::open(path, Kind::Detector, trust, job)?)
    }

    /// The detector in an open file.
    pub fn read(file: &Container) -> Result<Self> {
        let languages: Vec<String> =
            String::from_utf8_lossy(&file.section("languages")?).lines().map(Into::into).collect();
        let class = |&[low, high, script, rarity, ref profile @ ..]: &[u8; CLASS_BYTES]| Class {
            language: u16::from_le_bytes([low, high]).into(),
            script,
            rarity,
            profile: bytemuck::cast(*profile),
        };
        let classes: Vec<Class> =
            file.section("classes")?.as_chunks().0.iter().map(class).collect();
        if !classes.is_sorted_by_key(|class| class.script)
            || classes.iter().any(|class| class.language >= languages.len())
            || groups(&classes).any(|group| group.1.len() > MAX_GROUP)
        {
            return Err(file.damaged("bad classes"));
        }
        Ok(Self {
            alphabet: Alphabet::from_bytes(file.section("alphabet")?)
                .ok_or_else(|| file.damaged("bad alphabet"))?,
            languages,
            classes,
            words: Rows::read(file, "words")?,
            grams: Rows::read(file, "grams")?,
        })
    }

    /// Writes a detector file.
    pub fn save(&self, path: &Path, job: &Job<'_>) -> Result<()> {
        self.sections().save(Kind::Detector, path, job)
    }

    /// The content of the detector's file.
    pub fn sections(&self) -> Sections {
        let class = |it: &Class| {
            let language = (it.language as u16).to_le_bytes();
            [&language, &[it.script, it.rarity], bytemuck::bytes_of(&it.profile)].concat()
        };
        let mut sections = Sections::default();
        sections.add("languages", self.languages.join("\n").into());
        sections.add("classes", self.classes.iter().flat_map(class).collect());
        sections.add("alphabet", self.alphabet.bytes());
        self.words.write("words", &mut sections);
        self.grams.write("grams", &mut sections);
        sections
    }
}
