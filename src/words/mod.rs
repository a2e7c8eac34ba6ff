//! Word models: training, prediction, scoring and ARPA files.

mod arpa;
mod cache;
mod cluster;
mod corpus;
mod encode;
mod evaluate;
mod generate;
mod lexicon;
mod listing;
mod merge;
mod model;
mod predict;
mod ranking;
mod report;
mod resolver;
mod score;
mod sentences;
mod settings;
mod spellings;
mod train;

pub use arpa::is_arpa_name;
pub use cluster::Plan;
pub use corpus::{Corpus, Review, Texts};
pub use evaluate::Evaluation;
pub use generate::Sampling;
pub use listing::Listing;
pub use merge::Merging;
pub use model::Model;
pub use predict::{Prediction, Predictions, Query, Score};
pub use report::Report;
pub use score::{Ends, Scorer, Scoring, TokenScore, Totals};
pub use sentences::sentences;
pub use settings::{Rare, Settings, Smoothing};
