//! A word model, and its file.

use std::path::Path;

use super::ranking::Ranking;
use super::{Settings, Smoothing};
use crate::Result;
use crate::io::{Container, Kind, Packed, Sections, Trust};
use crate::ngram::{Counting, Trie, Vocab};
use crate::parallel::Job;
use crate::text::{BOS, EOS, SPECIAL, Splitter, Tokenizer, UNK};

/// An immutable n-gram model of words. Cloning it shares its arrays.
#[derive(Clone, Debug)]
pub struct Model {
    pub(super) settings: Settings,
    pub(super) vocab: Vocab,
    pub(super) trie: Trie,
    pub(super) ranking: Ranking,
    pub(super) special: Special,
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
    fn find(vocab: &Vocab) -> Option<Self> {
        let (bos, eos, unk) = (vocab.id(BOS)?, vocab.id(EOS)?, vocab.id(UNK)?);
        Some(Self { bos, eos, unk, all: SPECIAL.map(|token| vocab.id(token).unwrap_or(bos)) })
    }
}

impl Model {
    pub(super) fn new(settings: Settings, vocab: Vocab, trie: Trie, job: &Job<'_>) -> Result<Self> {
        let ranking = Ranking::new(&trie, |depth, node| trie.levels[depth].counts.get(node), job)?;
        let special = Special::find(&vocab).expect("markers are always kept");
        Ok(Self { settings, vocab, trie, ranking, special })
    }

    /// Maps a model file into memory.
    pub fn load(path: &Path, job: &Job<'_>) -> Result<Self> {
        let file = Container::open(path, Kind::Words, Trust::Verify, job)?;
        let settings =
            decode(&file.packed("settings", None)?).ok_or_else(|| file.damaged("bad settings"))?;
        let vocab = Vocab::read(&file)?;
        let trie = Trie::read(&file, settings.counting.order(), vocab.len())?;
        let special = Special::find(&vocab).ok_or_else(|| file.damaged("a marker is missing"))?;
        Ok(Self { ranking: Ranking::read(&file, &trie)?, settings, vocab, trie, special })
    }

    /// Writes a model file.
    pub fn save(&self, path: &Path, job: &Job<'_>) -> Result<()> {
        let mut sections = Sections::default();
        sections.add("settings", encode(&self.settings).bytes());
        self.vocab.write(&mut sections);
        self.trie.write(&mut sections);
        self.ranking.write(&mut sections);
        sections.save(Kind::Words, path, job)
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

fn encode(settings: &Settings) -> Packed {
    let Settings { tokenizer, counting, smoothing, min_count, max_words } = settings;
    let max_words = max_words.unwrap_or(0) as u64;
    let fixed = [
        tokenizer.splitter as u64,
        tokenizer.paragraphs.into(),
        *smoothing as u64,
        *min_count,
        max_words,
    ];
    Packed::of([&fixed, counting.prune()].concat().into_iter())
}

fn decode(numbers: &Packed) -> Option<Settings> {
    let numbers: Vec<u64> = numbers.iter().collect();
    let (&[splitter, paragraphs, smoothing, min_count, max_words], prune) =
        numbers.split_first_chunk()?;
    Some(Settings {
        tokenizer: Tokenizer {
            splitter: Splitter::ALL.get(splitter as usize)?.1,
            paragraphs: paragraphs != 0,
        },
        counting: Counting::new(prune.len(), prune).ok()?,
        smoothing: Smoothing::ALL.get(smoothing as usize)?.1,
        min_count,
        max_words: (max_words > 0).then_some(max_words as usize),
    })
}
