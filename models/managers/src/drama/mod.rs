//! Drama management: stories as sequences of plot points, how good one is, and how to steer towards good ones.
//!
//! A [`Telling`] is the story so far. The [`Stage`] says which plot points can come next, by a search
//! of the world's moves. The [`Director`] searches over those to choose an intervention.

mod director;
mod divergence;
mod plot;
mod quality;
mod race;
mod stage;
mod survey;
mod telling;

pub use self::director::{Director, Effort, Purpose};
pub use self::plot::{Lever, Plot, Points};
pub use self::quality::Taste;
pub use self::stage::{Scene, Stage, Step};
pub use self::survey::Survey;
pub use self::telling::Telling;
