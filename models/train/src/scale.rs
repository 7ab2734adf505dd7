//! How large the networks and the batches are, by the device and the world.

use aem_game::{Game, random_stream};
use aem_semantics::Side;
use tch::Device;

use crate::starts::Starts;

/// The positions that an iteration's searches should value on the CPU, each weighted by its variables.
const WORK_PER_ITERATION: usize = 40_000_000;
/// A world with more facts than this gets wider networks.
const MANY_FACTS: usize = 2000;
/// A GPU takes so many times the games and the samples at once, or it would only wait for its kernels to start.
const GPU_FACTOR: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub(crate) device: Device,
    /// Of a network's hidden layers.
    pub(crate) width: usize,
    /// Of self-play, in each iteration.
    pub(crate) games: usize,
    /// Those that one thread plays in step, unless that makes too few tables to keep the threads busy.
    pub(crate) games_per_table: usize,
    pub(crate) least_tables: usize,
    /// Whether many tables put their queries to the networks together.
    pub(crate) is_pooled: bool,
    /// The samples of one step of fitting.
    pub(crate) batch: usize,
}

impl Scale {
    /// It does not depend on the threads, and so nor does the model.
    pub(crate) fn new(game: &Game, device: Device) -> Self {
        let (factor, widening) = if device.is_cuda() { (GPU_FACTOR, 2) } else { (1, 1) };
        let width = if game.task.atom_count() > MANY_FACTS { 256 } else { 128 };
        // Fewer in a world with long games or many options, so that checkpoints stay close together.
        let games = (WORK_PER_ITERATION / work_per_game(game)).clamp(64, 1024);
        Self {
            device,
            width: widening * width,
            games: factor * games,
            games_per_table: 128,
            least_tables: if device.is_cuda() { 64 } else { 4 },
            is_pooled: device.is_cuda(),
            batch: factor * 256,
        }
    }
}

fn work_per_game(game: &Game) -> usize {
    let starts = Starts::new(game).draw(32, &[], &mut random_stream(0, 0));
    let options = itertools::iproduct!(&starts, [Side::Player, Side::Manager])
        .map(|(start, side)| 1 + game.choices(start, side).len());
    game.scoring.horizon * game.task.variables.len() * options.sum::<usize>() / starts.len()
}
