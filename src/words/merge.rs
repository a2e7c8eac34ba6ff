//! Adds up the counts of several models.

use super::lexicon::{self, footprint, interleave};
use super::{Model, Rare, Settings, Smoothing};
use crate::ngram::{Counting, Leaves, Source, Vocab};
use crate::parallel::Job;
use crate::{Error, Result};

/// The settings of a merged model that its inputs do not decide.
#[derive(Clone, Debug)]
pub struct Merging {
    /// The order, if it is to be lower than that of the inputs.
    pub order: Option<usize>,
    /// The pruning thresholds.
    pub prune: Vec<u64>,
    /// How words are ranked and scored.
    pub smoothing: Smoothing,
    /// Which words become `<unk>`.
    pub rare: Rare,
}

impl Model {
    /// The model that training on the texts of all the named `inputs` would give.
    pub fn merge(
        inputs: Vec<(String, Self)>,
        merging: &Merging,
        job: &Job<'_>,
    ) -> Result<(Self, Vec<String>)> {
        let settings = merged_settings(&inputs, merging)?;
        let models: Vec<Self> = inputs.into_iter().map(|input| input.1).collect();
        let (vocab, maps) = unite_models(&models, merging.rare, job)?;
        let (counting, ids) = (settings.counted(), lexicon::ids(&vocab));
        let tries: Vec<_> = models.iter().map(|model| &model.trie).collect();
        let runs =
            counting.scatter(&Leaves::new(&tries, &maps, counting.order(), ids), ids, job)?;
        drop((models, maps));
        let levels = counting.count_runs(runs, ids, Leaves::WEIGHTED, job)?;
        Self::estimate(settings, vocab, levels, Vec::new(), job)
    }

    /// Why the model's counts are not all those of its text, if they are not.
    fn loss(&self) -> Option<&'static str> {
        if self.settings.smoothing == Smoothing::Arpa {
            Some("a model from an ARPA file has no counts; train one from the text with --prune 0")
        } else if self.settings.counting.prune().iter().any(|&threshold| threshold > 0) {
            Some("this model is pruned, so some counts are lost; train it again with --prune 0")
        } else if self.settings.rare.is_any() {
            Some(
                "this model's rare words are pruned to <unk>; train it again without --min-count \
                 and --vocab-size, and give those to merge",
            )
        } else {
            None
        }
    }
}

fn merged_settings(inputs: &[(String, Model)], merging: &Merging) -> Result<Settings> {
    let Some((first_name, first)) = inputs.first() else {
        return Err(Error::Argument("name at least one model to merge".into()));
    };
    let tokenizer = |model: &Model| {
        let tokenizer = model.settings.tokenizer;
        let paragraphs = if tokenizer.paragraphs { " with --paragraphs" } else { "" };
        format!("tokenizer {}{paragraphs}", tokenizer.splitter.name())
    };
    let traits = |model: &Model| [format!("order {}", model.order()), tokenizer(model)];
    for (name, model) in inputs {
        model.loss().map_or(Ok(()), |loss| Err(Error::file(name, loss)))?;
        if let Some((own, other)) = traits(model).iter().zip(traits(first)).find(|it| *it.0 != it.1)
        {
            let problem = format!("this has {own}, but {first_name} has {other}; train them alike");
            return Err(Error::file(name, problem));
        }
    }
    let counts = inputs.iter().flat_map(|input| input.1.trie.levels[0].counts.iter());
    if counts.map(u128::from).sum::<u128>() > 1 << 63 {
        return Err(Error::Argument(
            "the counts add up to more than 2^63; merge fewer models".into(),
        ));
    }
    let order = merging.order.unwrap_or(first.order());
    if order > first.order() {
        let problem = format!("this has order {}, so merging cannot give {order}", first.order());
        return Err(Error::file(first_name, problem));
    }
    Ok(Settings {
        tokenizer: first.settings.tokenizer,
        counting: Counting::new(order, &merging.prune)?,
        smoothing: merging.smoothing,
        rare: merging.rare,
    })
}

/// One vocabulary for `models`, and for each of them the new id of each of its ids.
fn unite_models(models: &[Model], rare: Rare, job: &Job<'_>) -> Result<(Vocab, Vec<Vec<u32>>)> {
    let lists = || models.iter().map(|it| it.vocab.words().zip(it.trie.levels[0].counts.iter()));
    // The limit must be asked before the vocabulary is made, so this takes a walk of its own.
    if let Some(memory) = job.memory() {
        let (mut bytes, mut last) = (0, None);
        let add = |word, _, _| {
            let is_new = last.replace(word) != Some(word);
            bytes += size_of::<u32>() + if is_new { footprint(1, str::len(word)) } else { 0 };
        };
        interleave(lists(), add, job)?;
        memory.demand(bytes)?;
    }
    lexicon::unite(lists().collect(), rare, job)
}
