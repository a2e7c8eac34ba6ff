//! What can be counted: a text, or counts that were made before.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytes::Bytes;

use super::Trie;
use super::key::{Key, Layout};

/// The ids of a vocabulary, as counting sees them.
#[derive(Clone, Copy, Debug)]
pub struct Ids {
    /// One more than the largest id.
    pub len: usize,
    /// The id that a sentence boundary has at the start of an n-gram.
    pub bos: u32,
    /// The id that it has at the end of one.
    pub eos: u32,
}

/// A sequence of places, each of which yields at most one longest n-gram.
pub trait Source: Sync {
    /// Whether an n-gram may stand for several occurrences.
    const WEIGHTED: bool;

    /// The number of places.
    fn places(&self) -> usize;

    /// Emits the first id and the key of each n-gram at `places`, in any order.
    fn visit<const LIMBS: usize>(
        &self,
        places: Range<usize>,
        layout: Layout,
        emit: impl FnMut(u32, Key<LIMBS>),
    );
}

/// A text as ids: a boundary, then each sentence followed by a boundary.
#[derive(Debug)]
pub struct Stream {
    /// The vocabulary. Boundaries are read as its `eos`.
    pub ids: Ids,
    /// Four bytes a position, in the numbering of the position's segment.
    pub codes: Bytes,
    /// Where each segment ends, and which of `maps` it uses.
    pub segments: Vec<(usize, usize)>,
    /// For each numbering, the id of each code.
    pub maps: Vec<Vec<u32>>,
}

impl Stream {
    /// A text that is in its final ids already.
    pub fn of(text: &[u32], ids: Ids) -> Self {
        let (codes, maps) = (
            Bytes::copy_from_slice(bytemuck::cast_slice(text)),
            vec![(0..ids.len as u32).collect()],
        );
        Self { ids, codes, segments: vec![(text.len(), 0)], maps }
    }

    /// The ids at those of `positions` that exist.
    pub fn read(&self, positions: Range<usize>) -> Vec<u32> {
        let (mut ids, mut start) = (Vec::with_capacity(positions.len()), positions.start);
        let first = self.segments.partition_point(|segment| segment.0 <= start);
        for &(end, map) in &self.segments[first..] {
            let (end, map) = (end.min(positions.end), &self.maps[map]);
            let codes = &self.codes.as_chunks().0[start..end];
            ids.extend(codes.iter().map(|&code| map[u32::from_ne_bytes(code) as usize]));
            start = end;
            if end == positions.end {
                break;
            }
        }
        ids
    }
}

impl Source for Stream {
    const WEIGHTED: bool = false;

    fn places(&self) -> usize {
        self.codes.len() / 4 - 1
    }

    #[inline]
    fn visit<const LIMBS: usize>(
        &self,
        places: Range<usize>,
        layout: Layout,
        mut emit: impl FnMut(u32, Key<LIMBS>),
    ) {
        let (text, Ids { bos, eos, .. }) =
            (self.read(places.start..places.end + layout.slots), self.ids);
        let (own, after) = text.split_at(places.len());
        let prepend = layout.prepender::<LIMBS>();
        let step = |key, &id: &u32| prepend(id, select_unpredictable(id == eos, [0; LIMBS], key));
        own.iter().rfold(after.iter().rfold([0; LIMBS], step), |key, id| {
            emit(select_unpredictable(*id == eos, bos, *id), key);
            step(key, id)
        });
    }
}

/// Tries of unpruned counts. The n-grams that nothing extends imply all the others.
pub struct Leaves<'a> {
    /// Each level that can have leaves: where its places end, its trie and its depth.
    levels: Vec<(usize, usize, usize)>,
    tries: &'a [&'a Trie],
    maps: &'a [Vec<u32>],
    eos: u32,
}

impl<'a> Leaves<'a> {
    /// Reads the tries up to `order`. Takes a map for each, from its ids to `ids`.
    pub fn new(tries: &'a [&'a Trie], maps: &'a [Vec<u32>], order: usize, ids: Ids) -> Self {
        let (mut levels, mut end) = (Vec::new(), 0);
        for (at, trie) in tries.iter().enumerate() {
            for depth in usize::from(order > 1)..order {
                end += trie.len(depth);
                levels.push((end, at, depth));
            }
        }
        Self { levels, tries, maps, eos: ids.eos }
    }
}

impl Source for Leaves<'_> {
    const WEIGHTED: bool = true;

    fn places(&self) -> usize {
        self.levels.last().map_or(0, |level| level.0)
    }

    #[inline]
    fn visit<const LIMBS: usize>(
        &self,
        places: Range<usize>,
        layout: Layout,
        mut emit: impl FnMut(u32, Key<LIMBS>),
    ) {
        let prepend = layout.prepender::<LIMBS>();
        let first = self.levels.partition_point(|level| level.0 <= places.start);
        for &(end, at, depth) in &self.levels[first..] {
            let (trie, map, start) =
                (self.tries[at], &self.maps[at], end - self.tries[at].len(depth));
            // A damaged file may hold any id.
            let new = |id: u32| map[(id as usize).min(map.len() - 1)];
            let is_leaf = |&node: &usize| match depth {
                0 => new(node as u32) != self.eos,
                _ => depth == layout.slots || new(trie.id(depth, node)) == self.eos,
            };
            let nodes = places.start.saturating_sub(start)..places.end.min(end) - start;
            let leaves: Vec<usize> = nodes.filter(is_leaf).collect();
            let columns = trie.ngrams(depth, leaves.clone());
            for (at, &leaf) in leaves.iter().enumerate() {
                let mut key =
                    columns[1..].iter().rfold([0; LIMBS], |key, ids| prepend(new(ids[at]), key));
                key[LIMBS - 1] = trie.levels[depth].counts.get(leaf);
                emit(new(columns[0][at]), key);
            }
            if end >= places.end {
                break;
            }
        }
    }
}
