//! Each feature, on the smallest world that shows it.

mod baseline;
mod causes;
mod claims;
mod editor;
mod fixes;
mod fixture;
mod games;
mod incremental;
mod limits;
mod losses;
mod names;
mod narrative;
mod network;
mod numbers;
mod pairing;
mod plans;
mod play;
mod plot;
mod settings;
mod tracking;
mod witnesses;
mod wording;
