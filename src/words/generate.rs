//! Samples text from a model.
//!
//! A word is drawn by choosing an order by the total weight of its followers, then a follower,
//! and trying again if a longer context also lists that word. That is exact, and the weights of
//! a group of followers are added up only once.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::Model;
use crate::hardware::mix;
use crate::ngram::Followers;
use crate::parallel::Job;
use crate::{Error, Result};

/// Draws after which the likeliest word is taken. Only odd ARPA models need more than a few.
const ATTEMPTS: usize = 1000;
/// The most memory that urns keep from one call to the next.
const SPARE_BYTES: usize = 64 << 20;

/// How text is sampled.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The same seed gives the same text.
    pub seed: u64,
    /// 1 follows the model, lower is more predictable, and 0 always takes the likeliest word.
    pub temperature: f64,
    /// The most words to add.
    pub max_words: usize,
}

/// The weights of one group of followers.
struct Urn {
    /// The log of their sum.
    log_total: f64,
    /// Their running sum, on any scale.
    running: Vec<f64>,
}

/// The urns of one temperature.
#[derive(Default)]
struct Urns {
    temperature: f64,
    /// By depth and first node.
    filled: HashMap<(usize, usize), Urn>,
    bytes: usize,
}

/// The urns that earlier calls have filled. A call that finds them in use fills its own.
#[derive(Clone, Default)]
pub struct Spare(Arc<Mutex<Urns>>);

impl std::fmt::Debug for Spare {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Spare")
    }
}

struct Sampler<'a> {
    model: &'a Model,
    sampling: Sampling,
    draws: u64,
    urns: &'a mut Urns,
}

impl Model {
    /// `start`, continued to the end of its sentence.
    pub fn generate(&self, start: &str, sampling: Sampling, job: &Job<'_>) -> Result<String> {
        if !(0.0..f64::INFINITY).contains(&sampling.temperature) {
            return Err(Error::Argument(format!(
                "the temperature must be 0 or more, not {}",
                sampling.temperature
            )));
        }
        let (mut spare, mut own) = (self.urns.0.try_lock().ok(), Urns::default());
        let urns = spare.as_deref_mut().unwrap_or(&mut own);
        if urns.temperature.to_bits() != sampling.temperature.to_bits() || urns.bytes > SPARE_BYTES
        {
            *urns = Urns { temperature: sampling.temperature, ..Urns::default() };
        }
        let mut sampler = Sampler { model: self, sampling, draws: 0, urns };
        let (mut sentence, mut text) = (self.current_sentence(start), start.to_owned());
        for _ in 0..sampling.max_words {
            job.check()?;
            let followers = self.followers(&sentence);
            let likeliest = || {
                self.choose(&followers, 0..self.vocab.len() as u32, 1, |id| self.is_spoken(id))
                    .first()
                    .map(|it| it.id)
            };
            let Some(id) =
                sampler.draw(&followers).or_else(likeliest).filter(|&id| id != self.special.eos)
            else {
                break;
            };
            self.settings.tokenizer.join(&mut text, self.spelling(id));
            sentence.push(id);
        }
        Ok(text)
    }

    /// Whether generation may choose this id: a word, or the sentence's end.
    fn is_spoken(&self, id: u32) -> bool {
        id == self.special.eos || !self.special.all.contains(&id)
    }
}

impl Sampler<'_> {
    /// A number from 0 up to 1.
    fn uniform(&mut self) -> f64 {
        self.draws += 1;
        let state = mix(self.sampling.seed ^ 0xA076_1D64_78BD_642F, 0x9E37_79B9_7F4A_7C15)
            .wrapping_add(self.draws.wrapping_mul(0xA076_1D64_78BD_642F));
        (mix(state, state ^ 0xE703_7ED1_A0B4_28DB) >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn draw(&mut self, followers: &[Followers]) -> Option<u32> {
        let (model, temperature) = (self.model, self.sampling.temperature);
        let (mut orders, mut backoff) = (Vec::new(), 0.0);
        for (depth, group) in followers.iter().enumerate().rev().filter(|_| temperature > 1e-6) {
            let key = (depth, group.nodes.start);
            if !group.nodes.is_empty() {
                let Urns { filled, bytes, .. } = self.urns;
                let urn = filled.entry(key).or_insert_with(|| {
                    *bytes += 8 * group.nodes.len() + 2 * size_of::<Urn>();
                    urn(model, depth, group, temperature)
                });
                orders.extend(urn.log_total.is_finite().then_some((key, urn.log_total + backoff)));
            }
            // Counts of different orders cannot be compared, so the longest context decides.
            if !model.has_probabilities() && !orders.is_empty() {
                break;
            }
            backoff += f64::from(group.backoff) * std::f64::consts::LN_10 / temperature;
        }
        let by_order = accumulate(orders.iter().map(|order| order.1).collect());
        for _ in (0..ATTEMPTS).take_while(|_| by_order.log_total.is_finite()) {
            let key @ (depth, first) = orders[by_order.pick(self.uniform())].0;
            let share = self.uniform();
            let id = model.trie.id(depth, first + self.urns.filled[&key].pick(share));
            if !model.trie.follows_longer(followers, depth, id) {
                return Some(id);
            }
        }
        None
    }
}

fn urn(model: &Model, depth: usize, group: &Followers, temperature: f64) -> Urn {
    let level = &model.trie.levels[depth];
    let log = |node| match model.has_probabilities() {
        _ if !model.is_spoken(model.trie.id(depth, node)) => f64::NEG_INFINITY,
        true => f64::from(level.prob(node)) * std::f64::consts::LN_10 / temperature,
        false => (level.counts.get(node) as f64).ln() / temperature,
    };
    accumulate(group.nodes.clone().map(log).collect())
}

/// The urn whose weights have these logs.
fn accumulate(mut logs: Vec<f64>) -> Urn {
    let (highest, mut sum) = (logs.iter().copied().fold(f64::NEG_INFINITY, f64::max), 0.0);
    for log in &mut logs {
        sum += (*log - highest).exp();
        *log = sum;
    }
    Urn { log_total: highest + sum.ln(), running: logs }
}

impl Urn {
    /// The place at which the running sum passes `share` of the whole.
    fn pick(&self, share: f64) -> usize {
        let last = self.running.len() - 1;
        self.running[..last].partition_point(|&sum| sum <= share * self.running[last])
    }
}
