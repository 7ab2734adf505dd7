//! Compares managers, by having each play the same games.

use std::sync::Arc;

use aem_engine::Task;
use aem_game::{Game, PlayerKind, Scoring};
use aem_managers::{Kind, Need, Options, Setting, registry};
use anyhow::ensure;
use itertools::Itertools;

use crate::breadth::{self, Level};
use crate::{Audit, Comparison, PlotStatistics, RoleStatistics, Summary, arena, players};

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
    /// What a reader must know before trusting the numbers.
    pub notes: Vec<String>,
    /// The stories that a percentile is among, where there are plot points.
    pub unmanaged: Option<PlotStatistics>,
}

pub struct ManagerResult {
    pub name: &'static str,
    /// What its guard goes by, where it has one.
    assurance: Option<String>,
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

    /// The one that the user or the managers call for.
    fn chosen_player(&self, task: &Task) -> Option<PlayerKind> {
        self.player.or_else(|| registry::player_for(&self.needs(task)))
    }

    /// The horizon to make the game with, unless it follows the story; or why the experiment cannot be run.
    pub fn horizon(&self, task: &Task) -> anyhow::Result<Option<usize>> {
        let needs = self.needs(task);
        let needs_plot =
            needs.contains(&Need::Plot) || self.chosen_player(task) == Some(PlayerKind::Plot);
        ensure!(
            !needs_plot || !task.world.drama.points.is_empty(),
            "{} and the `plot` player need a story file with a `:plot-point`",
            registry::readers_of(Setting::Stories, ", ")
        );
        let is_long = needs_plot || needs.contains(&Need::Roles);
        Ok(self.horizon.or(is_long.then_some(Scoring::LONG_HORIZON)))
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
        let horizon = game.scoring.horizon;
        ensure!(
            self.breadth.is_none_or(|depth| depth <= horizon),
            "every game is over after {horizon} rounds: lower `--breadth` or raise `--horizon`"
        );
        let chosen = self.chosen_player(&game.task);
        let options =
            Options { player: chosen.unwrap_or_else(|| players::usual(&game)), ..options };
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
        let mut notes = Vec::new();
        if chosen.is_none() && options.player == PlayerKind::Curious {
            notes.push(
                "A random player never wins here, so these games are against the curious one."
                    .to_owned(),
            );
        }
        notes.extend(results.iter().filter_map(|result| result.assurance.clone()));
        notes.extend(caveats(&game));
        Ok(Evaluation { game, player: options.player, results, notes, unmanaged })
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
            assurance: kind.assurance(game, &manager),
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
                let is_shielded = manager.has_a_shield;
                result.audit = Audit::new(game, model.clone(), options.positions(), is_shielded);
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
pub fn caveats(game: &Game) -> Vec<String> {
    let mut caveats = Vec::new();
    let horizon = game.scoring.horizon;
    if let Some(moves) = game.shortest_known_win().filter(|&moves| moves > horizon) {
        caveats.push(format!(
            "The horizon is {horizon} rounds and the shortest known win takes {moves} moves, so few games can be won, if any."
        ));
    }
    if !game.task.world.cast.has_player() {
        caveats.push("No player is named, so every move is assumed to be the player's.".to_owned());
    }
    if !game.knows_every_dead_end() {
        caveats.push("Not every dead-end is known: a game that enters an unknown one counts as a draw, so values may be too high.".to_owned());
    }
    caveats
}
