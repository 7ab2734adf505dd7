//! One module for each subcommand, and the arguments that they share.

pub(crate) mod ask;
pub(crate) mod check;
pub(crate) mod compile;
pub(crate) mod eval;
pub(crate) mod explain;
pub(crate) mod explore;
pub(crate) mod export;
pub(crate) mod fmt;
mod managers;
pub(crate) mod plan;
pub(crate) mod play;
pub(crate) mod repair;
pub(crate) mod report;
mod session;
pub(crate) mod train;
mod world;

use std::process::ExitCode;
use std::time::Duration;

use aem_engine::Engine;
use aem_game::arguments::positive;
use aem_ide::Overrides;
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Clean,
    /// No error was found, but there may be one.
    Unsettled,
    Findings,
    /// Also for input that cannot be read.
    Misuse,
    Bug,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Clean => 0,
            Status::Findings => 1,
            Status::Misuse => 2,
            Status::Unsettled => 3,
            Status::Bug => 101,
        })
    }
}

/// For the commands that have no other.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
struct Resources {
    /// Multiply the budget of about ten seconds for each world
    #[arg(long, value_name = "FACTOR", value_parser = positive(Overrides::MAX_EFFORT))]
    effort: Option<f64>,
    /// How many threads to use; the results are the same [default: all cores]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Use one method only, to compare them
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum EngineName {
    #[default]
    Auto,
    Traps,
    Explicit,
    Symbolic,
    Backward,
    Reduced,
}

impl Resources {
    fn claim(&self) -> anyhow::Result<Overrides> {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        let engine = match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Traps => Engine::Traps,
            EngineName::Explicit => Engine::Explicit,
            EngineName::Backward => Engine::Backward,
            EngineName::Reduced => Engine::Reduced,
            EngineName::Symbolic => Engine::Symbolic,
        };
        Ok(Overrides { effort: self.effort, engine, ..Overrides::default() })
    }
}

/// It shows only on a terminal.
fn spinner(message: &'static str) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")?;
    let progress = ProgressBar::new_spinner().with_style(style).with_message(message);
    progress.enable_steady_tick(Duration::from_millis(120));
    Ok(progress)
}

fn write_json(out: &mut Vec<u8>, value: &impl serde::Serialize) -> anyhow::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    out.push(b'\n');
    Ok(())
}
