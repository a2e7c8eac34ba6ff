//! Measures what each class's own text looks like to the finished model.

use super::lexicon::Lexicon;
use crate::detect::Model;
use crate::detect::fit::{Profile, RELATIONS, relation};
use crate::detect::spelling::{self, LONGEST, UNIT};

/// The words whose spelling is measured.
const SPELLED: usize = 2000;

/// The profile of the class at place `class` of its group.
pub fn of(lexicon: &Lexicon, class: usize, width: usize, model: &Model) -> Profile {
    let mut shares = [0.0; RELATIONS];
    for entry in &lexicon.entries {
        if let Some(relation) =
            model.words.find(entry.key).map(|it| relation(&model.words, it, class, width))
        {
            shares[relation as usize] += f64::from(entry.frequency);
        }
    }
    let (mut score, mut letters, mut scores) = (0, 0, [0; 256]);
    let rare = &lexicon.entries[lexicon.entries.len() / 2..];
    for word in rare.iter().step_by(rare.len() / SPELLED + 1).map(|entry| lexicon.spelling(entry)) {
        score += spelling::score(
            &model.grams,
            lexicon.script,
            width,
            model.alphabet.letters(word),
            &mut scores,
        );
        score += i32::from(scores[class]);
        letters += model.alphabet.letters(word).take(LONGEST).count() + 1;
    }
    Profile {
        unlisted: (256.0 * lexicon.unlisted(|key| model.words.find(key).is_some())) as u8,
        relations: shares.map(|share| (256.0 * share / shares.iter().sum::<f64>()) as u8),
        surprise: (-32.0 * score as f32 / UNIT / letters as f32) as u8,
    }
}
