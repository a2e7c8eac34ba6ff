//! How some words are shown, where that differs from how they are counted: "I" for "i".

use super::Model;
use crate::io::{Container, Packed, Sections};
use crate::{Error, Result};

/// The words with a spelling of their own, sorted by id.
#[derive(Clone, Debug, Default)]
pub struct Spellings {
    ids: Packed,
    bounds: Packed,
    text: bytes::Bytes,
}

impl Spellings {
    pub fn read(file: &Container) -> Result<Self> {
        let (ids, bounds) = (file.packed("shown.ids", None)?, file.packed("shown.bounds", None)?);
        Ok(Self { ids, bounds, text: file.section("shown.text")? })
    }

    pub fn write(&self, sections: &mut Sections) {
        sections.add("shown.ids", self.ids.bytes());
        sections.add("shown.bounds", self.bounds.bytes());
        sections.add("shown.text", self.text.clone());
    }
}

impl Model {
    /// The same model, suggesting each of `words` as it is spelled here, and others as before.
    pub fn with_spellings(&self, words: &[String]) -> Result<Self> {
        let unknown = |word| Error::Argument(format!("{word:?} is not a word of this model"));
        let id = |word: &String| {
            self.vocab.id(&self.settings.tokenizer.spell(word)).ok_or_else(|| unknown(word.clone()))
        };
        let mut words =
            words.iter().map(|word| Ok((id(word)?, &**word))).collect::<Result<Vec<_>>>()?;
        words.sort_unstable();
        words.extend(self.spellings.ids.iter().map(|id| (id as u32, self.spelling(id as u32))));
        words.sort_by_key(|word| word.0);
        words.dedup_by_key(|word| word.0);
        let (mut text, mut bounds) = (String::new(), vec![0]);
        for (_, word) in &words {
            text.push_str(word);
            bounds.push(text.len() as u64);
        }
        let ids = Packed::of(words.iter().map(|word| word.0.into()));
        let spellings =
            Spellings { ids, bounds: Packed::of(bounds.into_iter()), text: text.into() };
        Ok(Self { spellings, ..self.clone() })
    }

    /// The word with this id, as it is suggested.
    pub fn spelling(&self, id: u32) -> &str {
        let Spellings { ids, bounds, text } = &self.spellings;
        let at = ids.lower_bound(0..ids.len(), id.into());
        let own = (at < ids.len() && ids.get(at) == u64::from(id))
            .then(|| &text[bounds.span(at, text.len())]);
        own.and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_else(|| self.vocab.word(id))
    }
}
