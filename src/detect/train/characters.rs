//! Each class's character model, and the one table that holds them all.
//!
//! The models are Kneser-Ney over word *types*, since they are asked only about rare words.

use hashbrown::HashMap;

use super::lexicon::Lexicon;
use crate::Result;
use crate::detect::alphabet::Alphabet;
use crate::detect::model::{Class, groups, width};
use crate::detect::rows::{INLINE, Row, Rows, RowsBuilder};
use crate::detect::spelling::{DENSE_OFFSET, LONGEST, MARGINS, ORDER, UNIT, UNSEEN, extend, root};
use crate::io::Packed;
use crate::ngram::{Counting, Ids, KneserNey, Stream};
use crate::parallel::Job;

/// The commonest words of a class that its character model learns from.
const MAX_TYPES: usize = 150_000;
const BOS: u32 = 0;
const EOS: u32 = 1;

/// What one n-gram adds to the log probability of a word in one class.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    key: u64,
    /// The key of the n-gram without its first letter.
    suffix: u64,
    /// The share of the class's words that have it.
    share: f32,
    weight: f32,
}

/// The terms of a lexicon's character model, order by order; pruned if space is `crowded`.
pub fn terms(
    lexicon: &Lexicon,
    alphabet: &Alphabet,
    crowded: bool,
    job: &Job<'_>,
) -> Result<Vec<Vec<Term>>> {
    let (mut letters, mut known, mut ids) = (MARGINS.to_vec(), HashMap::new(), vec![EOS]);
    let entries = &lexicon.entries[..lexicon.entries.len().min(MAX_TYPES)];
    for entry in entries {
        for letter in alphabet.letters(lexicon.spelling(entry)).take(LONGEST) {
            ids.push(*known.entry(letter).or_insert_with(|| {
                letters.push(letter);
                letters.len() as u32 - 1
            }));
        }
        ids.push(EOS);
    }
    let stream = Stream::of(&ids, Ids { len: letters.len(), bos: BOS, eos: EOS });
    let counts = Counting::new(ORDER, &[0])?.count(stream, job)?;
    // Larger lexicons are pruned harder, so that no class takes much more room than another.
    let types = entries.len() as u64;
    let prune = [0, 0, 1 + types / 100_000, 3 + types / 30_000, 4 + types / 15_000];
    // With few classes there is room for everything.
    let prune = if crowded { prune } else { [0; ORDER] };
    let trie = KneserNey { prune: &prune, bos: BOS, protected: &[] }.smooth(counts, job)?.trie;
    let mut suffixes = Packed::default();

    let nats = |log10: f32| log10 * std::f32::consts::LN_10;
    let mut terms: Vec<Vec<Term>> = Vec::new();
    for (depth, level) in trie.levels.iter().enumerate() {
        let nodes = 0..trie.len(depth);
        let parents = if depth == 0 {
            Vec::new()
        } else {
            suffixes = trie.links(depth, &suffixes, job)?;
            trie.parents(depth, 0..trie.len(depth - 1), nodes.clone())
        };
        let term = |node: usize| {
            let (context, suffix, without) = if depth == 0 {
                (root(lexicon.script), 0, if node == BOS as usize { 0.0 } else { UNSEEN })
            } else {
                let (above, parent, suffix) =
                    (&trie.levels[depth - 1], parents[node], suffixes.get(node) as usize);
                (
                    terms[depth - 1][parent].key,
                    terms[depth - 1][suffix].key,
                    nats(above.prob(suffix) + above.backoff(parent)),
                )
            };
            Term {
                key: extend(context, letters[trie.id(depth, node) as usize]),
                suffix,
                share: level.counts.get(node) as f32 / entries.len() as f32,
                weight: nats(level.prob(node) + level.backoff(node)) - without,
            }
        };
        terms.push(nodes.map(term).collect());
    }
    Ok(terms)
}

/// A row that is still to be stored.
struct Pending {
    key: u64,
    value: f32,
    dense: bool,
    bytes: Vec<u8>,
}

/// Joins the terms of all classes.
pub fn table(mut terms: Vec<Vec<Vec<Term>>>, classes: &[Class], job: &Job<'_>) -> Result<Rows> {
    job.stage("joining", 0);
    let tasks = groups(classes).map(|(_, group)| terms.drain(..group.len()).collect::<Vec<_>>());
    // A class that is alone in its script has no rival to be told from.
    let tasks = tasks.filter(|group| group.len() > 1);
    let mut rows: Vec<Pending> =
        job.map(tasks, |group| join(&group, job))?.into_iter().flatten().collect();
    rows.sort_unstable_by(|a, b| b.value.total_cmp(&a.value).then(a.key.cmp(&b.key)));
    let mut table = RowsBuilder::new(rows.len());
    for Pending { key, dense, bytes, .. } in rows {
        table.insert(
            key,
            if dense { Row::Dense(&bytes) } else { Row::Sparse(bytes.as_chunks().0) },
            false,
        );
    }
    Ok(table.finish())
}

/// The rows of one group.
fn join(group: &[Vec<Vec<Term>>], job: &Job<'_>) -> Result<Vec<Pending>> {
    let width = width(group.len());
    let mut rows = Vec::new();
    // The exact sums behind the dense rows. A suffix is in at least as many classes, so it has one.
    let mut sums: HashMap<u64, Vec<f32>> = HashMap::new();
    for depth in 0..ORDER {
        job.check()?;
        let mut all: Vec<(u64, u8, &Term)> = (0..=u8::MAX)
            .zip(group)
            .flat_map(|(class, terms)| terms[depth].iter().map(move |term| (term.key, class, term)))
            .collect();
        all.sort_unstable_by_key(|entry| u128::from(entry.0) << 8 | u128::from(entry.1));
        for members in all.chunk_by(|a, b| a.0 == b.0) {
            let (key, value) = (members[0].0, members.iter().map(|member| member.2.share).sum());
            let dense = members.len() > INLINE && 3 * members.len() >= width;
            let bytes = if dense {
                let mut sum =
                    sums.get(&members[0].2.suffix).cloned().unwrap_or_else(|| vec![0.0; width]);
                for (_, class, term) in members {
                    sum[usize::from(*class)] += term.weight;
                }
                let bytes = sum
                    .iter()
                    .map(|sum| (sum * UNIT + f32::from(DENSE_OFFSET)).round() as u8)
                    .collect();
                sums.insert(key, sum);
                bytes
            } else {
                let pairs = members
                    .iter()
                    .map(|(_, class, term)| [*class, (term.weight * UNIT).round() as i8 as u8]);
                pairs.filter(|pair| pair[1] != 0).flatten().collect::<Vec<u8>>()
            };
            rows.extend((!bytes.is_empty()).then_some(Pending { key, value, dense, bytes }));
        }
    }
    Ok(rows)
}
