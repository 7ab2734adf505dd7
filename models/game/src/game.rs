//! The rules of the game: whose moves are open, where they lead, and which states end it.
//!
//! A world that is small enough is walked as a table, its [`SolvedGraph`]. Anywhere else moves are
//! applied as they are made, and a loss is known by the dead-end formulas that the engine proved.

use std::sync::{Arc, OnceLock};

use aem_engine::report::{Danger, Liveness, Solution};
use aem_engine::task::Formula;
use aem_engine::{
    ActionId, Budget, Cancel, Move, Outcome, Report, Settings, SolvedGraph, State, StateId, Task,
};
use aem_semantics::Side;
use aem_semantics::ids::IdVec;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::matcher::Matcher;
use crate::plot::Plot;
use crate::{Choice, End, Lore, Position, Scoring, Terms};

/// A graph is listed only if a value for each of its states and each round makes at most this many to work out.
const MAX_VALUES: usize = 100_000_000;
const FEW_ACTIONS: usize = 64;
/// How many states are expanded, to tell whether moves could have led to one.
const MAX_NEAR_STATES: usize = 300;

#[derive(Deserialize, Serialize)]
enum Knowledge {
    Graph(Box<SolvedGraph>),
    Formulas { covers_every_way_in: bool, solution: Solution },
}

#[derive(Deserialize, Serialize)]
#[serde(from = "Stored")]
pub struct Game {
    pub task: Arc<Task>,
    pub scoring: Scoring,
    pub lore: Lore,
    knowledge: Knowledge,
    /// Where the story has plot points.
    #[serde(skip)]
    pub plot: Option<Arc<Plot>>,
    /// The formulas of the ways in, where there is no graph.
    #[serde(skip)]
    dead_ends: Matcher,
    /// Among many characters, trying each of these is quicker than listing everyone's moves.
    #[serde(skip)]
    few_player_actions: Option<Vec<ActionId>>,
    #[serde(skip)]
    distances_to_win: OnceLock<IdVec<StateId, Option<u32>>>,
}

/// What it takes an analysis to know of a game. The rest follows at once.
#[derive(Deserialize)]
struct Stored {
    task: Arc<Task>,
    scoring: Scoring,
    lore: Lore,
    knowledge: Knowledge,
}

impl From<Stored> for Game {
    fn from(Stored { task, scoring, lore, knowledge }: Stored) -> Self {
        let dead_ends = match &knowledge {
            Knowledge::Graph(_) => Formula::FALSE,
            Knowledge::Formulas { solution, .. } => solution.dead_end_formula(),
        };
        let players: Vec<ActionId> = task.actions_of(Side::Player).collect();
        let are_few = players.len() <= FEW_ACTIONS.min(task.actions().len() / 4);
        Self {
            plot: Plot::new(&task).map(Arc::new),
            dead_ends: Matcher::new(&task, &dead_ends),
            few_player_actions: are_few.then_some(players),
            distances_to_win: OnceLock::new(),
            task,
            scoring,
            lore,
            knowledge,
        }
    }
}

impl Game {
    /// Analyses the world with some `walkthroughs` that win, and lists its states if it can.
    pub fn new(
        task: Arc<Task>,
        walkthroughs: &[Vec<Move>],
        terms: Terms,
        settings: Settings,
    ) -> Self {
        Self::within(task, walkthroughs, terms, settings, usize::MAX)
    }

    /// The same, listing at most so many.
    pub fn within(
        task: Arc<Task>,
        walkthroughs: &[Vec<Move>],
        terms: Terms,
        settings: Settings,
        max_states: usize,
    ) -> Self {
        let report = aem_engine::analyse_for_play(&task, walkthroughs, settings);
        let mut game = Self::from_report(task, &report, walkthroughs, terms);
        game.list(terms, max_states, &mut Budget::new(settings.effort / 2.0, Cancel::default()));
        game
    }

