//! What became of the records.

/// Why a record was not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It is in another language.
    Language,
    /// Its language is too uncertain.
    Confidence,
    /// Its perplexity is too high.
    Perplexity,
    /// It has no words to take the perplexity of.
    NoWords,
    /// It is a blank line among JSON records.
    Blank,
    /// It is not a JSON object.
    Malformed,
    /// It has no string in the field.
    NoField,
}

impl Reason {
    /// Every reason, in order: a name for programs, and words for people.
    pub const ALL: [(&str, &str); 7] = [
        ("language", "in another language"),
        ("confidence", "with too low a confidence"),
        ("perplexity", "with too high a perplexity"),
        ("no_words", "without words"),
        ("blank", "blank"),
        ("malformed", "malformed"),
        ("no_field", "without the field"),
    ];
}

/// Counts of records.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// Those that were kept.
    pub kept: u64,
    /// The others, by [`Reason`].
    pub rejected: [u64; Reason::ALL.len()],
    /// Those in which annotating replaced a field.
    pub overwritten: u64,
}

impl Summary {
    /// The number of lines read.
    pub fn lines(&self) -> u64 {
        self.kept + self.rejected.iter().sum::<u64>()
    }

    /// The number of those that could not be judged through a fault of their own.
    pub fn faulty(&self) -> u64 {
        self.rejected[Reason::Malformed as usize] + self.rejected[Reason::NoField as usize]
    }

    /// Whether there are such records, and no others.
    pub fn is_all_faulty(&self) -> bool {
        self.faulty() > 0 && self.faulty() + self.rejected[Reason::Blank as usize] == self.lines()
    }
}

impl std::ops::AddAssign for Summary {
    fn add_assign(&mut self, other: Self) {
        self.kept += other.kept;
        self.overwritten += other.overwritten;
        self.rejected = std::array::from_fn(|at| self.rejected[at] + other.rejected[at]);
    }
}
