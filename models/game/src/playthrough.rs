//! One game under way, and the round: the player moves or passes, and then the manager replies.
//!
//! Simulations play whole [rounds](Playthrough::round). A person's game takes the same two turns one
//! by one, since there may be a wait between them.

use aem_engine::ActionId;
use aem_engine::task::Overflow;
use aem_semantics::Side;

use crate::plot::PlotHistory;
use crate::{Choice, Decision, End, Event, Game, Manager, Position, Random, Reply, ReplyEvent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HorizonMode {
    /// The rounds count down to a draw.
    Fixed,
    /// The whole horizon always lies ahead, so the game goes on for as long as the player likes.
    Receding,
}

/// Multiplies the player's liking for a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hint {
    pub action: ActionId,
    pub strength: f64,
}

/// What the manager's last reply does to the player's next choice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nudges {
    pub hints: Vec<Hint>,
    pub denied: Vec<ActionId>,
}

impl Nudges {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.hints.is_empty() && self.denied.is_empty()
    }

    /// What all the hints together multiply a move's odds by.
    pub fn strength_of(&self, action: ActionId) -> f64 {
        self.hints.iter().filter(|it| it.action == action).map(|it| it.strength).product()
    }

    #[inline]
    fn clear(&mut self) {
        self.hints.clear();
        self.denied.clear();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerTurn {
    Passed,
    Moved(ActionId),
    /// The manager made the move fail.
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Playthrough {
    position: Position,
    /// Only a game with no end to its rounds has any. A simulation that outgrows a counter is a draw.
    overflow: Overflow,
    horizon: HorizonMode,
    end: Option<End>,
    nudges: Nudges,
    /// Where the story has plot points.
    history: Option<Box<PlotHistory>>,
    move_count: usize,
    last_move: Option<ActionId>,
}

impl Playthrough {
    pub fn new(game: &Game, position: Position, horizon: HorizonMode) -> Self {
        let mut history = None;
        if game.plot.is_some() {
            history = Some(Box::new(PlotHistory::new(&game.task, position.state.clone())));
        }
        Self {
            end: game.end(&position).or(position.draw()),
            position,
            overflow: Overflow::default(),
            horizon,
            nudges: Nudges::default(),
            history,
            move_count: 0,
            last_move: None,
        }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn overflow(&self) -> &Overflow {
        &self.overflow
    }

    pub fn end(&self) -> Option<End> {
        self.end
    }

    pub fn nudges(&self) -> &Nudges {
        &self.nudges
    }

    pub fn history(&self) -> Option<&PlotHistory> {
        self.history.as_deref()
    }

    /// By both sides. Passes do not count.
    pub fn move_count(&self) -> usize {
        self.move_count
    }

    pub fn last_move(&self) -> Option<ActionId> {
        self.last_move
    }

    /// Replaces `choices` with the player's moves that have not been denied.
    #[inline]
    pub fn fill_choices(&self, game: &Game, choices: &mut Vec<Choice>) {
        game.fill_choices(&self.position, Side::Player, choices);
        if !self.nudges.denied.is_empty() {
            choices.retain(|choice| !self.nudges.denied.contains(&choice.action()));
        }
    }

    /// The player tries a move or passes, and the manager replies. `on_decision` is as for [`Self::carry_out`].
    #[inline]
    pub fn round(
        &mut self,
        game: &Game,
        manager: &mut dyn Manager,
        attempt: Option<Choice>,
        random: &mut Random,
        on_decision: impl FnMut(&Self, &Decision),
    ) {
        self.players_turn(game, manager, attempt);
        if self.end.is_none() {
            let reply = manager.reply(self, random);
            self.carry_out(game, &reply, on_decision);
        }
    }

    /// The first half of a round. A person may go on moving in a dead-end, where the manager has no say.
    #[inline]
    pub fn players_turn(
        &mut self,
        game: &Game,
        manager: &mut dyn Manager,
        attempt: Option<Choice>,
    ) -> PlayerTurn {
        let Some(choice) = attempt else { return PlayerTurn::Passed };
        if self.end.is_none() {
            if !manager.allows(&self.position, choice) {
                return PlayerTurn::Failed;
            }
            manager.observe(Event::PlayerMoves { before: &self.position, choice });
        }
        self.make(game, choice);
        PlayerTurn::Moved(choice.action())
    }

    /// The second half. `on_decision` sees each decision just after it has taken effect.
    #[inline]
    pub fn carry_out(
        &mut self,
        game: &Game,
        reply: &Reply,
        mut on_decision: impl FnMut(&Self, &Decision),
    ) {
        self.nudges.clear();
        for decision in &reply.decisions {
            if self.end.is_some() {
                break;
            }
            match decision.event {
                ReplyEvent::Move(choice) if self.horizon == HorizonMode::Fixed => {
                    self.make(game, choice);
                }
                // The manager has looked ahead from a state that may have had stand-ins.
                ReplyEvent::Move(choice) => {
                    match game.any_choice(&self.position, choice.action()) {
                        Some(choice) => self.make(game, choice),
                        None => break,
                    }
                }
                ReplyEvent::Intervene(intervention) => {
                    if let (Some(history), Some(plot)) = (&mut self.history, &game.plot) {
                        history.intervene(plot, intervention);
                    }
                }
                ReplyEvent::Hint(hint) => self.nudges.hints.push(hint),
                ReplyEvent::Deny(action) => self.nudges.denied.push(action),
                ReplyEvent::Incident(..) => {}
            }
            on_decision(self, decision);
        }
        if self.horizon == HorizonMode::Fixed {
            self.position.rounds_left -= 1;
            self.end = self.end.or(self.position.draw());
        }
    }

    /// Makes anyone's move outside the rounds, as in replaying a plan. A manager must then begin anew.
    pub fn impose(&mut self, game: &Game, choice: Choice) {
        self.nudges.clear();
        self.make(game, choice);
    }

    /// Puts the story where no move has led. The manager must then be told.
    pub fn alter(&mut self, game: &Game, mut position: Position, overflow: Overflow) {
        self.nudges.clear();
        if !overflow.is_empty() {
            position.leave_proofs();
        }
        self.overflow = overflow;
        self.end = game.end_anywhere(&position);
        if let Some(history) = &mut self.history {
            history.catch_up(&game.task, &position.state);
        }
        self.position = position;
    }

    #[inline]
    fn make(&mut self, game: &Game, choice: Choice) {
        debug_assert!(game.task.is_applicable(&self.position.state, choice.action()));
        let mut is_outgrown = false;
        match self.horizon {
            HorizonMode::Fixed => game.advance(&mut self.position, choice),
            HorizonMode::Receding => is_outgrown = !self.advance_exactly(game, choice),
        }
        self.move_count += 1;
        self.last_move = Some(choice.action());
        // No move leads out of a dead-end, though one may lead to where no formula describes it.
        let in_a_dead_end = self.end.filter(|&end| end == End::DeadEnd);
        self.end = is_outgrown.then_some(End::Draw).or_else(|| game.end(&self.position));
        self.end = self.end.or(in_a_dead_end);
        if let Some(history) = &mut self.history {
            history.follow(game, choice.action(), &self.position.state);
        }
    }

    /// Whether every number could be followed.
    fn advance_exactly(&mut self, game: &Game, choice: Choice) -> bool {
        let before = self.position.clone();
        game.advance(&mut self.position, choice);
        if before.is_within_proofs() && game.task.outgrown(&self.position.state).is_none() {
            return true;
        }
        self.position.leave_proofs();
        let exact = game.task.apply_exactly(&before.state, &self.overflow, choice.action());
        let Some((state, overflow)) = exact else { return false };
        if overflow.is_empty() {
            self.position.id = game.solved_graph().and_then(|graph| graph.find(&state));
        }
        (self.position.state, self.overflow) = (state, overflow);
        true
    }
}
