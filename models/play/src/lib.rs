//! A person playing a world: the [`Session`], the [`Playtest`] that it leaves, and what earlier ones
//! say of the present player's taste.

mod cases;
mod insight;
mod playtest;
mod session;

pub use insight::{Insight, Moment};
pub use playtest::{Archive, Playtest, Profile, Rating, Ratings, Score};
pub use session::{Event, Outcome, Session, Thought, Voice};
