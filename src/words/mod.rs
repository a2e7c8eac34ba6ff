//! Word models: training, prediction and listings.

mod corpus;
mod encode;
mod evaluate;
mod listing;
mod model;
mod predict;
mod ranking;
mod train;

pub use corpus::{Corpus, Texts};
pub use evaluate::Evaluation;
pub use model::Model;
pub use predict::{Prediction, Predictions, Query};
pub use train::{Settings, Smoothing};
