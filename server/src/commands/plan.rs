//! `aem plan`.

use std::io::Write;

use aem_engine::Stop;
use clap::Args;
use serde_json::json;

use super::world::{World, WorldArgs};
use super::{Format, Status, write_json};

#[derive(Args)]
pub struct FindPlan {
    #[command(flatten)]
    world: WorldArgs,
    /// Find the fewest steps, which takes longer
    #[arg(long)]
    shortest: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl FindPlan {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let (goal, steps, status) = match self.world.load()? {
            Ok(world) => self.search(&world, out)?,
            Err(status) => ("unknown", None, status),
        };
        if self.format == Format::Json {
            write_json(out, &json!({ "goal": goal, "plan": steps }))?;
        }
        Ok(status)
    }

    fn search(
        &self,
        world: &World,
        out: &mut Vec<u8>,
    ) -> anyhow::Result<(&'static str, Option<Vec<String>>, Status)> {
        let search = if self.shortest { aem_engine::shortest_plan } else { aem_engine::find_plan };
        Ok(match search(&world.task, &mut world.budget()) {
            Ok(Some(plan)) => {
                let steps: Vec<String> = plan.iter().map(ToString::to_string).collect();
                if self.format == Format::Text {
                    write!(out, "{}", world.workspace.plan_text(world.files, &steps))?;
                }
                ("reachable", Some(steps), Status::Clean)
            }
            Ok(None) if world.show_why_there_is_no_plan()? => {
                eprintln!("There is no plan: the story cannot be finished.");
                ("unreachable", None, Status::Findings)
            }
            Ok(None) => {
                eprintln!(
                    "There is no plan within the intention depth and the fluents' ranges, though there may be one beyond."
                );
                ("unknown", None, Status::Unsettled)
            }
            Err(Stop::Outgrown) => {
                eprintln!(
                    "There is no plan within the fluents' ranges, though there may be one beyond."
                );
                ("unknown", None, Status::Unsettled)
            }
            Err(_) => {
                let advice = if self.shortest {
                    "raise `--effort`, or leave out `--shortest`"
                } else {
                    "raise `--effort`"
                };
                eprintln!(
                    "No plan was found within the budget, though there may be one: {advice}."
                );
                ("unknown", None, Status::Unsettled)
            }
        })
    }
}
