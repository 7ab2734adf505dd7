//! A person playing a world.
//!
//! A [`Session`] owns all that it needs, and answers the [`protocol`]'s typed requests. It leaves a
//! [`Playtest`] in an [`Archive`], whose earlier ones say what the present player is likely to enjoy.

mod author_view;
mod cases;
mod playtest;
pub mod protocol;
mod session;
mod storyteller;

pub use self::author_view::Moment;
pub use self::playtest::{Archive, Playtest, Profile, Rating, Ratings, Score};
pub use self::session::{Line, Outcome, PendingReply, Rateable, Rateables, Session, Setup, Voice};
pub use self::storyteller::{Scene, Storyteller};
