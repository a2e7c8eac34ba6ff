//! Scores a text: by the dictionary, then by spelling for as long as the answer is in doubt.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::alphabet::{LATIN, Word};
use super::detector::{EXCLUDED, Group};
use super::model::CLIP;
use super::rows::{Row, Scores, Slot};
use super::sample::{self, WINDOW};
use super::{Detector, Language, noise, spelling};

/// Words scored at most, which keeps a score within 16 bits.
const MAX_WORDS: usize = 320;
/// Windows read from a long text: at first, and when those leave doubt.
const WINDOWS: [usize; 2] = [6, 30];
/// The lead, in score units, that further words are unlikely to overturn.
const DECISIVE: i16 = 64;

thread_local! {
    static SCRATCH: RefCell<(Vec<Word>, Vec<u32>)> = RefCell::default();
}

/// What a text's words say about the classes of its main script.
pub struct Evidence<'a> {
    pub group: &'a Group,
    pub scores: Scores,
    pub best: usize,
    /// How far the best class is ahead of the next.
    pub lead: i16,
    /// The dictionary's row for each word of the script, in order.
    pub rows: SmallVec<[Option<Row<'a>>; 48]>,
    /// The script's share of the text.
    pub share: f32,
}

/// The highest score.
#[inline]
pub fn highest(scores: &[i16]) -> i16 {
    scores.iter().fold(i16::MIN, |high, &score| high.max(score))
}

impl Evidence<'_> {
    #[inline]
    fn find_best(&mut self) {
        let scores = &mut self.scores[..self.group.width];
        let high = highest(scores);
        let first = |best: i16, (class, &score)| best.min(if score == high { class } else { i16::MAX });
        self.best = (0_i16..256).zip(&*scores).fold(i16::MAX, first) as usize;
        scores[self.best] = EXCLUDED;
        self.lead = high.saturating_sub(highest(scores));
        scores[self.best] = high;
    }
}

impl Detector {
    /// The language of a text given as code points, which may be overwritten.
    pub fn detect(&self, text: &mut [u32]) -> Language {
        self.examine(text, |evidence| {
            let sure = self.min_confidence <= 0.0 || self.probabilities(evidence)[0].1 >= self.min_confidence;
            self.language(evidence.group, evidence.best).filter(|_| sure)
        })
    }

    /// Passes the evidence of `text` to `conclude`, unless it has no word in a known script.
    #[inline]
    pub(super) fn examine<R>(&self, text: &mut [u32], conclude: impl Fn(&Evidence<'_>) -> Option<R>) -> Option<R> {
        let [few, many] = WINDOWS;
        let is_long = |text: &[u32], windows| text.len() > (windows + 2) * WINDOW;
        SCRATCH.with_borrow_mut(|(words, sample)| {
            let mut text = if is_long(text, few) { sample::without_markup(text, &self.model.alphabet) } else { text };
            if is_long(text, few) {
                sample::windows(text, few, sample);
                // A clear answer from every part of the text leaves little for the rest to change.
                let clear = |it: &Evidence<'_>| it.share > 0.8 && it.rows.len() >= 5 * few && usize::try_from(it.lead).is_ok_and(|lead| lead >= 10 * it.rows.len());
                if let Some(evidence) = self.weigh(sample, words).filter(clear) {
                    return conclude(&evidence);
                }
                if is_long(text, many) {
                    sample::windows(text, many, sample);
                    if let Some(evidence) = self.weigh(sample, words).filter(|it| it.rows.len() >= 2 * many) {
                        return conclude(&evidence);
                    }
                    // The windows fell on numbers, links or blanks, so look for the words.
                    text = sample::only_words(text, &self.model.alphabet);
                }
                if is_long(text, many) {
                    sample::windows(text, many, sample);
                    text = sample;
                }
            }
            conclude(self.weigh(text, words).as_ref()?)
        })
    }

    fn weigh(&self, text: &mut [u32], room: &mut Vec<Word>) -> Option<Evidence<'_>> {
        let words = noise::words(text, &self.model.alphabet, room);
        for word in &*words {
            self.model.words.prefetch(word.key);
        }
        let (group, share, words) = self.main_script(text, words)?;
        let mut evidence = Evidence { group, scores: group.start, best: 0, lead: 0, rows: SmallVec::new(), share };
        evidence.rows.extend(words.iter().map(|&word| self.listed(group, word)));
        let mut unlisted = 0;
        for row in &evidence.rows {
            match row {
                Some(row) => row.add_to(&mut evidence.scores),
                None => unlisted += 1,
            }
        }
        evidence.find_best();
        let mut spelled = [0; 256];
        for (at, &word) in words.iter().enumerate() {
            if unlisted == 0 || evidence.lead >= DECISIVE.min(CLIP) + 8 * unlisted {
                break;
            }
            if evidence.rows[at].is_none() {
                self.spell(group, &text[word.span()], &mut spelled);
                for (score, spelled) in evidence.scores[..group.width].iter_mut().zip(spelled) {
                    *score = score.saturating_add(spelled);
                }
                evidence.find_best();
                unlisted -= 1;
            }
        }
        Some(evidence)
    }

