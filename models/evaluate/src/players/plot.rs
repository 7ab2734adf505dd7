//! The player of the papers on drama management.

use std::sync::Arc;

use aem_game::plot::{Plot, PlotGraph, PlotHistory, SmallSet};
use aem_game::{Choice, Game, PlayerModel, Playthrough, Random};
use rand::seq::IndexedRandom;

/// Acts at random at the level of plot points, except where it is hinted.
pub(super) struct PlotPlayer {
    graph: PlotGraph,
    /// The points that it has set out for, and the story as it was then.
    aim: Option<(SmallSet, PlotHistory)>,
}

impl PlotPlayer {
    pub(super) fn new(game: &Arc<Game>, plot: &Arc<Plot>) -> Self {
        Self { graph: PlotGraph::new(game.clone(), plot.clone()), aim: None }
    }
}

impl PlayerModel for PlotPlayer {
    fn begin(&mut self) {
        self.aim = None;
    }

    fn choose(
        &mut self,
        playthrough: &Playthrough,
        choices: &[Choice],
        random: &mut Random,
    ) -> Option<Choice> {
        let history = playthrough.history()?;
        let next = self.graph.successors(&playthrough.position().state, history.happened);
        let prospects = history.prospects(&self.graph.plot, &next);
        let mut kept = None;
        if let Some((points, then)) = &self.aim
            && then == history
        {
            kept = prospects.iter().find(|it| it.step.points == *points);
        }
        let step = match kept {
            Some(prospect) => prospect.step,
            None => {
                let step = prospects.choose_weighted(random, |it| it.weight).ok()?.step;
                self.aim = Some((step.points, history.clone()));
                step
            }
        };
        choices.iter().copied().find(|choice| choice.action() == step.first_move)
    }
}
