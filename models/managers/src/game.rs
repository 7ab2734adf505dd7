//! The game: in a round the player moves or passes, and then the manager does.

use std::sync::{Arc, OnceLock};

use aem_engine::report::{DeadEnds, Goal};
use aem_engine::task::Formula;
use aem_engine::{
    ActionId, Budget, Cancel, Edge, Outcome, Report, Settings, SolvedGraph, State, StateId, Task,
};
use aem_semantics::Side;
use aem_semantics::ids::IdVec;
use serde::{Deserialize, Serialize};

use crate::Values;
use crate::drama::Plot;

/// The number of a state in a game that has no solved graph.
const UNCHARTED: StateId = StateId::new(u32::MAX as usize);
const FEW_ACTIONS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Rules {
    /// After this many rounds it is a draw.
    pub horizon: usize,
    pub goal: f64,
    pub dead_end: f64,
    pub draw: f64,
}

impl Rules {
    /// Long enough for a story of many plot points, or of a cast, to be told to its end.
    pub const PLOT_HORIZON: usize = 1000;
}

impl Default for Rules {
    fn default() -> Self {
        Self { horizon: 50, goal: 1.0, dead_end: -1.0, draw: 0.5 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum End {
    Goal,
    /// By its index in the story file.
    Ending(usize),
    DeadEnd,
    Draw,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub state: State,
    /// The current round included.
    pub rounds_left: usize,
    id: StateId,
}

/// A move that is open in some position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice(Edge);

impl Choice {
    pub fn action(self) -> ActionId {
        self.0.action
    }
}

enum Knowledge {
    Charted(Box<SolvedGraph>),
    Described { dead_ends: Formula, covers_every_way_in: bool, verdict: DeadEnds },
}

pub struct Game {
    pub task: Arc<Task>,
    pub rules: Rules,
    /// Where the story has plot points.
    pub plot: Option<Plot>,
    knowledge: Knowledge,
    /// Among a large cast, trying each is quicker than listing everyone's moves.
    few_player_actions: Option<Vec<ActionId>>,
    to_win: OnceLock<IdVec<StateId, Option<u32>>>,
}

impl Game {
    /// Lists the states if it can, and otherwise looks for dead-end formulas.
    pub fn new(task: Arc<Task>, rules: Rules, settings: Settings) -> Self {
        let max_states = Values::MAX_ENTRIES / (rules.horizon + 1);
        let mut budget = Budget::new(settings.effort, Cancel::default());
        if let Ok(graph) = budget.share(0.5, |budget| SolvedGraph::new(&task, max_states, budget)) {
            return Self::charted(task, rules, graph);
        }
        let report = aem_engine::analyse(&task, settings, Cancel::default());
        Self::described(task, rules, &report.unwrap_or_default())
    }

    pub fn charted(task: Arc<Task>, rules: Rules, graph: SolvedGraph) -> Self {
        Self {
            plot: Plot::new(&task),
            few_player_actions: None,
            task,
            rules,
            knowledge: Knowledge::Charted(Box::new(graph)),
            to_win: OnceLock::new(),
        }
    }

    /// For a world too large to list, whose dead-ends are those that `report` describes.
    pub fn described(task: Arc<Task>, rules: Rules, report: &Report) -> Self {
        let dead_ends = match report.goal {
            Goal::Unreachable(_) => Formula::TRUE,
            _ if report.motives.goal.is_some() => Formula::TRUE,
            _ => Formula::any(
                report.ways_in.iter().filter_map(|it| task.number_formula(&it.formula)),
            ),
        };
        let covers_every_way_in = report.shortfall.as_ref().is_none_or(|it| it.found_every_way_in)
            && report.ways_in.iter().all(|way_in| way_in.is_covered);
        let own: Vec<ActionId> = task.actions_of(Side::Player).collect();
        Self {
            plot: Plot::new(&task),
            few_player_actions: (own.len() <= FEW_ACTIONS.min(task.actions().len() / 4))
                .then_some(own),
            task,
            rules,
            knowledge: Knowledge::Described {
                dead_ends,
                covers_every_way_in,
                verdict: report.dead_ends,
            },
            to_win: OnceLock::new(),
        }
    }

    pub fn solved_graph(&self) -> Option<&SolvedGraph> {
        if let Knowledge::Charted(graph) = &self.knowledge { Some(graph) } else { None }
    }

    pub(crate) fn dead_end_formula(&self) -> Option<&Formula> {
        if let Knowledge::Described { dead_ends, .. } = &self.knowledge {
            Some(dead_ends)
        } else {
            None
        }
    }

    /// Without a solved graph, only what the verdict implies is known.
    pub fn is_safe(&self, position: &Position, to_move: Side) -> Option<bool> {
        let is_start = to_move == Side::Player && position.state == self.start().state;
        match &self.knowledge {
            Knowledge::Charted(graph) => Some(graph.is_safe(position.id(), to_move)),
            Knowledge::Described { verdict, .. } => match verdict {
                _ if self.end(position) == Some(End::DeadEnd) => Some(false),
                DeadEnds::None => Some(true),
                DeadEnds::Avoidable if is_start => Some(true),
                DeadEnds::Forced | DeadEnds::Stalled if is_start => Some(false),
                _ => None,
            },
        }
    }

    /// Where false, a game may go on in a dead-end that was not recognised, and end as a draw.
    pub fn knows_every_loss(&self) -> bool {
        !matches!(self.knowledge, Knowledge::Described { covers_every_way_in: false, .. })
    }

    pub(crate) fn distances_to_win(&self) -> Option<&IdVec<StateId, Option<u32>>> {
        let graph = self.solved_graph()?;
        Some(self.to_win.get_or_init(|| graph.distances(|id| graph.outcome(id) == Outcome::Win)))
    }

    pub fn start(&self) -> Position {
        self.position(self.task.initial_state())
    }

    /// A reachable state, with the whole horizon to go.
    pub fn position(&self, state: State) -> Position {
        let id = self.solved_graph().and_then(|graph| graph.find(&state)).unwrap_or(UNCHARTED);
        Position { state, rounds_left: self.rules.horizon, id }
    }

    /// Replaces `choices` with one side's moves, in the order of their actions.
    #[inline]
    pub fn fill_choices(&self, position: &Position, side: Side, choices: &mut Vec<Choice>) {
        choices.clear();
        if let Some(graph) = self.solved_graph() {
            return choices.extend(graph.moves(position.id(), side).iter().copied().map(Choice));
        }
        let mut next = position.state.clone();
        let mut offer = |action: ActionId| {
            if self.task.actions()[action].side == side {
                self.task.apply_into(&position.state, action, &mut next);
                choices.extend(
                    (next != position.state).then_some(Choice(Edge { action, to: UNCHARTED })),
                );
            }
        };
        match &self.few_player_actions {
            Some(few) if side == Side::Player => few
                .iter()
                .copied()
                .filter(|&it| self.task.is_applicable(&position.state, it))
                .for_each(offer),
            _ => drop(self.task.for_each_applicable(&position.state, &mut offer)),
        }
        choices.sort_unstable_by_key(|choice| choice.action());
    }

    pub fn choices(&self, position: &Position, side: Side) -> Vec<Choice> {
        let mut choices = Vec::new();
        self.fill_choices(position, side, &mut choices);
        choices
    }

    /// `None` unless the action is a move here.
    pub fn choice(&self, position: &Position, action: ActionId) -> Option<Choice> {
        let (task, state) = (&self.task, &position.state);
        let Some(graph) = self.solved_graph() else {
            let is_move = task.is_applicable(state, action) && task.apply(state, action) != *state;
            return is_move.then_some(Choice(Edge { action, to: UNCHARTED }));
        };
        let edges = graph.moves(position.id(), task.actions()[action].side);
        edges.iter().copied().map(Choice).find(|it| it.action() == action)
    }

    #[inline]
    pub fn advance(&self, position: &mut Position, choice: Choice) {
        position.id = choice.0.to;
        match self.solved_graph() {
            Some(graph) => position.state.copy_from_slice(graph.state(choice.target())),
            None => position.state = self.task.apply(&position.state, choice.action()),
        }
    }

    /// The position after a move or a pass.
    pub fn after(&self, position: &Position, choice: Option<Choice>) -> Position {
        let mut next = position.clone();
        choice.into_iter().for_each(|choice| self.advance(&mut next, choice));
        next
    }

    /// One side's turn, and how it ends the game.
    #[inline]
    pub fn take_turn(
        &self,
        position: &mut Position,
        side: Side,
        choice: Option<Choice>,
    ) -> Option<End> {
        let end = choice.and_then(|choice| {
            self.advance(position, choice);
            self.end(position)
        });
        position.rounds_left -= usize::from(side == Side::Manager);
        end.or((position.rounds_left == 0).then_some(End::Draw))
    }

    /// How the state ends a game, whatever rounds are left.
    #[inline]
    pub fn end(&self, position: &Position) -> Option<End> {
        match &self.knowledge {
            Knowledge::Charted(graph) => self.end_of(graph, position.id()),
            Knowledge::Described { dead_ends, .. } => match self.task.outcome(&position.state) {
                Outcome::Ongoing => {
                    self.task.holds(&position.state, dead_ends).then_some(End::DeadEnd)
                }
                _ => Some(self.ending(&position.state)),
            },
        }
    }

    #[inline]
    pub(crate) fn end_of(&self, graph: &SolvedGraph, id: StateId) -> Option<End> {
        match graph.outcome(id) {
            Outcome::Ongoing => graph.is_dead(id).then_some(End::DeadEnd),
            _ => Some(self.ending(graph.state(id))),
        }
    }

    /// The goal, or else the best of the endings that hold in a terminal state.
    fn ending(&self, state: &[u64]) -> End {
        if self.task.outgrown(state).is_some() {
            return End::Draw;
        }
        let rules = &self.task.rules;
        let holding =
            rules.endings.iter().enumerate().filter(|(_, it)| self.task.holds(state, &it.0));
        let best = holding.max_by(|(_, left), (_, right)| left.1.0.total_cmp(&right.1.0));
        let is_goal = rules.goal.iter().all(|part| self.task.holds(state, part));
        best.filter(|_| !is_goal).map_or(End::Goal, |(index, _)| End::Ending(index))
    }

    pub fn reward(&self, end: End) -> f64 {
        match end {
            End::Goal => self.rules.goal,
            End::Ending(index) => self.task.rules.endings[index].1.0,
            End::DeadEnd => self.rules.dead_end,
            End::Draw => self.rules.draw,
        }
    }

    /// The least and the greatest reward.
    pub fn reward_range(&self) -> (f64, f64) {
        let endings = self.task.rules.endings.iter().map(|(_, reward)| reward.0);
        let rewards = endings.chain([self.rules.goal, self.rules.dead_end, self.rules.draw]);
        rewards.fold((f64::MAX, f64::MIN), |(least, most), it| (least.min(it), most.max(it)))
    }

    pub fn is_win(&self, end: End) -> bool {
        match end {
            End::Goal => true,
            End::Ending(index) => self.task.rules.endings[index].1.wins(),
            End::DeadEnd | End::Draw => false,
        }
    }
}

impl Position {
    /// The state's number, in a game that has a solved graph.
    pub(crate) fn id(&self) -> StateId {
        self.id
    }
}

impl Choice {
    /// The number of the state that it leads to, in a game that has a solved graph.
    pub(crate) fn target(self) -> StateId {
        self.0.to
    }
}
