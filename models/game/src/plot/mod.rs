//! A story as a sequence of plot points, and how good such a story is.
//!
//! The [`Plot`] is what the story file says. A [`PlotHistory`] is the story so far. The [`PlotGraph`]
//! says which points can come next, by a search of the world's moves.

mod definition;
mod graph;
mod history;
mod quality;
mod set;

pub use self::definition::{Intervention, InterventionId, Plot};
pub use self::graph::{PlotGraph, PlotStep, Successors};
pub use self::history::{PlotHistory, Prospect};
pub use self::quality::Taste;
pub use self::set::SmallSet;
