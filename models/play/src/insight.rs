//! What the author sees of a game, and the player does not.

use std::collections::HashMap;

use aem_engine::State;
use aem_managers::End;
use aem_managers::advice::{Adviser, Source};
use aem_managers::managers::Kind;
use aem_semantics::Side;
use itertools::Itertools;
use serde::Serialize;

use crate::Session;
use crate::session::Entry;

/// For a world too large for exact values.
const SIMULATIONS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Moment {
    /// The move or the intervention. The start has none.
    pub what: Option<String>,
    pub by: Option<&'static str>,
    /// After it, times 100.
    pub value: f64,
    pub reason: Option<String>,
    /// Whether the story became impossible here.
    pub is_fatal: bool,
}

pub struct Insight<'a> {
    adviser: &'a Adviser,
    values: HashMap<(State, Side), f64>,
}

impl<'a> Insight<'a> {
    pub fn new(adviser: &'a Adviser) -> Self {
        Self { adviser, values: HashMap::new() }
    }

    pub fn is_exact(&self) -> bool {
        self.adviser.source() == Source::Exact
    }

    fn value(&mut self, state: &State, to_move: Side) -> f64 {
        let adviser = self.adviser;
        100.0
            * *self.values.entry((state.clone(), to_move)).or_insert_with(|| {
                adviser.rough_value(&adviser.game.position(state.clone()), to_move, SIMULATIONS)
            })
    }

    pub fn moments(&mut self, session: &Session<'_>) -> Vec<Moment> {
        let (game, start) = (session.game, session.game.start().state);
        let is_dead = |state: &State| game.end(&game.position(state.clone())) == Some(End::DeadEnd);
        let mut moments = vec![Moment {
            what: None,
            by: None,
            value: self.value(&start, Side::Player),
            reason: None,
            is_fatal: is_dead(&start),
        }];
        let befores = [&start].into_iter().chain(session.entries.iter().map(|it| &it.after));
        for (before, entry) in befores.zip(&session.entries) {
            let lever = || Some(game.plot.as_ref()?.levers[entry.lever?].name.clone());
            let is_doomed = moments.iter().any(|it| it.is_fatal);
            moments.push(Moment {
                what: entry.action.map(|it| game.task.name_move(it).to_string()).or_else(lever),
                by: Some(entry.side.name()),
                value: if is_doomed {
                    100.0 * game.rules.dead_end
                } else {
                    self.value(&entry.after, entry.side.other())
                },
                reason: (entry.side == Side::Manager).then(|| self.reason(session, before, entry)),
                is_fatal: !is_doomed && is_dead(&entry.after),
            });
        }
        moments
    }

    fn reason(&mut self, session: &Session<'_>, before: &State, entry: &Entry) -> String {
        let game = session.game;
        let Some(action) = entry.action else {
            return "It expects a better story with this than without.".to_owned();
        };
        let is_safe = |state: &State| game.is_safe(&game.position(state.clone()), Side::Player);
        let purpose = match session.kind {
            kind if kind != Kind::Cast
                && (is_safe(before), is_safe(&entry.after)) == (Some(false), Some(true)) =>
            {
                "Had it passed, the player could have forced a dead-end."
            }
            Kind::Mediation => "It is the next step of its plan.",
            Kind::Exact => "It is the best safe move.",
            Kind::Mcts | Kind::Learned => "Its search rates this highest.",
            Kind::Drama | Kind::Ttd => "It leads to the next plot point.",
            Kind::Cast => "It follows from the character's own role.",
            Kind::Idle => "It is a step of the plan being replayed.",
        };
        let values = self.is_exact().then(|| {
            format!(
                "The value is {:.1}, against {:.1} for passing.",
                self.value(&entry.after, Side::Player),
                self.value(before, Side::Player)
            )
        });
        let motives = game.task.motives(before, action).into_iter().map(|it| {
            format!("{} wants {}.", it.character, it.chain.join(", for ").replace('`', ""))
        });
        itertools::chain!([purpose.to_owned()], values, motives).join(" ")
    }
}