    /// With no states listed. Its dead-ends are those that `report` describes.
    pub fn from_report(
        task: Arc<Task>,
        report: &Report,
        walkthroughs: &[Vec<Move>],
        terms: Terms,
    ) -> Self {
        let knowledge = Knowledge::Formulas {
            covers_every_way_in: report.shortfall.as_ref().is_none_or(|it| it.found_every_way_in)
                && report.ways_in.iter().all(|way_in| way_in.is_covered),
            solution: report.solution.clone(),
        };
        let lore = Lore::new(&task, report, walkthroughs);
        let scoring = terms.scoring(lore.plans.first().map(Vec::len));
        Stored { task, scoring, lore, knowledge }.into()
    }

    /// Lists the states, if there are few enough. The shortest plan is then known, and with it the horizon.
    pub fn list(&mut self, terms: Terms, max_states: usize, budget: &mut Budget) {
        let max_states = max_states.min(MAX_VALUES / (self.scoring.horizon + 1));
        let Ok(graph) = SolvedGraph::new(&self.task, max_states, budget) else { return };
        self.knowledge = Knowledge::Graph(Box::new(graph));
        self.scoring = terms.scoring(self.shortest_known_win());
    }

    /// The one that follows the story, whichever this game has.
    pub fn story_horizon(&self) -> usize {
        Terms::default().scoring(self.shortest_known_win()).horizon
    }

    /// In moves by anyone, from the start.
    pub fn shortest_known_win(&self) -> Option<usize> {
        match self.distances_to_win() {
            Some(distances) => distances[StateId::START].map(|moves| moves as usize),
            None => self.lore.plans.first().map(Vec::len),
        }
    }

    /// The same game, with only those interventions that make sense to a person.
    pub fn for_a_person(mut self) -> Self {
        self.plot = self.plot.map(|plot| Arc::new(Arc::unwrap_or_clone(plot).for_a_person()));
        self
    }

    pub fn solved_graph(&self) -> Option<&SolvedGraph> {
        match &self.knowledge {
            Knowledge::Graph(graph) => Some(graph),
            Knowledge::Formulas { .. } => None,
        }
    }

    /// The solved graph and the position's state in it, if there are both.
    #[inline]
    pub fn locate(&self, position: &Position) -> Option<(&SolvedGraph, StateId)> {
        self.solved_graph().zip(position.id)
    }

    /// Only where there is no graph.
    pub fn dead_end_formula(&self) -> Option<Formula> {
        match &self.knowledge {
            Knowledge::Graph(_) => None,
            Knowledge::Formulas { solution, .. } => Some(solution.dead_end_formula()),
        }
    }

    /// Whether the position is in the safe region, if that is known. An ending is, even one that loses.
    pub fn is_safe(&self, position: &Position, to_move: Side) -> Option<bool> {
        match &self.knowledge {
            Knowledge::Graph(graph) => Some(graph.is_safe(position.id?, to_move)),
            Knowledge::Formulas { .. } if !position.is_reachable => None,
            Knowledge::Formulas { solution, .. } => solution.is_safe(&position.state, to_move),
        }
    }

    /// Whether [`Self::is_safe`] has an answer wherever play can go.
    pub fn knows_the_safe_region(&self) -> bool {
        // Findings alone may settle the start, but only with the player to move.
        self.is_safe(&self.start(), Side::Manager).is_some()
    }

    /// Where there is no graph: how the player begins to force a dead-end, if that was solved.
    pub fn forcing_move(&self, position: &Position) -> Option<ActionId> {
        let Knowledge::Formulas { solution, .. } = &self.knowledge else { return None };
        match solution.danger(&self.task, &position.state, Side::Player)? {
            Danger::Forced { first_move, .. } => first_move,
            _ => None,
        }
    }

    /// Whether it is proved that a win can still be reached, even where no plan is at hand.
    pub fn is_proved_winnable(&self, position: &Position) -> bool {
        match &self.knowledge {
            Knowledge::Graph(_) => {
                self.end(position).map_or(position.id.is_some(), |end| self.is_win(end))
            }
            Knowledge::Formulas { solution, .. } => {
                position.is_reachable && solution.liveness(&position.state) == Liveness::Live
            }
        }
    }

    /// Where false, a game may go on in a dead-end that was not recognised, and end as a draw.
    pub fn knows_every_dead_end(&self) -> bool {
        !matches!(self.knowledge, Knowledge::Formulas { covers_every_way_in: false, .. })
    }

