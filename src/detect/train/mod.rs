//! From a folder of texts and word lists to a detector.

mod characters;
mod dictionary;
mod folder;
mod lexicon;
mod profile;

use std::collections::HashMap;
use std::path::Path;

use super::alphabet::Alphabet;
use super::fit::Profile;
use super::model::{Class, MAX_GROUP, Model, groups, width};
use super::spelling::UNIT;
use super::{UNDETERMINED, codes};
use crate::io::{Decoding, display_name};
use crate::parallel::Job;
use crate::{Error, Result};

pub use folder::files;

/// Up to this many labels, the character models keep all their n-grams.
const UNPRUNED_LABELS: usize = 12;

/// The choices of training.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// How often each label or language is expected, relative to the others. The default is 1.
    pub priors: HashMap<String, f64>,
    /// How much the files of each subfolder count, relative to the others. The default is 1.
    pub weights: HashMap<String, f64>,
    /// How the files are read.
    pub decoding: Decoding,
}

impl Model {
    /// Trains on every file below `folder`, each named by its label. Also returns notes.
    pub fn train(folder: &Path, recipe: &Recipe, job: &Job<'_>) -> Result<(Self, Vec<String>)> {
        let (labels, notes) = folder::labels(folder, recipe)?;
        let alphabet = Alphabet::current();
        job.stage("reading", labels.len() as u64);
        let learned = job.map(&labels, |label| {
            let lexicons =
                job.nested(|job| lexicon::read(label, &alphabet, recipe.decoding, job))?;
            let with_terms = |lexicon| {
                let terms = job.nested(|job| {
                    characters::terms(&lexicon, &alphabet, labels.len() > UNPRUNED_LABELS, job)
                })?;
                Ok((label, lexicon, terms))
            };
            job.advance(1);
            lexicons.into_iter().map(with_terms).collect::<Result<Vec<_>>>()
        })?;
        let mut learned: Vec<_> = learned.into_iter().flatten().collect();
        learned.sort_by_key(|class| class.1.script);

        let mut languages: Vec<String> =
            labels.iter().map(|label| label.language.clone()).collect();
        languages.sort_unstable();
        languages.dedup();
        let highest = labels.iter().map(|label| label.prior).fold(0.0, f64::max);
        let class = |(label, lexicon, _): &(&folder::Label, lexicon::Lexicon, _)| Class {
            language: languages.binary_search(&label.language).expect("every label is listed"),
            script: lexicon.script,
            rarity: ((highest / label.prior).ln() as f32 * UNIT).round() as u8,
            profile: Profile::default(),
        };
        let classes: Vec<Class> = learned.iter().map(class).collect();
        if groups(&classes).any(|group| group.1.len() > MAX_GROUP) {
            let problem = format!("more than {MAX_GROUP} labels share one script; leave some out");
            return Err(Error::file(&display_name(folder), problem));
        }

        let (mut lexicons, terms): (Vec<_>, Vec<_>) =
            learned.into_iter().map(|it| (it.1, it.2)).unzip();
        for (lexicon, class) in lexicons.iter_mut().zip(&classes) {
            // Examples of junk show how it is spelled; the words themselves never come again.
            if languages[class.language] == UNDETERMINED {
                lexicon.forget_words();
            }
        }
        let grams = characters::table(terms, &classes, job)?;
        let words = dictionary::table(&lexicons, &classes, &alphabet, &grams, job)?;
        let mut model = Self { alphabet, languages, classes, words, grams };
        let places = groups(&model.classes)
            .flat_map(|(_, group)| (0..group.len()).zip(std::iter::repeat(group.len())));
        let profiles = job.map(lexicons.iter().zip(places), |(lexicon, (class, classes))| {
            Ok(profile::of(lexicon, class, width(classes), &model))
        })?;
        for (class, profile) in model.classes.iter_mut().zip(profiles) {
            class.profile = profile;
        }
        Ok((model, notes))
    }
}
