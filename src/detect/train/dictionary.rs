//! Works out in advance what each common word counts for each class.
//!
//! A class's probability of a word mixes its frequency with its character model. A row keeps the
//! best few classes, as far as each lies above the best of those left out.

use smallvec::SmallVec;

use super::lexicon::Lexicon;
use crate::Result;
use crate::detect::alphabet::Alphabet;
use crate::detect::model::{CLIP, Class, groups, width};
use crate::detect::rows::{INLINE, Row, Rows, RowsBuilder};
use crate::detect::spelling::{self, UNIT};
use crate::parallel::Job;

/// The size of a full dictionary.
const BUDGET_BYTES: usize = 25_700_000;
/// Words at least this frequent keep this many classes; rarer ones keep those that fit a slot.
const KEPT_CLASSES: [(f32, usize); 2] = [(5e-4, usize::MAX), (5e-5, 7)];
/// How far, in nats, the classes left out of a row are taken to lie below the best of them.
const LEFT_OUT_GAP: f32 = 2.0;

/// A word of one class: its key, the class, and its place in that class's lexicon.
type Sighting = (u64, u8, u32);

/// A row that may be stored.
struct Candidate {
    key: u64,
    /// How much listing it is worth for each byte that it takes.
    value: f32,
    /// Whether it is a function word of some language.
    common: bool,
    dense: bool,
    bytes: SmallVec<[u8; 16]>,
}

impl Candidate {
    fn row(&self) -> Row<'_> {
        if self.dense { Row::Dense(&self.bytes) } else { Row::Sparse(self.bytes.as_chunks().0) }
    }

    fn size(&self) -> usize {
        RowsBuilder::BYTES_PER_KEY + self.row().extra_bytes()
    }
}

/// The dictionary of the words that are most worth listing.
pub fn table(
    lexicons: &[Lexicon],
    classes: &[Class],
    alphabet: &Alphabet,
    grams: &Rows,
    job: &Job<'_>,
) -> Result<Rows> {
    job.stage("listing", lexicons.iter().map(|lexicon| lexicon.entries.len() as u64).sum());
    let mut candidates = Vec::new();
    for (_, members) in groups(classes) {
        let lexicons = &lexicons[members.clone()];
        let novelty = |it: &Lexicon| {
            if it.entries.is_empty() { 0.0 } else { it.unlisted(|_| true).clamp(0.02, 0.6).ln() }
        };
        let novelty = lexicons.iter().map(novelty).collect();
        let group = Group { lexicons, classes: &classes[members], alphabet, grams, novelty };
        let mut sightings: Vec<Sighting> = (0..=u8::MAX)
            .zip(group.lexicons)
            .flat_map(|(class, lexicon)| {
                (0..).zip(&lexicon.entries).map(move |(at, entry)| (entry.key, class, at))
            })
            .collect();
        sightings.sort_unstable_by_key(|it| it.0 << 8 | u64::from(it.1));
        let words: Vec<&[Sighting]> = sightings.chunk_by(|a, b| a.0 == b.0).collect();
        let parts = job.map(words.chunks(job.grain(1 << 12)), |words| {
            job.advance(words.iter().map(|word| word.len() as u64).sum());
            Ok(words.iter().map(|word| group.candidate(word)).collect::<Vec<_>>())
        })?;
        candidates.extend(parts.into_iter().flatten());
    }
    let rank = |(at, it): (u64, &Candidate)| u64::from(!it.value.to_bits()) << 32 | at;
    let mut order: Vec<u64> = (0..).zip(&candidates).map(rank).collect();
    order.sort_unstable();
    job.check()?;
    let mut room = BUDGET_BYTES;
    let fits = |it: &&Candidate| room.checked_sub(it.size()).map(|left| room = left).is_some();
    let chosen: Vec<&Candidate> =
        order.iter().map(|&rank| &candidates[rank as u32 as usize]).take_while(fits).collect();
    let mut table = RowsBuilder::new(chosen.len());
    for candidate in chosen {
        table.insert(candidate.key, candidate.row(), candidate.common);
    }
    Ok(table.finish())
}

struct Group<'a> {
    lexicons: &'a [Lexicon],
    classes: &'a [Class],
    alphabet: &'a Alphabet,
    grams: &'a Rows,
    /// For each class, the log of the weight of its character model.
    novelty: Vec<f32>,
}

