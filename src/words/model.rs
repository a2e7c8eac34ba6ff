//! A word model, and its file.

use std::path::Path;

use super::generate::Spare;
use super::ranking::Ranking;
use super::spellings::Spellings;
use super::{Rare, Settings, Smoothing, arpa};
use crate::io::{Container, Content, Decoding, Input, Kind, Sections, Trust, display_name, map};
use crate::ngram::{Counting, Trie, Vocab};
use crate::parallel::Job;
use crate::text::{BOS, EOS, SPECIAL, Splitter, Tokenizer, UNK};
use crate::{Error, Result};

/// An immutable n-gram model of words. Cloning it shares its arrays.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) settings: Settings,
    pub(super) vocab: Vocab,
    pub(super) trie: Trie,
    pub(super) ranking: Ranking,
    pub(super) special: Special,
    pub(super) spellings: Spellings,
    pub(super) urns: Spare,
}

/// The ids of the tokens that are not words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Special {
    pub bos: u32,
    pub eos: u32,
    pub unk: u32,
    /// All of them, with `<s>` standing in for a class that the model lacks.
    pub all: [u32; SPECIAL.len()],
}

impl Special {
    /// Those of a vocabulary made here, rather than read from a file.
    pub fn of(vocab: &Vocab) -> Self {
        Self::find(vocab).expect("markers are always kept")
    }

    fn find(vocab: &Vocab) -> Option<Self> {
        let (bos, eos, unk) = (vocab.id(BOS)?, vocab.id(EOS)?, vocab.id(UNK)?);
        Some(Self { bos, eos, unk, all: SPECIAL.map(|token| vocab.id(token).unwrap_or(bos)) })
    }
}

impl Model {
    pub(super) fn new(settings: Settings, vocab: Vocab, trie: Trie, job: &Job<'_>) -> Result<Self> {
        let ranking = Ranking::new(&trie, job)?;
        let special = Special::of(&vocab);
        Ok(Self {
            settings,
            vocab,
            trie,
            ranking,
            special,
            spellings: Spellings::default(),
            urns: Spare::default(),
        })
    }

    /// Maps a model file into memory, or reads an ARPA file. Also returns notes on the latter.
    pub fn load(
        path: &Path,
        decoding: Decoding,
        trust: Trust,
        job: &Job<'_>,
    ) -> Result<(Self, Vec<String>)> {
        let (name, bytes) = (display_name(path), map(path, job)?);
        if Content::of(&bytes) != Content::Model && !bytes.is_empty() {
            let input = if path.is_file() {
                Input::open(path, decoding, job)?
            } else {
                Input::new(name.clone(), &bytes[..], true, decoding, job)?
            };
            match input.content {
                Content::Kenlm => {
                    let problem = "this is KenLM's binary format, which only KenLM reads; \
                                   use the ARPA file that it was built from";
                    return Err(Error::file(&name, problem));
                }
                Content::Model => {
                    return Err(Error::file(&name, "the model is compressed; unpack it first"));
                }
                Content::Arpa => return Self::from_arpa(input, job),
                Content::Text if arpa::is_arpa_name(path) => return Self::from_arpa(input, job),
                _ => {}
            }
        }
        Ok((Self::read(&Container::new(name, bytes, Kind::Words, trust, job)?)?, Vec::new()))
    }

    /// Reads an ARPA file. Also returns notes on what had to be put right.
    pub fn from_arpa(input: Input<'_>, job: &Job<'_>) -> Result<(Self, Vec<String>)> {
        let (vocab, trie, notes) = arpa::read(input, job)?;
        let settings = Settings {
            tokenizer: Tokenizer { splitter: Splitter::Whitespace, paragraphs: false },
            counting: Counting::new(trie.order(), &[0])?,
            smoothing: Smoothing::Arpa,
            rare: Rare::default(),
        };
        Ok((Self::new(settings, vocab, trie, job)?, notes))
    }

    /// The model in an open file.
    pub fn read(file: &Container) -> Result<Self> {
        let settings = Settings::decode(&file.packed("settings", None)?)
            .ok_or_else(|| file.damaged("bad settings"))?;
        let vocab = Vocab::read(file)?;
        let trie = Trie::read(file, settings.counting.order(), vocab.len())?;
        let special = Special::find(&vocab).ok_or_else(|| file.damaged("a marker is missing"))?;
        Ok(Self {
            ranking: Ranking::read(file, &trie)?,
            spellings: Spellings::read(file)?,
            urns: Spare::default(),
            settings,
            vocab,
            trie,
            special,
        })
    }

    /// Writes a model file, or an ARPA file if the name ends in `.arpa`, `.arpa.gz` or `.arpa.zst`.
    pub fn save(&self, path: &Path, job: &Job<'_>) -> Result<()> {
        if arpa::is_arpa_name(path) {
            return self.write_arpa(path, job);
        }
        self.sections().save(Kind::Words, path, job)
    }

    /// Writes an ARPA file, whatever its name.
    pub fn write_arpa(&self, path: &Path, job: &Job<'_>) -> Result<()> {
        self.scorer().and_then(|_| arpa::write(&self.vocab, &self.trie, path, job))
    }

    /// The content of the model's file.
    pub fn sections(&self) -> Sections {
        let mut sections = Sections::default();
        sections.add("settings", self.settings.encode().bytes());
        self.vocab.write(&mut sections);
        self.trie.write(&mut sections);
        self.ranking.write(&mut sections);
        self.spellings.write(&mut sections);
        sections
    }

    /// The same model, reading queries with another tokenizer.
    #[must_use]
    pub fn with_splitter(mut self, splitter: Splitter) -> Self {
        self.settings.tokenizer.splitter = splitter;
        self
    }

    /// Whether the model ranks words by probability, rather than by count.
    #[inline]
    pub fn has_probabilities(&self) -> bool {
        self.settings.smoothing != Smoothing::Backoff
    }

    /// How the model was trained.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The words that the model knows, with `<s>`, `</s>` and `<unk>`.
    pub fn vocab(&self) -> &Vocab {
        &self.vocab
    }

    /// The length of the longest n-grams.
    #[inline]
    pub fn order(&self) -> usize {
        self.trie.order()
    }

    /// Whether `word`, spelled as the tokenizer would spell it, is in the vocabulary.
    pub fn knows(&self, word: &str) -> bool {
        self.vocab.id(&self.settings.tokenizer.spell(word)).is_some()
    }

    /// The id of `word`, or that of `<unk>`.
    #[inline]
    pub(super) fn id(&self, word: &str) -> u32 {
        self.vocab.id(word).unwrap_or(self.special.unk)
    }
}