    /// For each state of the graph, the fewest moves by anyone to a win.
    pub fn distances_to_win(&self) -> Option<&IdVec<StateId, Option<u32>>> {
        let graph = self.solved_graph()?;
        let measure = || graph.distances(|id| graph.outcome(id) == Outcome::Win);
        Some(self.distances_to_win.get_or_init(measure))
    }

    pub fn start(&self) -> Position {
        self.position(self.task.initial_state())
    }

    /// With the whole horizon to go.
    pub fn position(&self, state: State) -> Position {
        let id = self.solved_graph().and_then(|graph| graph.find(&state));
        Position { state, rounds_left: self.scoring.horizon, id, is_reachable: true }
    }

    /// For a state that no move has led to. Proofs are about the states that play can reach, so they hold
    /// there only if it is listed, or is a few moves from one of the `reached`, of which the likeliest is last.
    pub fn position_by_decree(&self, state: State, reached: &[&State]) -> Position {
        let mut position = self.position(state);
        position.is_reachable = match self.solved_graph() {
            Some(_) => position.id.is_some(),
            None => {
                reached.contains(&&position.state)
                    || reached.last().is_some_and(|it| self.is_near(it, &position.state))
            }
        };
        position
    }

    fn is_near(&self, from: &State, to: &State) -> bool {
        let mut found: IndexSet<State, FxBuildHasher> = [from.clone()].into_iter().collect();
        for next in 0..MAX_NEAR_STATES {
            let Some(state) = found.get_index(next) else { break };
            if self.task.outcome(state) == Outcome::Ongoing {
                found.extend(self.task.moves(state).into_iter().map(|(_, after)| after));
            }
            if found.contains(to) {
                return true;
            }
        }
        false
    }

    /// Replaces `choices` with one side's moves, in the order of their actions.
    #[inline]
    pub fn fill_choices(&self, position: &Position, side: Side, choices: &mut Vec<Choice>) {
        choices.clear();
        match self.locate(position) {
            Some((graph, id)) => {
                choices.extend(graph.moves(id, side).iter().copied().map(Choice::from));
            }
            None => self.generate_choices(&position.state, side, choices),
        }
    }

    fn generate_choices(&self, state: &State, side: Side, choices: &mut Vec<Choice>) {
        let mut next = state.clone();
        let mut offer = |action: ActionId| {
            if self.side_of(action) == side {
                self.task.apply_into(state, action, &mut next);
                if next != *state {
                    choices.push(Choice { action, target: None });
                }
            }
        };
        if let (Side::Player, Some(few)) = (side, &self.few_player_actions) {
            for &action in few {
                if self.task.is_applicable(state, action) {
                    offer(action);
                }
            }
        } else {
            self.task.for_each_applicable(state, offer);
        }
        choices.sort_unstable_by_key(|choice| choice.action);
    }

    pub fn choices(&self, position: &Position, side: Side) -> Vec<Choice> {
        let mut choices = Vec::new();
        self.fill_choices(position, side, &mut choices);
        choices
    }

    /// A pass, and then one side's moves.
    pub fn options(&self, position: &Position, side: Side) -> Vec<Option<Choice>> {
        let moves = self.choices(position, side).into_iter().map(Some);
        std::iter::once(None).chain(moves).collect()
    }

    /// `None` unless the action is a move here.
    pub fn choice(&self, position: &Position, action: ActionId) -> Option<Choice> {
        if let Some((graph, id)) = self.locate(position) {
            let edges = graph.moves(id, self.side_of(action));
            return edges.iter().find(|edge| edge.action == action).copied().map(Choice::from);
        }
        let choice = self.any_choice(position, action)?;
        (self.task.apply(&position.state, action) != position.state).then_some(choice)
    }

    /// Any applicable action: a person may also take one that changes nothing, or go on in a dead-end.
    pub fn any_choice(&self, position: &Position, action: ActionId) -> Option<Choice> {
        self.task.is_applicable(&position.state, action).then_some(Choice { action, target: None })
    }

    pub fn side_of(&self, action: ActionId) -> Side {
        self.task.actions()[action].side
    }

