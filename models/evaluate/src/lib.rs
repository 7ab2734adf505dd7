//! What is found by playing a game out, or by solving it. It is all plain data: the server words it.
//!
//! The [`arena`] plays a manager against one of the simulated [`players`], and an [`Evaluation`]
//! compares several managers there. A [`Valuer`] says what positions are worth. A [`Study`] answers
//! what an author asks in the editor.

pub mod arena;
mod audit;
pub mod breadth;
mod evaluation;
pub mod outline;
pub mod players;
mod plot_statistics;
mod role_statistics;
mod statistics;
mod study;
mod usage;
mod valuer;

pub use self::audit::Audit;
pub use self::evaluation::{Evaluation, Experiment, ManagerResult, caveats};
pub use self::plot_statistics::PlotStatistics;
pub use self::role_statistics::{MethodTally, MethodUse, RoleStatistics};
pub use self::statistics::{Comparison, Estimate, Summary};
pub use self::study::{
    Answer, BestIntervention, Opinion, PlotFrequencies, Question, Study, WithoutFact,
};
pub use self::usage::{Falls, Usage, Usages};
pub use self::valuer::{Appraisal, Outlook, PlayerOption, Source, Value, Valuer};
