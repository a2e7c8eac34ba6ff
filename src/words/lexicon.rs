//! Joins several vocabularies into one, and leaves out the rare words.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::Rare;
use super::model::Special;
use crate::Result;
use crate::ngram::{Ids, Vocab, WordList};
use crate::parallel::Job;
use crate::text::{BOS, EOS, UNK};

/// The most memory that `words` words of `bytes` bytes in all need, at any stage of training.
pub fn footprint(words: usize, bytes: usize) -> usize {
    72 * words + 2 * bytes
}

/// The ids of a vocabulary that has its markers.
pub fn ids(vocab: &Vocab) -> Ids {
    let Special { bos, eos, .. } = Special::of(vocab);
    Ids { len: vocab.len(), bos, eos }
}

/// Calls `visit(word, list, count)` for the entries of sorted `lists`, in the order of the words.
pub fn interleave<'a, L: Iterator<Item = (&'a str, u64)>>(
    lists: impl Iterator<Item = L>,
    mut visit: impl FnMut(&'a str, usize, u64),
    job: &Job<'_>,
) -> Result<()> {
    let mut lists: Vec<L> = lists.collect();
    let head = |(at, list): (usize, &mut L)| list.next().map(|it| Reverse((it.0, at, it.1)));
    let mut heads: BinaryHeap<_> = lists.iter_mut().enumerate().filter_map(head).collect();
    for round in 0_u64.. {
        let Some(mut first) = heads.peek_mut() else { break };
        let Reverse((word, at, count)) = *first;
        visit(word, at, count);
        match head((at, &mut lists[at])) {
            Some(next) => *first = next,
            None => drop(PeekMut::pop(first)),
        }
        if round % (1 << 16) == 0 {
            job.check()?;
        }
    }
    Ok(())
}

/// One vocabulary for sorted `lists` of words with counts, and the new id of each of their entries.
pub fn unite<'a, L: ExactSizeIterator<Item = (&'a str, u64)>>(
    lists: Vec<L>,
    rare: Rare,
    job: &Job<'_>,
) -> Result<(Vocab, Vec<Vec<u32>>)> {
    let mut maps: Vec<Vec<u32>> = lists.iter().map(|list| Vec::with_capacity(list.len())).collect();
    let (mut words, mut counts, mut last) = (WordList::default(), Vec::<u64>::new(), None);
    let add = |word, list: usize, count: u64| {
        if last.replace(word) != Some(word) {
            words.push(word);
            counts.extend(rare.is_any().then_some(0));
        }
        maps[list].push(words.len() as u32 - 1);
        counts.last_mut().into_iter().for_each(|sum| *sum = sum.saturating_add(count));
    };
    interleave(lists.into_iter(), add, job)?;
    if !rare.is_any() {
        return Ok((Vocab::new(words.iter()), maps));
    }

    let is_word = |&at: &u32| ![BOS, EOS, UNK].contains(&words.word(at as usize));
    let mut ranked: Vec<u32> = (0..words.len() as u32).filter(is_word).collect();
    ranked.sort_by_key(|&at| Reverse(counts[at as usize]));
    let mut keep = vec![true; words.len()];
    for (rank, at) in ranked.into_iter().enumerate() {
        keep[at as usize] =
            counts[at as usize] >= rare.min_count && rare.max_words.is_none_or(|max| rank < max);
    }
    let vocab = Vocab::new(words.iter().zip(&keep).filter(|it| *it.1).map(|it| it.0));
    let (unk, mut kept) = (Special::of(&vocab).unk, 0..);
    let ids: Vec<u32> =
        keep.iter().map(|&keep| keep.then(|| kept.next()).flatten().unwrap_or(unk)).collect();
    maps.iter_mut().flatten().for_each(|id| *id = ids[*id as usize]);
    Ok((vocab, maps))
}