    #[inline]
    pub fn advance(&self, position: &mut Position, choice: Choice) {
        if let Some((graph, target)) = self.solved_graph().zip(choice.target) {
            position.state.copy_from_slice(graph.state(target));
            position.id = Some(target);
        } else {
            position.state = self.task.apply(&position.state, choice.action);
            position.id = self.solved_graph().and_then(|graph| graph.find(&position.state));
        }
    }

    /// The position after a move or a pass, in the same round.
    pub fn after(&self, position: &Position, option: Option<Choice>) -> Position {
        let mut next = position.clone();
        if let Some(choice) = option {
            self.advance(&mut next, choice);
        }
        next
    }

    /// Looks one turn ahead, for a search: one side moves or passes, and that may end the game.
    #[inline]
    pub fn take_turn(
        &self,
        position: &mut Position,
        side: Side,
        option: Option<Choice>,
    ) -> Option<End> {
        let mut end = None;
        if let Some(choice) = option {
            self.advance(position, choice);
            end = self.end(position);
        }
        if side == Side::Manager {
            position.rounds_left -= 1;
        }
        end.or(position.draw())
    }

    /// How the state ends a game, whatever rounds are left.
    #[inline]
    pub fn end(&self, position: &Position) -> Option<End> {
        if let Some((graph, id)) = self.locate(position) {
            return self.end_in(graph, id);
        }
        let state = &position.state;
        if self.task.outcome(state) != Outcome::Ongoing {
            return Some(self.ending(state));
        }
        let has_formulas =
            matches!(self.knowledge, Knowledge::Formulas { .. }) && position.is_reachable;
        (has_formulas && self.dead_ends.holds(&self.task, state)).then_some(End::DeadEnd)
    }

    /// The same, for a position that may lie deep in a dead-end, where the formulas of the ways in need not hold.
    pub fn end_anywhere(&self, position: &Position) -> Option<End> {
        if let Knowledge::Formulas { solution, .. } = &self.knowledge
            && position.is_reachable
            && solution.liveness(&position.state) == Liveness::DeadEnd
        {
            return Some(End::DeadEnd);
        }
        self.end(position)
    }

    /// The same, for a state of the game's graph.
    #[inline]
    pub fn end_in(&self, graph: &SolvedGraph, id: StateId) -> Option<End> {
        match graph.outcome(id) {
            Outcome::Ongoing => graph.is_dead(id).then_some(End::DeadEnd),
            _ => Some(self.ending(graph.state(id))),
        }
    }

    /// The goal, or else the best of the endings that hold in a terminal state.
    fn ending(&self, state: &[u64]) -> End {
        let task = &self.task;
        if task.outgrown(state).is_some() {
            return End::Draw;
        }
        if task.rules.goal.iter().all(|part| task.holds(state, part)) {
            return End::Goal;
        }
        let endings = task.rules.endings.iter().enumerate();
        endings
            .filter(|(_, (condition, _))| task.holds(state, condition))
            .map(|(index, _)| End::Ending(index))
            .max_by(|&left, &right| self.reward(left).total_cmp(&self.reward(right)))
            .unwrap_or(End::Goal)
    }

    pub fn reward(&self, end: End) -> f64 {
        match end {
            End::Goal => self.scoring.goal,
            End::Ending(index) => self.task.rules.endings[index].1.0,
            End::DeadEnd => self.scoring.dead_end,
            End::Draw => self.scoring.draw,
        }
    }

    /// The least and the greatest reward.
    pub fn reward_range(&self) -> (f64, f64) {
        let endings = (0..self.task.rules.endings.len()).map(End::Ending);
        let ends = endings.chain([End::Goal, End::DeadEnd, End::Draw]);
        let rewards = ends.map(|end| self.reward(end));
        (rewards.clone().fold(f64::MAX, f64::min), rewards.fold(f64::MIN, f64::max))
    }

    pub fn is_win(&self, end: End) -> bool {
        match end {
            End::Goal => true,
            End::Ending(index) => self.task.rules.endings[index].1.wins(),
            End::DeadEnd | End::Draw => false,
        }
    }
}