/// A log probability for each class of a group.
type Logs = SmallVec<[f32; 256]>;

impl Group<'_> {
    fn log_prior(&self, class: usize) -> f32 {
        -f32::from(self.classes[class].rarity) / UNIT
    }

    fn candidate(&self, sightings: &[Sighting]) -> Candidate {
        let entry = |it: &Sighting| &self.lexicons[usize::from(it.1)].entries[it.2 as usize];
        let spelled =
            self.spelled(self.lexicons[usize::from(sightings[0].1)].spelling(entry(&sightings[0])));
        let (mut logs, mut frequency, mut expected) = (spelled.clone(), 0.0_f32, 0.0);
        for sighting in sightings {
            let (class, own) = (usize::from(sighting.1), entry(sighting).frequency);
            let mixed = (1.0 - self.novelty[class].exp()) * own + logs[class].min(-2.0).exp();
            logs[class] = mixed.max(f32::MIN_POSITIVE).ln();
            frequency = frequency.max(own);
            expected += own * (self.log_prior(class) / 2.0).exp();
        }
        let (dense, bytes) = self.row(&logs, sightings, frequency);
        let mut candidate =
            Candidate { key: sightings[0].0, value: 0.0, common: expected > 7e-4, dense, bytes };
        // A word that spelling alone would give to the right class gains little but speed.
        candidate.value = expected * (0.05 + self.doubt(&logs, &spelled)) / candidate.size() as f32;
        candidate
    }

    /// Each class's log probability of `word` as a word that it has not seen.
    fn spelled(&self, word: &[u32]) -> Logs {
        let (script, mut scores) = (self.classes[0].script, [0; 256]);
        let shift = spelling::score(
            self.grams,
            script,
            width(self.classes.len()),
            self.alphabet.letters(word),
            &mut scores,
        );
        self.novelty
            .iter()
            .zip(scores)
            .map(|(novelty, score)| novelty + (shift + i32::from(score)) as f32 / UNIT)
            .collect()
    }

    /// How likely `spelled` is to miss the class that `logs` favours, from 0 to 1.
    fn doubt(&self, logs: &[f32], spelled: &[f32]) -> f32 {
        let best = |logs: &[f32], other_than| {
            let scored = (0..logs.len())
                .filter(|&class| class != other_than)
                .map(|class| (class, logs[class] + self.log_prior(class)));
            scored.fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best })
        };
        let right = best(logs, usize::MAX).0;
        let lead = spelled[right] + self.log_prior(right) - best(spelled, right).1;
        1.0 / (1.0 + (lead / 2.0).exp())
    }

    /// Whether the row for `logs` is dense, and its bytes. A sparse row has its best class first.
    fn row(
        &self,
        logs: &[f32],
        sightings: &[Sighting],
        frequency: f32,
    ) -> (bool, SmallVec<[u8; 16]>) {
        let best = logs.iter().copied().fold(f32::MIN, f32::max);
        let mut floor = best - f32::from(CLIP) / UNIT;
        let mut near: SmallVec<[(u8, f32); 256]> =
            (0..=u8::MAX).zip(logs.iter().copied()).filter(|it| it.1 > floor).collect();
        let attested = sightings.iter().filter(|it| logs[usize::from(it.1)] > best - 5.0).count();
        let kept = KEPT_CLASSES
            .iter()
            .find(|tier| frequency > tier.0)
            .map_or(INLINE, |tier| tier.1)
            .max(attested);
        // Widely written languages are the ones most worth a place.
        let merit = |it: &(u8, f32)| it.1 + self.log_prior(it.0.into());
        near.sort_unstable_by(|a, b| merit(b).total_cmp(&merit(a)).then(a.0.cmp(&b.0)));
        if let Some(next) = near.get(kept) {
            floor = floor.max(next.1 - LEFT_OUT_GAP);
        }
        let (weight, width) = (|log: f32| ((log - floor) * UNIT).round() as u8, width(logs.len()));
        if kept >= near.len() && 3 * near.len() >= width {
            return (
                true,
                (0..width).map(|class| logs.get(class).map_or(0, |&log| weight(log))).collect(),
            );
        }
        near.truncate(kept);
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        (false, near.iter().flat_map(|&(class, log)| [class, weight(log)]).collect())
    }
}
