//! A person playing a world.
//!
//! A [`Session`] owns all that it needs, and answers the [`protocol`]'s typed requests. It leaves a
//! [`Playtest`] in an [`Archive`], whose earlier ones say what the present player is likely to enjoy.
//! Its [`Setup`] can be exported, for a game to run with no files and no analysis.

mod archive;
mod author_view;
mod cases;
mod export;
mod playtest;
pub mod protocol;
mod session;
mod storyteller;

pub use self::archive::Archive;
pub use self::author_view::Moment;
pub use self::playtest::{Playtest, Profile, Rating, Ratings, Score};
pub use self::session::{
    Alteration, Answer, Journal, Line, Outcome, PendingReply, Rateable, Rateables, SavedGame,
    Session, Setup, Voice,
};
pub use self::storyteller::{Scene, Storyteller};
