//! What a position is worth, against the world's [usual](players::usual) player and with a safe manager.
//!
//! Against the random player that is looked up where the game has a solved graph, and otherwise sampled by a
//! tree search. Against the curious player, whole games are played.

use std::sync::Arc;

use aem_engine::{Move, State};
use aem_game::{
    Choice, End, Event, Game, HorizonMode, PlayerKind, Playthrough, Position, random_stream,
};
use aem_managers::methods::{MoveClass, Plan, Planner, Policy, SampledOption, TreeSearch, Values};
use aem_managers::{Options, Prepared, registry};
use aem_semantics::Side;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::arena::{Match, games_to_wait_for};
use crate::{Usages, players};

const SIMULATIONS: usize = 4000;
/// A game against the curious player is about as much work as so many simulations.
const SIMULATIONS_PER_GAME: usize = 40;
/// A position with more options shows only the first.
const MAX_OPTIONS: usize = 12;
const MAX_KEPT_PLANS: usize = 1000;

/// Where a number is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Computed,
    Sampled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub expected_reward: f64,
    pub source: Source,
}

/// Whether a position can still be won. It takes no sampling.
#[derive(Clone, Debug, PartialEq)]
pub enum Outlook {
    Over(End),
    Winnable {
        plan: Vec<Move>,
        is_shortest: bool,
    },
    /// That is proved, though no plan was found in the time of a hover.
    WinnableSomehow,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Appraisal {
    pub value: f64,
    pub end: Option<End>,
    pub is_safe: Option<bool>,
    /// What the manager would do here. `None` is a pass.
    pub reply: Option<Move>,
    pub options: Vec<PlayerOption>,
    pub hidden_options: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlayerOption {
    /// `None` is a pass.
    pub attempt: Option<Move>,
    pub class: Option<MoveClass>,
    /// Against the curious player there is none: a sample could not tell the options apart.
    pub value: Option<f64>,
    pub end: Option<End>,
    /// The new plan, after an exceptional move.
    pub replanned: Option<Vec<Move>>,
}

pub struct Valuer {
    pub game: Arc<Game>,
    pub player: PlayerKind,
    values: Option<Values>,
    /// Whom the curious player is played against.
    guardian: Option<Prepared>,
    /// An outlook and an appraisal of one state share a search, and speak of the same plan.
    plans: Mutex<FxHashMap<State, Option<Plan>>>,
}

impl Valuer {
    pub fn new(game: Arc<Game>) -> Self {
        let player = players::usual(&game);
        let (values, guardian) = match player {
            PlayerKind::Random => (Values::new(&game, Policy::BestSafe), None),
            _ => (None, registry::FOR_SAFETY.prepare(&game, &Options::default()).ok()),
        };
        Self { game, player, values, guardian, plans: Mutex::default() }
    }

    pub fn source(&self) -> Source {
        if self.values.is_some() { Source::Computed } else { Source::Sampled }
    }

    /// How many games a value is the mean of, where that is how it is sampled.
    pub fn games_played(&self) -> Option<usize> {
        self.guardian.as_ref()?;
        Some(games_to_wait_for(&self.game, SIMULATIONS / SIMULATIONS_PER_GAME))
    }

    /// Follows or samples whole games, so it is worth keeping.
    pub fn usages(&self) -> Usages {
        Usages::new(&self.game, self.player, self.values.as_ref())
    }

    pub fn of_start(&self) -> Value {
        Value {
            expected_reward: self.value(&self.game.start(), Side::Player),
            source: self.source(),
        }
    }

    /// The value, if that needs no search.
    pub fn look_up(&self, position: &Position, to_move: Side) -> Option<f64> {
        match self.game.end_anywhere(position) {
            Some(end) => Some(self.game.reward(end)),
            None => self.values.as_ref()?.of(position, to_move),
        }
    }

    pub fn value(&self, position: &Position, to_move: Side) -> f64 {
        if let Some(value) = self.look_up(position, to_move) {
            return value;
        }
        if let Some(guardian) = &self.guardian {
            return self.mean_reward(guardian, position, to_move, SIMULATIONS);
        }
        if to_move == Side::Manager {
            return self.sample_best_reply(position).value;
        }
        let options = self.sample_options(position, to_move, SIMULATIONS);
        options.iter().map(|option| option.value).sum::<f64>() / options.len() as f64
    }

    /// The same, with a shorter search.
    pub fn rough_value(&self, position: &Position, to_move: Side, simulations: usize) -> f64 {
        if let Some(value) = self.look_up(position, to_move) {
            return value;
        }
        if let Some(guardian) = &self.guardian {
            return self.mean_reward(guardian, position, to_move, simulations);
        }
        let options = self.sample_options(position, to_move, simulations);
        let total: f64 = options.iter().map(|option| option.visits * option.value).sum();
        total / options.iter().map(|option| option.visits).sum::<f64>()
    }

    /// On this thread alone, so that the others stay free for the author's edits.
    fn mean_reward(&self, manager: &Prepared, from: &Position, to_move: Side, work: usize) -> f64 {
        let game = &self.game;
        let mut games = Match::new(game, manager, self.player, game.scoring.horizon);
        let count = games_to_wait_for(game, work.div_ceil(SIMULATIONS_PER_GAME));
        let rewards = (0..count).map(|it| game.reward(games.play_from(from, to_move, it).end));
        rewards.sum::<f64>() / count as f64
    }

    fn sample_options(&self, position: &Position, side: Side, count: usize) -> Vec<SampledOption> {
        let mut search = TreeSearch::new(&self.game, PlayerKind::Random, count);
        search.options(position, side, &mut random_stream(0, 0))
    }

    fn sample_best_reply(&self, position: &Position) -> SampledOption {
        let mut search = TreeSearch::new(&self.game, PlayerKind::Random, SIMULATIONS);
        search.best_reply(position, &mut random_stream(0, 0))
    }

    /// The player's options with their values, passing first.
    fn option_values(&self, position: &Position) -> Vec<(Option<Choice>, Option<f64>)> {
        if self.source() == Source::Sampled && self.guardian.is_none() {
            let sampled = self.sample_options(position, Side::Player, SIMULATIONS);
            return sampled.into_iter().map(|option| (option.choice, Some(option.value))).collect();
        }
        let value = |option| self.look_up(&self.game.after(position, option), Side::Manager);
        self.game.options(position, Side::Player).into_iter().map(|it| (it, value(it))).collect()
    }

    fn best_reply(&self, position: &Position) -> Option<Choice> {
        if let Some(guardian) = &self.guardian {
            let mut manager = guardian.make();
            manager.observe(Event::Began(position));
            let playthrough = Playthrough::new(&self.game, position.clone(), HorizonMode::Receding);
            return manager.reply(&playthrough, &mut random_stream(0, 0)).moves().next();
        }
        match &self.values {
            Some(values) => values.best_reply(position),
            None => self.sample_best_reply(position).choice,
        }
    }

    fn plan(&self, position: &Position) -> Option<Plan> {
        if let Some(known) = self.plans.lock().get(&position.state) {
            return known.clone();
        }
        let plan = Planner::new(&self.game).plan(position);
        let mut plans = self.plans.lock();
        if plans.len() >= MAX_KEPT_PLANS {
            plans.clear();
        }
        plans.insert(position.state.clone(), plan.clone());
        plan
    }

    pub fn outlook(&self, position: &Position) -> Outlook {
        let game = &self.game;
        if let Some(end) = game.end_anywhere(position) {
            return Outlook::Over(end);
        }
        match self.plan(position) {
            Some(plan) => Outlook::Winnable {
                plan: game.task.name_path(&plan.steps),
                is_shortest: game.solved_graph().is_some(),
            },
            None if game.is_proved_winnable(position) => Outlook::WinnableSomehow,
            None => Outlook::Unknown,
        }
    }

    pub fn appraise(&self, position: &Position, to_move: Side) -> Appraisal {
        let game = &self.game;
        let mut appraisal = Appraisal {
            value: self.value(position, to_move),
            end: game.end_anywhere(position),
            is_safe: game.is_safe(position, to_move),
            reply: None,
            options: Vec::new(),
            hidden_options: 0,
        };
        if appraisal.end.is_some() {
            return appraisal;
        }
        let name = |choice: Choice| game.task.name_move(choice.action());
        let name_steps = |plan: &Plan| game.task.name_path(&plan.steps);
        let mut planner = Planner::new(game);
        let plan = self.plan(position);
        appraisal.reply = self.best_reply(position).map(name);

        let mut options = self.option_values(position);
        options.rotate_left(1);
        appraisal.hidden_options = options.len().saturating_sub(MAX_OPTIONS);
        for (option, value) in options.into_iter().take(MAX_OPTIONS) {
            let next = game.after(position, option);
            let end = game.end(&next);
            let action = option.map(Choice::action);
            let class = plan.as_ref().map(|it| it.classify(&game.task, &position.state, action));
            let mut replanned = None;
            if let (Some(MoveClass::Exceptional), None) = (class, end)
                && let Some((choice, plan)) = option.zip(plan.as_ref())
            {
                replanned = planner.replan_after(position, choice, plan).as_ref().map(name_steps);
            }
            let attempt = option.map(name);
            appraisal.options.push(PlayerOption { attempt, class, value, end, replanned });
        }
        appraisal
    }
}
