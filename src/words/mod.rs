//! Word models: training, prediction, scoring and ARPA files.

mod arpa;
mod corpus;
mod encode;
mod evaluate;
mod generate;
mod listing;
mod model;
mod predict;
mod ranking;
mod report;
mod score;
mod spellings;
mod train;

pub use arpa::is_arpa_name;
pub use corpus::{Corpus, Texts};
pub use evaluate::Evaluation;
pub use generate::Sampling;
pub use model::Model;
pub use predict::{Prediction, Predictions, Query, Score};
pub use report::Report;
pub use score::{Ends, Scorer, TokenScore, Totals};
pub use train::{Settings, Smoothing};
