//! The queries that the command line and the editor share. They take text, and give plain data
//! with byte ranges.
//!
//! A [`Workspace`] holds the files and pairs them into a [`Layout`]. Salsa covers everything from
//! text to ground task. Long searches run outside it, as [`Job`]s whose results go into [`Analyses`]
//! under the world's fingerprint, and [`Workspace::check`] reports whatever is there so far.
//! A [`Tracker`] tells an editor which part of that an edit has touched.

mod amend;
mod analyses;
mod baseline;
mod check;
mod config;
mod db;
pub mod editor;
mod findings;
mod fix;
mod fold;
mod job;
mod layout;
mod lines;
mod move_pattern;
mod pairing;
mod replay;
mod slips;
mod source;
mod story_tests;
mod suppress;
mod syntax_errors;
mod tracker;
mod workspace;

pub use aem_semantics::DocumentKind;
pub use amend::{Assessment, Basis, Excerpt};
pub use analyses::{Analyses, Analysis, Fingerprint, PlanFiles};
pub use baseline::{BASELINE_FILE, Comparison, Entry};
pub use check::{Checked, WorldSummary};
pub use config::{CONFIG_FILE, Overrides};
pub use job::Job;
pub use layout::{Layout, WorldFiles};
pub use line_index::{LineCol, LineIndex, WideEncoding, WideLineCol};
pub use lines::{index_lines, with_line_feeds};
pub use salsa::Cancelled;
pub use story_tests::TestResult;
pub use tracker::Tracker;
pub use workspace::{MAX_FILE_BYTES, Workspace};
