//! `aem ask`.

use std::io::Write;

use aem_diagnostics::Diagnostic;
use aem_engine::report::Verdict;
use anyhow::ensure;
use clap::Args;
use serde_json::json;

use super::world::WorldArgs;
use super::{Format, Status, check, write_json};
use crate::render::{View, json, printable};

#[derive(Args)]
pub struct Ask {
    /// (possible A), (never A), (before A B), (needed A) or (recoverable A), where A and B are conditions
    /// or (ending NAME)
    claim: String,
    #[command(flatten)]
    world: WorldArgs,
    /// Count only the plays in which this never holds
    #[arg(long, value_name = "CONDITION")]
    avoiding: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Ask {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        ensure!(
            self.claim.trim_start().starts_with('('),
            "a claim is written in brackets, as in `(needed (has ann key))`"
        );
        let mut world = match self.world.load()? {
            Ok(world) => world,
            Err(status) => return self.give_up(out, status),
        };
        let test = match world.workspace.ask(world.files, &self.claim, self.avoiding.as_deref()) {
            Ok(test) => test,
            Err(faults) => {
                View::new(&world.workspace).to_stderr(&faults)?;
                return self.give_up(out, check::status(&faults).max(Status::Unsettled));
            }
        };
        match self.format {
            Format::Json => write_json(out, &json::Answer::to(&test))?,
            Format::Text => {
                let Diagnostic { message, notes, witness, .. } = &test.evidence;
                let headline = format!("{}: {message}", test.verdict.name());
                let steps = witness.iter().flat_map(|it| &it.steps).map(|step| &step.text);
                for line in [&headline].into_iter().chain(notes).chain(steps) {
                    writeln!(out, "{}", printable(line, false))?;
                }
            }
        }
        Ok(match test.verdict {
            Verdict::Yes => Status::Clean,
            Verdict::No => Status::Findings,
            Verdict::Unknown => Status::Unsettled,
        })
    }

    /// A script must not take a mistake in the claim or the world for a no.
    fn give_up(&self, out: &mut Vec<u8>, status: Status) -> anyhow::Result<Status> {
        if self.format == Format::Json {
            write_json(out, &json!({ "answer": Verdict::Unknown.name(), "witness": null }))?;
        }
        Ok(if status == Status::Findings { Status::Misuse } else { status })
    }
}
