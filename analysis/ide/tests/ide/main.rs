//! Each feature, on the smallest world that shows it.

mod fixes;
mod fixture;
mod names;
mod pairing;
mod plans;
mod play;
mod settings;
