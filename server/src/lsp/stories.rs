//! Sampled stories for hovers, on the scholar's one thread.

use aem_engine::Cancel;
use aem_managers::arena::{Record, play};
use aem_managers::managers::Prepared;
use aem_managers::players::Aim;
use aem_managers::{Game, Rules, seeded};

/// `None` if cancelled.
pub(super) fn sample(
    game: &Game,
    manager: &Prepared<'_>,
    aim: Aim,
    count: usize,
    cancel: &Cancel,
) -> Option<Vec<Record>> {
    let (mut manager, mut player, mut start) = ((manager.make)(), aim.player(game), game.start());
    start.rounds_left = Rules::PLOT_HORIZON;
    let story = |number| {
        (!cancel.is_cancelled())
            .then(|| play(game, &mut *manager, &mut *player, &start, &mut seeded((0, number))))
    };
    (0..count).map(story).collect()
}
