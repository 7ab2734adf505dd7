//! Plays games to their ends. Each has its own stream of random numbers, so no result depends on the threads.

use std::sync::Arc;

use aem_engine::ActionId;
use aem_game::plot::PlotHistory;
use aem_game::{
    End, Event, Game, HorizonMode, Manager, PlayerKind, PlayerModel, Playthrough, Position, Random,
    random_stream,
};
use aem_managers::Prepared;
use aem_semantics::Side;
use rayon::prelude::*;

use crate::{MethodTally, players};

/// So few games are not worth a thread, nor a manager and a player of their own.
const GAMES_PER_TASK: usize = 16;

/// A game that is over.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub end: End,
    pub rounds: usize,
    /// The moves that were made. Passes do not count.
    pub moves: usize,
    pub last_move: Option<ActionId>,
    /// Which of the lore's it ended in.
    pub pitfall: Option<usize>,
    /// Where the story has plot points.
    pub history: Option<Box<PlotHistory>>,
    pub methods: MethodTally,
}

/// Plays until the game ends, or for as many rounds as its position has left.
pub fn play(
    game: &Game,
    mut playthrough: Playthrough,
    manager: &mut dyn Manager,
    player: &mut dyn PlayerModel,
    random: &mut Random,
) -> Record {
    manager.observe(Event::Began(playthrough.position()));
    player.begin();
    let max_rounds = playthrough.position().rounds_left;
    let mut rounds = 0;
    let mut methods = MethodTally::default();
    let mut choices = Vec::new();
    while playthrough.end().is_none() && rounds < max_rounds {
        playthrough.fill_choices(game, &mut choices);
        let attempt = player.choose(&playthrough, &choices, random);
        playthrough.round(game, manager, attempt, random, |_, decision| methods.note(decision));
        rounds += 1;
    }
    let fatal = playthrough.last_move().filter(|_| playthrough.end() == Some(End::DeadEnd));
    let state = &playthrough.position().state;
    Record {
        pitfall: fatal.and_then(|fatal| game.lore.pitfall_entered(&game.task, fatal, state)),
        end: playthrough.end().unwrap_or(End::Draw),
        rounds,
        moves: playthrough.move_count(),
        last_move: playthrough.last_move(),
        history: playthrough.history().cloned().map(Box::new),
        methods,
    }
}

/// A manager and a player, who play one game after another on one thread.
pub struct Match<'g> {
    game: &'g Game,
    start: Playthrough,
    manager: Box<dyn Manager>,
    player: Box<dyn PlayerModel + 'g>,
}

impl<'g> Match<'g> {
    pub fn new(game: &'g Arc<Game>, manager: &Prepared, player: PlayerKind, rounds: usize) -> Self {
        let mut position = game.start();
        position.rounds_left = rounds;
        Self {
            game,
            start: Playthrough::new(game, position, HorizonMode::Fixed),
            manager: manager.make(),
            player: players::simulate(player, game),
        }
    }

    /// Game `number` of a seed has the same random numbers whoever the manager is.
    pub fn play(&mut self, seed: u64, number: usize) -> Record {
        let random = &mut random_stream(seed, number);
        play(self.game, self.start.clone(), &mut *self.manager, &mut *self.player, random)
    }

    /// The same, from a position in which the game goes on.
    pub fn play_from(&mut self, position: &Position, to_move: Side, number: usize) -> Record {
        let random = &mut random_stream(0, number);
        let mut playthrough = Playthrough::new(self.game, position.clone(), HorizonMode::Fixed);
        if to_move == Side::Manager {
            self.manager.observe(Event::Began(position));
            playthrough.round(self.game, &mut *self.manager, None, random, |_, _| {});
        }
        play(self.game, playthrough, &mut *self.manager, &mut *self.player, random)
    }
}

/// On all threads.
pub fn play_many(
    game: &Arc<Game>,
    manager: &Prepared,
    player: PlayerKind,
    count: usize,
    seed: u64,
) -> Vec<Record> {
    let new_match = || Match::new(game, manager, player, game.scoring.horizon);
    if count <= GAMES_PER_TASK {
        let mut only = new_match();
        return (0..count).map(|number| only.play(seed, number)).collect();
    }
    let numbers = (0..count).into_par_iter().with_min_len(GAMES_PER_TASK);
    numbers.map_init(new_match, |own, number| own.play(seed, number)).collect()
}

/// How many games of a curious player someone can wait for, up to the `most` that are wanted. It is fewer
/// where games are long and moves are many.
pub(crate) fn games_to_wait_for(game: &Game, most: usize) -> usize {
    const WORK_PER_GAME: usize = 250_000;
    const LEAST_SHARE: usize = 5;
    let work = game.scoring.horizon * game.task.actions().len();
    (most * WORK_PER_GAME / work.max(1)).clamp(most.div_ceil(LEAST_SHARE), most)
}
