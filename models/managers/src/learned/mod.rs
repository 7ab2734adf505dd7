//! Trained networks: what they read, how they are stored, and the search that they guide.
//!
//! `aem-train` fits them with libtorch. Everything here runs without it.

mod file;
mod model;
mod network;
mod search;
mod vocabulary;

pub use self::model::{About, Iteration, Model};
pub use self::network::{Evaluator, Head, Layer, Network, Networks, Role};
pub use self::search::{Branch, Searcher, Tree};
pub use self::vocabulary::{Encoder, Vocabulary};
