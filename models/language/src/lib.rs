//! A world in plain English, with no code for any one world.
//!
//! [`Geography`] works out what the places are, and who and what is where. A `frame` says what part each
//! object has in a move. From those the [`Narrator`] tells the story, and the [`Interpreter`] reads what a
//! player types.

mod english;
mod frame;
mod geography;
mod read;
mod relations;
mod tell;
mod title;

pub use english::Aside;
pub use geography::{Geography, Way, Whereabouts};
pub use read::{Dialogue, Interpreter, Meaning, SpeechAct};
pub use tell::Narrator;
