//! The n-grams of one order, as flat arrays.

use super::shortcuts;
use crate::Result;
use crate::io::{Container, Packed, Sections};

/// How often each n-gram of a level occurs.
///
/// Nearly all counts fit in a byte. A level that is seldom asked for them lists the others apart.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// One for each node: its count, or [`Counts::LISTED`].
    pub plain: Packed,
    /// The nodes that are listed apart, then their counts.
    pub large: [Packed; 2],
}

impl Counts {
    /// In a level with a list, the least count that is on it.
    pub const LISTED: u64 = 255;

    /// A node's count.
    #[inline]
    pub fn get(&self, node: usize) -> u64 {
        let [nodes, counts] = &self.large;
        match self.plain.get(node) {
            Self::LISTED if !nodes.is_empty() => {
                counts.get(nodes.lower_bound(0..nodes.len(), node as u64))
            }
            count => count,
        }
    }

    /// Whether the counts are unknown.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.plain.is_empty()
    }

    /// All counts in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u64> + Clone {
        (0..self.plain.len()).map(|node| self.get(node))
    }
}

impl From<Packed> for Counts {
    fn from(plain: Packed) -> Self {
        Self { plain, ..Self::default() }
    }
}

/// The n-grams of one order.
#[derive(Clone, Debug, Default)]
pub struct Level {
    /// The last id of each n-gram. Empty on the first level.
    pub ids: Packed,
    /// How often each n-gram occurs. Empty if that is not known.
    pub counts: Counts,
    /// The bits of each n-gram's log10 probability. Empty if the trie is not smoothed.
    pub probs: Packed,
    /// The bits of each n-gram's log10 back-off weight. Empty on the last level too.
    pub backoffs: Packed,
    /// Where each n-gram's followers start, then where the last end. Empty on the last level.
    pub children: Packed,
    /// Shortcuts into `ids`. A trie makes them for any level that comes without.
    pub shortcuts: shortcuts::Table,
}

impl Level {
    /// The number of n-grams.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.counts.plain.len().max(self.probs.len())
    }

    /// A node's log10 probability.
    #[inline]
    pub fn prob(&self, node: usize) -> f32 {
        f32::from_bits(self.probs.get(node) as u32)
    }

    /// A node's log10 back-off weight; 0 on the last level.
    #[inline]
    pub fn backoff(&self, node: usize) -> f32 {
        f32::from_bits(self.backoffs.get(node) as u32)
    }

    /// Reads level `n` of a model file of this `order` with `words` words.
    pub(super) fn read(file: &Container, n: usize, order: usize, words: usize) -> Result<Self> {
        let ids = file.packed(&format!("{n}.ids"), (n == 1).then_some(0))?;
        let len = if n == 1 { words } else { ids.len() };
        let optional = |name| {
            let column = file.packed(&format!("{n}.{name}"), None)?;
            file.packed(&format!("{n}.{name}"), (!column.is_empty()).then_some(len))
        };
        let mut counts = Counts::from(optional("counts")?);
        if file.has(&format!("{n}.large.nodes")) {
            let nodes = file.packed(&format!("{n}.large.nodes"), None)?;
            counts.large[1] = file.packed(&format!("{n}.large.counts"), Some(nodes.len()))?;
            counts.large[0] = nodes;
        }
        let starts = if n < order { len + 1 } else { 0 };
        let level = Self {
            ids,
            counts,
            probs: optional("probs")?,
            backoffs: optional("backoffs")?,
            children: file.packed(&format!("{n}.children"), Some(starts))?,
            shortcuts: shortcuts::Table::read(file, &format!("{n}.shortcuts"), len)?,
        };
        if level.len() == len { Ok(level) } else { Err(file.damaged("a level has no values")) }
    }

    /// Adds the level to a model file, as level `n`.
    pub(super) fn write(&self, n: usize, sections: &mut Sections) {
        sections.add(format!("{n}.ids"), self.ids.bytes());
        sections.add(format!("{n}.counts"), self.counts.plain.bytes());
        if !self.counts.large[0].is_empty() {
            sections.add(format!("{n}.large.nodes"), self.counts.large[0].bytes());
            sections.add(format!("{n}.large.counts"), self.counts.large[1].bytes());
        }
        sections.add(format!("{n}.probs"), self.probs.bytes());
        sections.add(format!("{n}.backoffs"), self.backoffs.bytes());
        sections.add(format!("{n}.children"), self.children.bytes());
        self.shortcuts.write(format!("{n}.shortcuts"), sections);
    }
}
