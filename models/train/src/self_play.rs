//! Plays many games at once.
//!
//! The games at a table move in step, and the tables of a shift put their queries to the networks together.
//! On the CPU each table is a shift, and has a thread. A GPU has two large shifts: while it works on the
//! queries of one, all the threads search in the other.

use std::sync::Arc;

use aem_evaluate::players::Curious;
use aem_game::{Game, PlayerKind, Position, random_stream};
use aem_managers::model::{GuidedSearch, NetworkId, Step, Tree};
use itertools::Itertools;
use rayon::prelude::*;

use crate::episode::{Episode, Mode, Ongoing};
use crate::pool::{self, Order, Tray};
use crate::scale::Scale;
use crate::tensors::{Handles, Weights};

pub(crate) struct SelfPlay {
    pub(crate) game: Arc<Game>,
    pub(crate) search: GuidedSearch,
    pub(crate) player: PlayerKind,
    pub(crate) scale: Scale,
}

struct Table<'g> {
    games: Vec<Ongoing<'g>>,
    tray: Tray,
    /// It values every option of each game that goes on.
    step: Option<Step<NetworkId>>,
}

struct Shift<'t, 'g> {
    tables: &'t mut [Table<'g>],
    orders: Vec<Order>,
}

impl SelfPlay {
    pub(crate) fn new(game: &Arc<Game>, player: PlayerKind, scale: Scale) -> Self {
        let search = GuidedSearch::new(game, player, true).without_imitation();
        Self { game: game.clone(), search, player, scale }
    }

    /// One game from each start. The games depend on the seed, and not on the threads.
    pub(crate) fn play(
        &self,
        weights: &Weights,
        starts: &[Position],
        mode: Mode,
        seed: u64,
    ) -> Vec<Episode> {
        let size = self.scale.games_per_table.min(starts.len().div_ceil(self.scale.least_tables));
        let seat = |(table, starts)| self.seat(starts, table * size, seed);
        let mut tables: Vec<Table<'_>> = starts.par_chunks(size).enumerate().map(seat).collect();
        if self.scale.is_pooled {
            let half = tables.len().div_ceil(2);
            self.take_shifts(tables.chunks_mut(half), &weights.handles(), mode);
        } else {
            let alone =
                |table: &mut [Table<'_>]| self.take_shifts([table], &weights.handles(), mode);
            tables.par_chunks_mut(1).for_each(alone);
        }
        tables.into_par_iter().flat_map_iter(|it| it.games).filter_map(Ongoing::review).collect()
    }

    /// The games are numbered from `first`.
    fn seat(&self, starts: &[Position], first: usize, seed: u64) -> Table<'_> {
        let curious = (self.player == PlayerKind::Curious).then(|| Curious::new(&self.game));
        let begin = |(number, start): (usize, &Position)| {
            Ongoing::new(start.clone(), curious.clone(), random_stream(seed, number))
        };
        Table {
            games: (first..).zip(starts).map(begin).collect(),
            tray: Tray::default(),
            step: None,
        }
    }

    /// Until every game is over.
    fn take_shifts<'t, 'g: 't>(
        &self,
        shifts: impl IntoIterator<Item = &'t mut [Table<'g>]>,
        networks: &Handles,
        mode: Mode,
    ) {
        let shifts = shifts.into_iter().map(|tables| Shift { tables, orders: Vec::new() });
        let mut shifts = shifts.collect_vec();
        while !shifts.is_empty() {
            for Shift { tables, orders } in &mut shifts {
                pool::deliver(std::mem::take(orders), &mut trays(tables), networks);
                tables.par_iter_mut().for_each(|table| self.advance(table, mode));
                *orders = pool::send(&mut trays(tables), networks);
            }
            shifts.retain(|shift| shift.tables.iter().any(|table| table.step.is_some()));
        }
    }

    /// Takes the turns that the networks have been working on, and asks them about the next.
    fn advance(&self, Table { games, tray, step }: &mut Table<'_>, mode: Mode) {
        if let Some(step) = step.take() {
            self.search.finish_step(tray, &mut open_trees(games), step);
            for game in games.iter_mut().filter(|game| game.end.is_none()) {
                game.take_turn(self.player, mode);
            }
        }
        let mut trees = open_trees(games);
        *step = (!trees.is_empty()).then(|| self.search.begin_step(tray, &mut trees));
    }
}

fn open_trees<'a>(games: &'a mut [Ongoing<'_>]) -> Vec<&'a mut Tree> {
    games.iter_mut().filter(|game| game.end.is_none()).map(|game| &mut game.tree).collect()
}

fn trays<'a>(tables: &'a mut [Table<'_>]) -> Vec<&'a mut Tray> {
    tables.iter_mut().map(|table| &mut table.tray).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use aem_game::Terms;
    use aem_managers::model::Model;
    use tch::Device;

    use super::*;
    use crate::gate::Gate;
    use crate::training::Training;
    use crate::world::World;

    #[test]
    fn the_shifts_of_a_gpu_play_the_same_games_as_single_tables() {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/thief");
        let game = World::load(&[example], None).unwrap().game(Terms::default()).unwrap();
        let on_the_cpu = Scale::new(&game, Device::Cpu);
        let as_on_a_gpu = Scale { device: Device::Cpu, ..Scale::new(&game, Device::Cuda(0)) };
        for player in [PlayerKind::Curious, PlayerKind::Cooperative] {
            let model = Model::new(&game, player, as_on_a_gpu.width, 0, None);
            let mut training = Training::new(&game, model, Gate::Open, as_on_a_gpu).unwrap();
            training.iterate();
            let weights = Weights::upload(&training.checkpoint().current, Device::Cpu);
            let [single, pooled] = [on_the_cpu, as_on_a_gpu].map(|scale| {
                let self_play = SelfPlay::new(&game, player, scale);
                self_play.play(&weights, &vec![game.start(); 500], Mode::Exploring, 1)
            });
            let course =
                |it: &Episode| it.samples.iter().map(|it| it.position.clone()).collect_vec();
            let alike = single.iter().zip(&pooled).filter(|(a, b)| course(a) == course(b)).count();
            // Sums in batches of other sizes may round differently, and tip a choice.
            assert!(alike >= 495 && pooled.iter().map(course).unique().count() > 100, "{alike}");
        }
    }
}
