//! Compares managers, by having each play the same games.

use std::sync::Arc;

use aem_engine::Task;
use aem_game::{Game, PlayerKind, Scoring};
use aem_managers::{Kind, Need, Options, Setting, registry};
use anyhow::ensure;
use itertools::Itertools;

use crate::breadth::{self, Level};
use crate::{Audit, Comparison, PlotStatistics, RoleStatistics, Summary, arena};

const UNMANAGED_STORIES: usize = 5000;

/// What to play. Where the user has not said, the story decides.
#[derive(Clone, Default)]
pub struct Experiment {
    pub managers: Vec<Kind>,
    pub player: Option<PlayerKind>,
    pub horizon: Option<usize>,
    pub games: usize,
    pub seed: u64,
    /// To which depth every choice of the player's is followed.
    pub breadth: Option<usize>,
}

pub struct Evaluation {
    pub game: Arc<Game>,
    pub player: PlayerKind,
    pub results: Vec<ManagerResult>,
    /// The stories that a percentile is among, where there are plot points.
    pub unmanaged: Option<PlotStatistics>,
}

pub struct ManagerResult {
    pub name: &'static str,
    pub summary: Summary,
    pub expected_value: Option<f64>,
    /// Where it plays by a model.
    pub audit: Option<Audit>,
    pub plot: Option<PlotStatistics>,
    /// Where it plays the roles.
    pub roles: Option<RoleStatistics>,
    pub levels: Vec<Level>,
}

impl Experiment {
    fn needs(&self, task: &Task) -> Vec<Need> {
        if self.managers.is_empty() {
            return vec![Need::of_story(task)];
        }
        self.managers.iter().map(|kind| kind.need).collect()
    }

    pub fn needs_model(&self) -> bool {
        self.managers.iter().any(|kind| kind.need == Need::Model)
    }

    fn player(&self, task: &Task) -> PlayerKind {
        self.player.unwrap_or_else(|| registry::default_player(&self.needs(task)))
    }

    /// The horizon to make the game with, or why the experiment cannot be run on this task.
    pub fn horizon(&self, task: &Task) -> anyhow::Result<usize> {
        let needs = self.needs(task);
        let needs_plot = needs.contains(&Need::Plot) || self.player(task) == PlayerKind::Plot;
        ensure!(
            !needs_plot || !task.world.drama.points.is_empty(),
            "{} and the `plot` player need a story file with a `:plot-point`",
            registry::readers_of(Setting::Stories, ", ")
        );
        let is_long = needs_plot || needs.contains(&Need::Roles);
        let usual = if is_long { Scoring::LONG_HORIZON } else { Scoring::default().horizon };
        let horizon = self.horizon.unwrap_or(usual);
        ensure!(
            self.breadth.is_none_or(|depth| depth <= horizon),
            "every game is over after {horizon} rounds: lower `--breadth` or raise `--horizon`"
        );
        Ok(horizon)
    }

    pub fn line_up(&self, game: &Game) -> Vec<Kind> {
        if self.managers.is_empty() {
            return registry::default_line_up(game);
        }
        self.managers.iter().copied().unique_by(|kind| kind.name).collect()
    }

    /// `on_result` is called as each manager finishes.
    pub fn run(
        &self,
        game: Arc<Game>,
        options: Options,
        on_result: impl Fn(),
    ) -> anyhow::Result<Evaluation> {
        let options = Options { player: self.player(&game.task), ..options };
        let mut results = Vec::new();
        for kind in self.line_up(&game) {
            results.push(self.evaluate(&game, kind, &options)?);
            on_result();
        }
        let mut unmanaged = None;
        if game.plot.is_some() {
            let nobody = registry::UNMANAGED.prepare(&game, &options)?;
            // They have a seed of their own, so that doing nothing is judged like any other manager.
            let stories =
                arena::play_many(&game, &nobody, options.player, UNMANAGED_STORIES, !self.seed);
            unmanaged = PlotStatistics::new(&game, &stories);
        }
        Ok(Evaluation { game, player: options.player, results, unmanaged })
    }

    fn evaluate(
        &self,
        game: &Arc<Game>,
        kind: Kind,
        options: &Options,
    ) -> anyhow::Result<ManagerResult> {
        let manager = kind.prepare(game, options)?;
        let records = arena::play_many(game, &manager, options.player, self.games, self.seed);
        let mut result = ManagerResult {
            name: kind.name,
            summary: Summary::new(game, &records),
            expected_value: None,
            audit: None,
            plot: PlotStatistics::new(game, &records),
            roles: None,
            levels: Vec::new(),
        };
        if kind.need == Need::Roles {
            result.roles = Some(RoleStatistics::new(&records));
        }
        if let Some(depth) = self.breadth {
            result.levels = breadth::expand(game, manager.make(), depth, self.seed);
            ensure!(
                result.levels.len() == depth,
                "past depth {}, `{kind}` meets more than {} situations: lower `--breadth`",
                result.levels.len(),
                breadth::MAX_SITUATIONS
            );
        }
        // Only against this player can a value be computed.
        if options.player == PlayerKind::Random {
            if let (Need::Model, Some(model)) = (kind.need, &options.model) {
                result.audit = Audit::new(game, model.clone(), options.positions());
            }
            result.expected_value =
                manager.expected_value.or(result.audit.map(|it| it.expected_value));
        }
        Ok(result)
    }
}

impl Evaluation {
    /// Of each two managers' rewards, with their names.
    pub fn comparisons(&self) -> impl Iterator<Item = ([&'static str; 2], Comparison)> {
        self.results.iter().tuple_combinations().filter_map(|(left, right)| {
            Some(([left.name, right.name], left.summary.compare(&right.summary)?))
        })
    }
}

/// What a reader must know before trusting a game's numbers.
pub fn caveats(game: &Game) -> Vec<&'static str> {
    let mut caveats = Vec::new();
    if !game.task.world.cast.has_player() {
        caveats.push("No player is named, so every move is assumed to be the player's.");
    }
    if !game.knows_every_dead_end() {
        caveats.push("Not every dead-end is known: a game that enters an unknown one counts as a draw, so values may be too high.");
    }
    caveats
}
