//! `aem explore`.

use std::io::Write;

use aem_diagnostics::wording::grouped;
use clap::Args;
use serde_json::json;

use super::world::WorldArgs;
use super::{Status, TextOrJson, write_json};

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    world: WorldArgs,
    /// Stop after this many states; 0 only grounds the world
    #[arg(long, value_name = "COUNT")]
    max_states: Option<usize>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

impl Explore {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let world = match self.world.load()? {
            Ok(world) => world,
            Err(status) if self.format == TextOrJson::Text => return Ok(status),
            Err(status) => {
                let nothing = json!({
                    "atoms": null, "actions": null, "complete": false,
                    "states": null, "goal_states": null, "dead_end_states": null,
                });
                return write_json(out, &nothing).map(|()| status);
            }
        };
        let census = aem_engine::census(
            &world.task,
            self.max_states.unwrap_or(usize::MAX),
            &mut world.budget(),
        );
        let (atoms, actions) = (world.task.atom_count(), world.task.actions().len());
        std::mem::forget(world);
        if self.format == TextOrJson::Json {
            let counts = json!({
                "atoms": atoms, "actions": actions, "complete": census.is_complete,
                "states": census.states, "goal_states": census.goal_states,
                "dead_end_states": census.dead_end_states,
            });
            return write_json(out, &counts).map(|()| Status::Clean);
        }
        writeln!(out, "atoms        {}", grouped(atoms))?;
        writeln!(out, "actions      {}", grouped(actions))?;
        if self.max_states == Some(0) {
            return Ok(Status::Clean);
        }
        let bound = if census.is_complete { "" } else { "at least " };
        writeln!(out, "states       {bound}{}", grouped(census.states))?;
        writeln!(out, "goal states  {bound}{}", grouped(census.goal_states))?;
        let unknown = || "unknown: raise `--max-states` or `--effort`".to_owned();
        writeln!(out, "dead-ends    {}", census.dead_end_states.map_or_else(unknown, grouped))?;
        Ok(Status::Clean)
    }
}
