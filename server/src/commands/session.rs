//! The arguments that set up a person's game, whether it is played here or exported.

use std::sync::Arc;

use aem_game::Terms;
use aem_managers::{Kind, Need, Options, registry};
use aem_play::{Archive, Setup};
use clap::Args;

use super::managers::{ManagerArgs, manager_name};
use super::world::World;
use crate::play::SAVED;

#[derive(Args)]
pub(super) struct SessionArgs {
    #[arg(
        long, value_name = "NAME", value_parser = manager_name(),
        help = format!("[default: {}]", registry::DEFAULT_IN_PLAY)
    )]
    manager: Option<Kind>,
    /// List the states, as `exact` needs, only if there are at most so many
    #[arg(long, value_name = "COUNT")]
    max_states: Option<usize>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    managers: ManagerArgs,
}

impl SessionArgs {
    /// It has the world's model wherever that is usable. One that is named, or needed, must be.
    pub(super) fn setup(&self, world: &World) -> anyhow::Result<Setup> {
        let game = world
            .game_within(Terms::default(), self.max_states.unwrap_or(usize::MAX))
            .for_a_person();
        let named = self.managers.model.as_deref();
        let model = world.model(named).and_then(|it| it.for_game(&game));
        let manager =
            self.manager.unwrap_or_else(|| registry::default_in_play(&game, model.is_ok()));
        let is_needed = manager.need == Need::Model || named.is_some();
        let model = if is_needed { Some(model?) } else { model.ok() };
        let World { workspace, files, .. } = world;
        Ok(Setup {
            game: Arc::new(game),
            wording: workspace.wording(*files),
            manager,
            options: Options { is_awaited: true, model, ..self.managers.options() },
            archive: Archive::default(),
            script: Vec::new(),
            world_name: workspace.world_name(*files),
            plan_header: workspace.plan_text(*files, &[]) + SAVED,
            seed: self.seed,
            is_real_time: false,
        })
    }
}
