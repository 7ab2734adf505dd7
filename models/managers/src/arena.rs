//! Plays games. Each has its own stream of random numbers, so no result depends on the threads.

use aem_engine::ActionId;
use aem_semantics::Side;
use rayon::prelude::*;

use crate::cast::Tally;
use crate::drama::{Stage, Telling};
use crate::managers::Maker;
use crate::players::Aim;
use crate::{Choice, End, Game, Manager, Nudge, PlayerModel, Position, Random, Reply};

/// So few games are not worth a thread, nor a manager and a player of their own.
const GAMES_PER_TASK: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub end: End,
    pub rounds: usize,
    /// The moves that were made. Passes do not count.
    pub moves: usize,
    pub last_move: Option<ActionId>,
    pub telling: Option<Box<Telling>>,
    pub tally: Tally,
}

/// A game under way.
#[derive(Clone)]
pub struct Table {
    pub position: Position,
    /// What the manager's last reply does to the player's next choice.
    pub nudges: Vec<Nudge>,
    /// Where the story has plot points.
    pub telling: Option<Box<Telling>>,
    tally: Tally,
    moves: usize,
    last_move: Option<ActionId>,
}

impl Table {
    pub fn new(game: &Game, position: Position) -> Self {
        let telling =
            game.plot.as_ref().map(|_| Box::new(Telling::new(&game.task, position.state.clone())));
        Self {
            telling,
            position,
            nudges: Vec::new(),
            tally: Tally::default(),
            moves: 0,
            last_move: None,
        }
    }

    pub fn end(&self, game: &Game) -> Option<End> {
        game.end(&self.position).or((self.position.rounds_left == 0).then_some(End::Draw))
    }

    /// Replaces `choices` with the player's moves that have not been denied.
    #[inline]
    pub fn fill_choices(&self, game: &Game, choices: &mut Vec<Choice>) {
        game.fill_choices(&self.position, Side::Player, choices);
        for denial in self.nudges.iter().filter(|nudge| nudge.weight == 0.0) {
            choices.retain(|choice| choice.action() != denial.action);
        }
    }

    /// Plays one round, in which the player tries `attempt`.
    #[inline]
    pub fn round(
        &mut self,
        game: &Game,
        manager: &mut dyn Manager<'_>,
        attempt: Option<Choice>,
        random: &mut Random,
    ) -> Option<End> {
        let made = attempt.filter(|&attempt| manager.allows(&self.position, attempt));
        let mut end = made.and_then(|choice| self.make(game, choice));
        if end.is_none() {
            self.telling.iter().for_each(|telling| manager.notice(telling));
            let reply = manager.reply(&self.position, made, random);
            reply.incidents.iter().for_each(|&(_, part, incident)| self.tally.note(part, incident));
            end = self.carry_out(game, &reply);
            self.nudges = reply.nudges;
        }
        self.position.rounds_left -= 1;
        end.or((self.position.rounds_left == 0).then_some(End::Draw))
    }

    #[inline]
    fn carry_out(&mut self, game: &Game, reply: &Reply) -> Option<End> {
        (0..=reply.moves.len()).find_map(|made| {
            if let Some((telling, plot)) = self.telling.as_mut().zip(game.plot.as_ref()) {
                reply
                    .interventions
                    .iter()
                    .filter(|it| it.0 == made)
                    .for_each(|it| telling.intervene(plot, it.1));
            }
            self.make(game, *reply.moves.get(made)?)
        })
    }

    #[inline]
    fn make(&mut self, game: &Game, choice: Choice) -> Option<End> {
        debug_assert!(game.task.is_applicable(&self.position.state, choice.action()));
        game.advance(&mut self.position, choice);
        self.note(game, choice.action());
        game.end(&self.position)
    }

    /// Any applicable action, outside the rounds, and even in a dead-end.
    pub fn take(&mut self, game: &Game, action: ActionId) {
        self.position = game.position(game.task.apply(&self.position.state, action));
        self.note(game, action);
    }

    #[inline]
    fn note(&mut self, game: &Game, action: ActionId) {
        (self.moves, self.last_move) = (self.moves + 1, Some(action));
        if let Some((telling, plot)) = self.telling.as_mut().zip(game.plot.as_ref())
            && let points @ 1.. =
                plot.brought(&game.task, action, &self.position.state, telling.happened)
        {
            let scene = Stage::new(game)
                .filter(|_| telling.is_constrained())
                .map(|it| it.scene(&telling.state, telling.happened));
            telling.record(plot, scene.as_deref(), points, &self.position.state);
        }
    }
}

pub fn play(
    game: &Game,
    manager: &mut dyn Manager<'_>,
    player: &mut dyn PlayerModel,
    start: &Position,
    random: &mut Random,
) -> Record {
    let (mut table, mut choices) = (Table::new(game, start.clone()), Vec::new());
    manager.begin(start);
    player.begin();
    let mut end = table.end(game);
    loop {
        if let Some(end) = end {
            let Table { moves, last_move, position, telling, tally, .. } = table;
            return Record {
                end,
                rounds: start.rounds_left - position.rounds_left,
                moves,
                last_move,
                telling,
                tally,
            };
        }
        table.fill_choices(game, &mut choices);
        table.telling.iter().for_each(|telling| player.notice(telling));
        let attempt = player.choose(&table.position, &choices, &table.nudges, random);
        end = table.round(game, manager, attempt, random);
    }
}

/// Game `n` has the same random numbers whoever the manager is.
pub fn play_many(
    game: &Game,
    manager: &Maker<'_>,
    aim: Aim,
    games: usize,
    seed: u64,
) -> Vec<Record> {
    let start = game.start();
    let sides = || (manager(), aim.player(game));
    let one = |(manager, player): &mut (Box<dyn Manager<'_>>, Box<dyn PlayerModel + '_>),
               number: usize| {
        play(game, &mut **manager, &mut **player, &start, &mut crate::seeded((seed, number)))
    };
    if games <= GAMES_PER_TASK {
        let mut sides = sides();
        return (0..games).map(|number| one(&mut sides, number)).collect();
    }
    (0..games).into_par_iter().with_min_len(GAMES_PER_TASK).map_init(sides, one).collect()
}
