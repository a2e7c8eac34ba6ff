//! A model together with the user's choices: which languages, and how sure to be.

use std::ops::Range;

use super::lone::Odds;
use super::model::{Model, groups, width};
use super::rows::Scores;
use super::{UNDETERMINED, codes};
use crate::{Error, Result};

/// The starting score of a class that may not be chosen.
pub const EXCLUDED: i16 = i16::MIN;

/// A place among a model's languages, or `None` for a text without language.
pub type Language = Option<usize>;

/// The classes of one script.
#[derive(Clone, Debug)]
pub struct Group {
    pub script: u8,
    pub classes: Range<usize>,
    /// The length of its dense rows.
    pub width: usize,
    /// Each class's score before any word: its log prior, or [`EXCLUDED`].
    pub start: Scores,
    /// The same, in the form for a text of one word.
    pub odds: Odds,
    /// The classes that do not stand for a language of their own. A second spelling comes with
    /// the first class of its language, and examples of junk with none.
    pub aliases: Vec<(usize, Option<usize>)>,
}

impl Group {
    /// The first class with the same language as `class`.
    pub fn first_class(&self, class: usize) -> usize {
        self.aliases.iter().find(|it| it.0 == class).and_then(|it| it.1).unwrap_or(class)
    }

    /// All the classes with that language.
    pub fn classes_of(&self, class: usize) -> impl Iterator<Item = usize> {
        let first = self.first_class(class);
        self.aliases.iter().filter(move |it| it.1 == Some(first)).map(|it| it.0).chain([first])
    }
}

/// Identifies languages. It never changes, and threads may share it.
#[derive(Clone, Debug)]
pub struct Detector {
    pub(super) model: Model,
    /// The groups with a language that may be chosen.
    pub(super) groups: Vec<Group>,
    /// For each script, its place in `groups`, or 255.
    group_of: [u8; 256],
    /// The languages that may be chosen, the most widely written first.
    pub(super) chosen: Vec<usize>,
    pub(super) restricted: bool,
    pub(super) min_confidence: f64,
    /// The label of examples without language, if the model had any.
    junk: Option<usize>,
}

impl Detector {
    /// Chooses among `languages`, or all, and answers `und` below `min_confidence`.
    pub fn new(model: Model, languages: Option<&[String]>, min_confidence: f64) -> Result<Self> {
        Self::check_confidence(min_confidence)?;
        let junk = model.languages.iter().position(|code| code == UNDETERMINED);
        let mut rarity = vec![u8::MAX; model.languages.len()];
        for class in &model.classes {
            rarity[class.language] = rarity[class.language].min(class.rarity);
        }
        let mut chosen: Vec<usize> =
            (0..rarity.len()).filter(|&language| Some(language) != junk).collect();
        chosen.sort_by_key(|&language| rarity[language]);
        let all = chosen.len();
        if let Some(languages) = languages {
            let wanted = find_all(languages, &model.languages, &chosen)?;
            chosen.retain(|language| wanted.contains(language));
        }

        let mut allowed = vec![false; rarity.len()];
        for &language in &chosen {
            allowed[language] = true;
        }
        let (mut kept, mut group_of) = (Vec::new(), [u8::MAX; 256]);
        for (script, classes) in groups(&model.classes) {
            let (members, mut start) = (&model.classes[classes.clone()], [EXCLUDED; 256]);
            for (start, class) in start.iter_mut().zip(members) {
                if allowed[class.language] || Some(class.language) == junk {
                    *start = -i16::from(class.rarity);
                }
            }
            if members.iter().any(|class| allowed[class.language]) {
                group_of[usize::from(script)] = kept.len() as u8;
                let first = |class: usize| {
                    let language = Some(members[class].language).filter(|&it| Some(it) != junk)?;
                    members.iter().position(|other| other.language == language)
                };
                let aliases = (0..members.len()).map(|class| (class, first(class)));
                let aliases = aliases.filter(|it| it.1 != Some(it.0)).collect();
                let (width, odds) = (width(classes.len()), Odds::new(&start));
                kept.push(Group { script, classes, width, start, odds, aliases });
            }
        }
        let restricted = chosen.len() < all;
        Ok(Self { model, groups: kept, group_of, chosen, restricted, min_confidence, junk })
    }

    /// Fails unless a threshold of confidence lies from 0 to 1.
    pub fn check_confidence(threshold: f64) -> Result<()> {
        let problem = format!("the minimum confidence must be from 0 to 1, not {threshold}");
        if (0.0..=1.0).contains(&threshold) { Ok(()) } else { Err(Error::Argument(problem)) }
    }

    /// The answers that `codes` name, `und` among them.
    pub fn find_all(&self, codes: &[String]) -> Result<Vec<Language>> {
        let known: Vec<String> = codes.iter().filter(|it| *it != UNDETERMINED).cloned().collect();
        let mut found = vec![None; codes.len() - known.len()];
        if found.is_empty() || !known.is_empty() {
            found.extend(
                find_all(&known, &self.model.languages, &self.chosen)?.into_iter().map(Some),
            );
        }
        Ok(found)
    }

    /// The model, with all its languages.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The codes of all the model's labels. A [`Language`] is a place in this list.
    pub fn codes(&self) -> &[String] {
        &self.model.languages
    }

    /// The code of an answer.
    pub fn code(&self, language: Language) -> &str {
        language.map_or(UNDETERMINED, |language| &self.model.languages[language])
    }

    /// The codes of the languages that may be chosen, sorted.
    pub fn languages(&self) -> Vec<&str> {
        let mut codes: Vec<&str> =
            self.chosen.iter().map(|&language| self.code(Some(language))).collect();
        codes.sort_unstable();
        codes
    }

    /// Whether some of the model's languages may not be chosen.
    pub fn is_restricted(&self) -> bool {
        self.restricted
    }

    /// The confidence below which the answer is `und`.
    pub fn min_confidence(&self) -> f64 {
        self.min_confidence
    }

    /// The group of a script, if it has a language that may be chosen.
    #[inline]
    pub(super) fn group(&self, script: u8) -> Option<&Group> {
        self.groups.get(usize::from(self.group_of[usize::from(script)]))
    }

    /// The answer that a class of `group` stands for.
    #[inline(always)]
    pub(super) fn language(&self, group: &Group, class: usize) -> Language {
        let class = self.model.classes[group.classes.clone()].get(class)?;
        Some(class.language).filter(|&language| Some(language) != self.junk)
    }
}

fn find_all(wanted: &[String], known: &[String], by_prior: &[usize]) -> Result<Vec<usize>> {
    if wanted.is_empty() {
        return Err(Error::Argument("name at least one language to choose among".into()));
    }
    let find = |code: &String| {
        codes::position(code, known).filter(|language| by_prior.contains(language)).ok_or_else(
            || {
                let known: Vec<&str> = by_prior.iter().map(|&language| &*known[language]).collect();
                let nearest = codes::nearest(code, &known).unwrap_or_default();
                let name = codes::name(nearest).map(|it| format!(" ({it})")).unwrap_or_default();
                Error::Argument(format!(
                    "unknown language {code:?}; did you mean {nearest:?}{name}?"
                ))
            },
        )
    };
    wanted.iter().map(find).collect()
}
