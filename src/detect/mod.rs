//! The language detector: words first, characters behind them.
//!
//! A *class* is one language in one script, and a *group* is all the classes of a script. A text
//! is scored only within the group of its main script. `docs/architecture.md` explains the model.

mod alphabet;
mod codes;
mod confidence;
mod detector;
mod fit;
mod lone;
mod model;
mod noise;
mod report;
mod rows;
mod sample;
mod scan;
mod score;
mod script;
mod spans;
mod spelling;
mod train;

pub use detector::{Detector, Language};
pub use model::Model;
pub use report::{Report, shown_confidence};
pub use sample::{excerpt, read_excerpt, read_excerpt_of};
pub use train::{Recipe, files as training_files};

/// The answer for a text without language, and the label of examples of such text.
pub const UNDETERMINED: &str = "und";
