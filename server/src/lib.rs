//! The command line and the language server: reading files, running the analysis, and showing what it found.

mod commands;
mod lsp;
mod play;
mod render;
mod trainer;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use self::commands::check::Check;
use self::commands::{
    Status, ask, compile, eval, explain, explore, fmt, plan, repair, report, train,
};

/// The stack of a thread that analyses: as much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Proves whether a PDDL story can be finished, and where a player can get stuck.
#[derive(Parser)]
#[command(name = "aem", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find mistakes, unreachable goals, traps and softlocks
    Check(Check),
    /// Propose small edits that mend a world, each verified
    Repair(repair::Repair),
    /// Ask whether something is possible, needed, or must come first
    Ask(ask::Ask),
    /// Write one HTML file about a world, for people who do not read PDDL
    Report(report::Report),
    /// Count a world's atoms, actions, states and dead-ends
    Explore(explore::Explore),
    /// Find a plan that finishes the story
    Plan(plan::FindPlan),
    /// Play experience managers against a simulated player, and compare them
    Eval(eval::Eval),
    /// Play a story in plain English, in the terminal or a browser
    Play(commands::play::Play),
    /// Write one file with all that a game needs to run the story and its manager
    Export(commands::export::Export),
    /// Train an experience manager by self-play
    Train(train::Train),
    /// Write a world as strict classical PDDL, for other planners
    Compile(compile::Compile),
    /// Explain a rule, or list them all
    Explain(explain::Explain),
    /// Lay out files, changing nothing but whitespace
    Fmt(fmt::Fmt),
    /// Run the language server on standard input and output
    Lsp {
        /// Some editors pass this; there is no other transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

pub fn run(command: Command) -> ExitCode {
    let mut out = Vec::new();
    let status = match command {
        Command::Check(command) => command.run(&mut out),
        Command::Repair(command) => command.run(&mut out),
        Command::Ask(command) => command.run(&mut out),
        Command::Report(command) => command.run(),
        Command::Explore(command) => command.run(&mut out),
        Command::Plan(command) => command.run(&mut out),
        Command::Eval(command) => command.run(&mut out),
        Command::Play(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Train(command) => command.run(),
        Command::Compile(command) => command.run(&mut out),
        Command::Explain(command) => command.run(&mut out),
        Command::Fmt(command) => command.run(&mut out),
        Command::Lsp { .. } => lsp::run(),
    };
    let status = match io::stdout().write_all(&out) {
        // A reader such as `head` that has seen enough changes nothing about the result.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => status,
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        Status::Misuse
    }))
}
