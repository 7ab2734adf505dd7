//! `aem explore`.

use std::io::Write;

use aem_diagnostics::wording::grouped;
use aem_engine::{Cancel, Report};
use aem_game::{Game, Terms};
use aem_language::{Geography, Narrator};
use aem_semantics::wording::Wording;
use anyhow::{bail, ensure};
use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::value::RawValue;

use super::world::{World, WorldArgs};
use super::{Status, write_json};
use crate::render::{picture, plot, puzzles};

/// The most states that a picture is made from, unless `--max-states` says otherwise.
const MAX_DRAWN: usize = 1_000_000;

#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    world: WorldArgs,
    /// List states up to this many, and count no further; 0 only grounds the world
    #[arg(long, value_name = "COUNT")]
    max_states: Option<usize>,
    /// Draw the states even where the story has plot points
    #[arg(long)]
    states: bool,
    /// Draw what must come before what, as is done where there are too many states
    #[arg(long, conflicts_with = "states")]
    puzzles: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// A picture of the story: the order of its plot points, its points of no return, or its puzzles
    Svg,
    /// The same, for Graphviz
    Dot,
}

/// The counts of states are whole numbers of any length.
#[derive(Default, Serialize)]
struct Counts {
    atoms: Option<usize>,
    actions: Option<usize>,
    complete: bool,
    states: Option<Box<RawValue>>,
    goal_states: Option<Box<RawValue>>,
    dead_end_states: Option<Box<RawValue>>,
}

impl Explore {
    fn picture(&self, world: World) -> anyhow::Result<String> {
        let puzzles = || {
            let narrator = Narrator::new(Geography::new(&world.task), Wording::default());
            anyhow::Ok(puzzles::dot(&world.task.source, &world.chart()?, &narrator))
        };
        if self.puzzles {
            return puzzles();
        }
        if !world.task.world.drama.points.is_empty() && !self.states {
            let report = aem_engine::analyse(&world.task, world.settings(), Cancel::default());
            return plot::dot(&world.task.world.drama, &report.unwrap_or_default());
        }
        let max_states = self.max_states.unwrap_or(MAX_DRAWN);
        let mut game =
            Game::from_report(world.task.clone(), &Report::default(), &[], Terms::default());
        game.list(Terms::default(), max_states, &mut world.budget());
        match picture::dot(&game) {
            Some(dot) => Ok(dot),
            None if self.states => {
                bail!(
                    "this world has too many states to draw, within `--max-states` and the budget"
                )
            }
            None => puzzles(),
        }
    }

    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        let is_a_picture = matches!(self.format, Format::Svg | Format::Dot);
        ensure!(
            is_a_picture || !self.puzzles,
            "`--puzzles` needs `--format svg` or `--format dot`"
        );
        let world = match self.world.load()? {
            Ok(world) => world,
            Err(status) if self.format != Format::Json => return Ok(status),
            Err(status) => return write_json(out, &Counts::default()).map(|()| status),
        };
        world.check_playable()?;
        if is_a_picture {
            let dot = self.picture(world)?;
            write!(out, "{}", if self.format == Format::Svg { picture::svg(&dot)? } else { dot })?;
            return Ok(Status::Clean);
        }
        let engine = world.workspace.overrides.engine;
        let census = aem_engine::census(&world.task, self.max_states, engine, &mut world.budget());
        let atoms = world.task.atom_count();
        let actions = world.task.actions().len();
        // Freeing a large task takes a while, and the program is about to end.
        std::mem::forget(world);
        let gave_up = !census.is_complete() && self.max_states.is_none();
        let status = if gave_up { Status::Unsettled } else { Status::Clean };
        if self.format == Format::Json {
            let number = |count: &dyn ToString| RawValue::from_string(count.to_string()).ok();
            let counts = Counts {
                atoms: Some(atoms),
                actions: Some(actions),
                complete: census.is_complete(),
                states: number(&census.states),
                goal_states: number(&census.goal_states),
                dead_end_states: census.dead_end_states.and_then(|count| number(&count)),
            };
            return write_json(out, &counts).map(|()| status);
        }
        writeln!(out, "atoms        {}", grouped(atoms))?;
        writeln!(out, "actions      {}", grouped(actions))?;
        if self.max_states != Some(0) {
            let bound = if census.has_all_states { "" } else { "at least " };
            let unknown = || "unknown: raise `--max-states` or `--effort`".to_owned();
            writeln!(out, "states       {bound}{}", grouped(census.states))?;
            writeln!(out, "goal states  {bound}{}", grouped(census.goal_states))?;
            writeln!(out, "dead-ends    {}", census.dead_end_states.map_or_else(unknown, grouped))?;
        }
        Ok(status)
    }
}
