//! A world in plain English, with no code for any one world.
//!
//! [`Geography`] works out what the places are. The [`Interpreter`] reads what a player types, in two
//! steps: the `lexicon` spots words and key phrases, and `matching` finds the move that they fit. The
//! [`Narrator`] says what happened.

mod advice;
mod english;
mod geography;
mod interpreter;
mod lexicon;
mod matching;
mod narrator;
mod sentence;

pub use english::Aside;
pub use geography::{Geography, Way, Whereabouts};
pub use interpreter::{Interpreter, Meaning, SpeechAct};
pub use narrator::Narrator;
