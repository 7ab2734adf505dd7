//! Lifted world to ground task, and what can be proved of it. The engine knows no file and no span.
//!
//! [`ground`] makes the [`Task`], and [`analyse`] climbs a ladder of methods on it, cheapest first.
//!
//! Imports point one way. Each line uses only those above it:
//!
//! - `relation`, `lists`, `task`, `budget`, `report`: the data;
//! - `mutexes`, `ground`, `traps`, `diagnose`, `explain`, `explicit`, `detect`, `search`, `symbolic`, `reduce`,
//!   `hunt`, `survey`, `witnesses`, `cause`, `forfeits`, `replay`, `network`: the methods, each using only those before it;
//! - `ladder`: which of them is tried when; and `classifiers`, which stores what they have solved;
//! - `intentions`, `claims`, `plot`, `chart`: questions that take several climbs;
//! - `analysis`: all of it, for one world; and `recheck`, which proves again what held before an edit.

mod analysis;
mod budget;
mod cause;
pub mod chart;
mod claims;
mod classifiers;
mod detect;
mod diagnose;
mod explain;
mod explicit;
mod forfeits;
mod ground;
mod hunt;
mod intentions;
mod ladder;
mod lists;
mod mutexes;
pub mod network;
mod plot;

mod recheck;
mod reduce;
mod relation;
mod replay;
pub mod report;
mod search;
mod survey;
mod symbolic;
pub mod task;
mod traps;
mod witnesses;

pub use analysis::{analyse, analyse_for_play, analyse_with};
pub use budget::{Budget, Cancel, Stop};
pub use claims::answer_tests;
pub use explicit::{Edge, SolvedGraph, StateId};
pub use ground::{Limit, MAX_ACTIONS, MAX_VALUES, TooLarge, ground};
pub use intentions::Motive;
pub use ladder::{
    Census, Engine, Settings, census, find_plan, find_way, is_lack_of_plan_conclusive,
    shortest_plan,
};

pub use recheck::Evidence;
pub use replay::StepFailure;
pub use report::Report;
pub use search::{Course, Guide, Relaxation, Search};
pub use task::{ActionId, Move, Outcome, State, Task};