    /// The dictionary's row for `word`, unless it says nothing of the languages to choose among.
    #[inline]
    pub(super) fn listed(&self, group: &Group, word: Word) -> Option<Row<'_>> {
        let row = self.model.words.row(self.model.words.find(word.key)?, group.width);
        match row {
            Row::Sparse(pairs) if self.restricted => {
                let allowed = |pair: &[u8; 2]| pair[1] > 0 && group.start[usize::from(pair[0])] != EXCLUDED;
                pairs.iter().any(allowed).then_some(row)
            }
            _ => Some(row),
        }
    }

    /// Sets `scores` to what an unlisted word counts for each class: from 0 to [`CLIP`].
    #[inline]
    pub(super) fn spell(&self, group: &Group, word: &[u32], scores: &mut Scores) {
        spelling::score(&self.model.grams, group.script, group.width, self.model.alphabet.letters(word), scores);
        let scores = &mut scores[..group.width];
        for (score, &start) in scores.iter_mut().zip(&group.start) {
            *score = if start == EXCLUDED { EXCLUDED } else { *score };
        }
        let floor = highest(scores).saturating_sub(CLIP);
        for score in scores {
            *score = score.saturating_sub(floor).max(0);
        }
    }

    /// The group of the script that carries the text, its share, and up to [`MAX_WORDS`] words in it.
    #[inline]
    fn main_script<'a>(&self, text: &[u32], words: &'a mut [Word]) -> Option<(&Group, f32, &'a [Word])> {
        let group = |script: u8| self.groups.get(usize::from(self.group_of[usize::from(script)]));
        let (mut script, mut share, mut len) = (words.first()?.script(), 1.0, words.len());
        if words.iter().any(|word| word.script() != script) {
            let mut weights = SmallVec::<[(u8, f32); 4]>::new();
            for &word in &*words {
                let weight = self.weight_in_script(text, word);
                match weights.iter_mut().find(|entry| entry.0 == word.script()) {
                    Some(entry) => entry.1 += weight,
                    None => weights.push((word.script(), weight)),
                }
            }
            let candidates = weights.iter().filter(|entry| !self.restricted || group(entry.0).is_some());
            let main = candidates.max_by(|a, b| a.1.total_cmp(&b.1))?;
            (script, share, len) = (main.0, main.1 / weights.iter().map(|entry| entry.1).sum::<f32>(), 0);
            for at in 0..words.len() {
                words[len] = words[at];
                len += usize::from(words[at].script() == script);
            }
        }
        if len > MAX_WORDS {
            (0..MAX_WORDS).for_each(|at| words[at] = words[at * len / MAX_WORDS]);
        }
        Some((group(script)?, share, &words[..len.min(MAX_WORDS)]))
    }

    /// How much a word says that its script is the text's own.
    ///
    /// Every script borrows names and terms in Latin letters, so those say little; Latin text
    /// shows itself by its function words. A lone letter of any script is often just a symbol.
    pub(super) fn weight_in_script(&self, text: &[u32], word: Word) -> f32 {
        let letters = word.span().len() as f32;
        if self.model.alphabet.stands_alone(text[word.start as usize]) {
            0.6
        } else if word.script() != LATIN {
            // A script without spaces has several words in each run of letters.
            if letters > 1.0 { (letters / 7.0).max(1.0) } else { 0.2 }
        } else if letters > 1.0 && self.model.words.find(word.key).is_some_and(Slot::is_flagged) {
            1.2
        } else {
            0.25
        }
    }
}
