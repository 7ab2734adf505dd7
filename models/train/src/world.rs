//! The world to train on.

use std::path::PathBuf;
use std::sync::Arc;

use aem_engine::{Move, Settings, Task};
use aem_game::{End, Game, Terms};
use aem_ide::Overrides;
use aem_project::Project;
use aem_semantics::Side;
use anyhow::{Context, bail, ensure};

/// A network has a row of weights for each fact and each move.
const MAX_FACTS_AND_MOVES: usize = 20_000;
const MAX_HORIZON: usize = 2000;

pub(crate) struct World {
    pub(crate) name: String,
    pub(crate) model_path: PathBuf,
    task: Arc<Task>,
    walkthroughs: Arc<[Vec<Move>]>,
    settings: Settings,
}

impl World {
    pub(crate) fn load(paths: &[PathBuf], effort: Option<f64>) -> anyhow::Result<Self> {
        let mut project = Project::load(paths, Overrides { effort, ..Overrides::default() })?;
        let world = project.narrow_to_one_world()?;
        let workspace = &project.workspace;
        let grounded = world.and_then(|it| Some((it, workspace.ground(it)?.ok()?)));
        let (files, task) =
            grounded.context("no world can be analysed here: `aem check` says why")?;
        let size = task.atom_count() + task.actions().len();
        ensure!(
            size <= MAX_FACTS_AND_MOVES,
            "this world has {size} facts and moves, and training takes at most {MAX_FACTS_AND_MOVES}"
        );
        Ok(Self {
            name: workspace.world_name(files),
            model_path: workspace.model_path(files),
            walkthroughs: workspace.walkthroughs_of(files, &task),
            task,
            settings: workspace.settings(files),
        })
    }

    pub(crate) fn game(&self, terms: Terms) -> anyhow::Result<Arc<Game>> {
        ensure!(
            self.task.world.cast.has_player(),
            "no player is named, so the manager has no moves: `aem check` shows how to name one"
        );
        ensure!(
            self.task.actions().iter().any(|it| it.side == Side::Manager),
            "every move is the player's, so a manager has nothing to learn"
        );
        let game = Game::new(self.task.clone(), &self.walkthroughs, terms, self.settings);
        let horizon = game.scoring.horizon;
        ensure!(
            horizon <= MAX_HORIZON,
            "training takes a `--horizon` of at most {MAX_HORIZON}, and this game's is {horizon}"
        );
        match game.end(&game.start()) {
            Some(End::DeadEnd) => bail!("this story cannot be finished: `aem check` says why"),
            Some(_) => bail!("this story is over before it starts"),
            None => Ok(Arc::new(game)),
        }
    }
}
