//! Drama management: `drama` steers towards the best story, and `ttd` towards a distribution of them.
//!
//! A [`StorySearch`] chooses interventions at the level of plot points. The manager here carries
//! them out in the world, move by move.

mod clocks;
mod divergence;
mod objective;
mod search;
mod tree;

use std::sync::Arc;

use aem_game::plot::{PlotGraph, PlotHistory, SmallSet};
use aem_game::{
    Event, Game, Hint, Manager, Playthrough, Position, Random, Reason, Reply, ReplyEvent,
};
use aem_semantics::Side;

use self::search::{Limits, StorySearch};
use crate::{Options, Prepared};

pub(crate) fn prepare_for_quality(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    prepare(game, options, StorySearch::for_quality)
}

pub(crate) fn prepare_for_variety(game: &Arc<Game>, options: &Options) -> Option<Prepared> {
    prepare(game, options, StorySearch::for_variety)
}

fn prepare(
    game: &Arc<Game>,
    options: &Options,
    new_search: fn(PlotGraph, Limits) -> StorySearch,
) -> Option<Prepared> {
    let plot = game.plot.clone()?;
    let game = game.clone();
    let limits = Limits {
        samples: options.stories(),
        time: options.time,
        depth: options.depth.unwrap_or(usize::MAX),
    };
    Some(Prepared::new(move || {
        let graph = PlotGraph::new(game.clone(), plot.clone());
        Drama { search: new_search(graph.clone(), limits), graph, decided: None }
    }))
}

#[derive(Clone)]
struct Drama {
    graph: PlotGraph,
    search: StorySearch,
    /// The points that had happened at its last decision. It makes one at the start, and one after each.
    decided: Option<SmallSet>,
}

/// A reply as it is put together, and where it would leave the story.
struct Draft {
    reply: Reply,
    position: Position,
    history: PlotHistory,
}

impl Drama {
    fn decide(&mut self, draft: &mut Draft, random: &mut Random) {
        let now = draft.history.at(&draft.position.state);
        if let Some((intervention, reason)) = self.search.decide(&now, random) {
            draft.history.intervene(&self.graph.plot, intervention);
            draft.reply.push(ReplyEvent::Intervene(intervention), reason);
        }
    }

    /// The other characters act for a cause, and where the player alone can get nowhere.
    fn points_to_bring_about(&self, Draft { position, history, .. }: &Draft) -> Option<SmallSet> {
        let next = self.graph.successors(&position.state, history.happened);
        if history.caused.is_none() && !next.own.is_empty() {
            return None;
        }
        let prospects = history.prospects(&self.graph.plot, &next);
        prospects.iter().find(|it| !it.step.is_fatal()).map(|it| it.step.points)
    }

    /// Makes the moves to the next plot point, and says whether the story goes on.
    fn bring_about(
        &self,
        points: SmallSet,
        Draft { reply, position, history }: &mut Draft,
    ) -> bool {
        let PlotGraph { game, plot, .. } = &self.graph;
        let options = self.graph.successors(&history.state, history.happened);
        loop {
            let next = self.graph.successors(&position.state, history.happened);
            let step = next.possible().iter().find(|step| step.points == points);
            let Some(choice) = step.and_then(|it| game.choice(position, it.first_move)) else {
                return false;
            };
            game.advance(position, choice);
            reply.push(ReplyEvent::Move(choice), Reason::NextPlotPoint);
            if game.end(position).is_some() {
                return false;
            }
            let brought =
                plot.brought(&game.task, choice.action(), &position.state, history.happened);
            if !brought.is_empty() {
                history.record(plot, &options, brought, &position.state);
                return true;
            }
        }
    }

    /// A hint favours the first move towards its point. A denial forbids the moves that would bring its point about.
    fn nudge(&self, Draft { reply, position, history }: &mut Draft) {
        let PlotGraph { game, plot, .. } = &self.graph;
        let next = self.graph.successors(&position.state, history.happened);
        for step in &next.own {
            let hint =
                Hint { action: step.first_move, strength: history.hint_strength(plot, step) };
            if hint.strength != 1.0 {
                reply.push(ReplyEvent::Hint(hint), Reason::StandingIntervention);
            }
        }
        let blocked = history.blocked(&next);
        for choice in game.choices(position, Side::Player) {
            let after = game.after(position, Some(choice)).state;
            let brought = plot.brought(&game.task, choice.action(), &after, history.happened);
            if brought.intersects(blocked) {
                reply.push(ReplyEvent::Deny(choice.action()), Reason::StandingIntervention);
            }
        }
    }
}

impl Manager for Drama {
    fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Began(_) | Event::Altered { .. } => {
                self.search.forget();
                self.decided = None;
            }
            Event::TastePredicted(taste) => self.search.set_taste(taste),
            _ => {}
        }
    }

    fn reply(&mut self, playthrough: &Playthrough, random: &mut Random) -> Reply {
        let Some(history) = playthrough.history() else { return Reply::default() };
        let mut draft = Draft {
            reply: Reply::default(),
            position: playthrough.position().clone(),
            history: history.clone(),
        };
        loop {
            if self.decided != Some(draft.history.happened) {
                self.decided = Some(draft.history.happened);
                self.decide(&mut draft, random);
            }
            let Some(points) = self.points_to_bring_about(&draft) else {
                self.nudge(&mut draft);
                return draft.reply;
            };
            if !self.bring_about(points, &mut draft) {
                return draft.reply;
            }
        }
    }

    fn fork(&self) -> Box<dyn Manager> {
        Box::new(self.clone())
    }

    fn memory(&self) -> Vec<usize> {
        vec![usize::from(self.decided.is_some())]
    }
}
