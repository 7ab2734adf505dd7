//! What the author sees of a game, and the player does not.

use std::collections::HashMap;
use std::sync::Arc;

use aem_evaluate::{Source, Valuer};
use aem_game::{End, Game, Position, Reason};
use aem_semantics::Side;
use serde::Serialize;

use crate::session::{Entry, Occurrence};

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

pub(crate) struct AuthorView {
    game: Arc<Game>,
    valuer: Valuer,
    values: HashMap<(Position, Side), f64>,
}

impl AuthorView {
    pub(crate) fn new(game: &Arc<Game>) -> Self {
        Self { game: game.clone(), valuer: Valuer::new(game.clone()), values: HashMap::new() }
    }

    pub(crate) fn is_exact(&self, entries: &[Entry]) -> bool {
        self.valuer.source() == Source::Computed
            && entries.iter().all(|it| it.after.is_within_proofs())
    }

    pub(crate) fn moments(&mut self, entries: &[Entry]) -> Vec<Moment> {
        let start = self.game.start();
        let mut is_doomed = self.is_dead(&start);
        let value = self.value(&start, Side::Player);
        let mut moments =
            vec![Moment { what: None, by: None, value, reason: None, is_fatal: is_doomed }];
        let mut before = &start;
        for entry in entries {
            let is_alteration = matches!(entry.what, Occurrence::Alteration);
            let mut moment = Moment {
                what: self.name(entry.what),
                by: Some(if is_alteration { "game" } else { entry.side.name() }),
                value: 100.0 * self.game.scoring.dead_end,
                reason: None,
                is_fatal: false,
            };
            if !is_doomed || is_alteration {
                moment.value = self.value(&entry.after, entry.side.other());
                let was_doomed = std::mem::replace(&mut is_doomed, self.is_dead(&entry.after));
                moment.is_fatal = is_doomed && !was_doomed;
            }
            if entry.side == Side::Manager && !is_alteration {
                moment.reason = Some(self.explain(before, entry));
            }
            moments.push(moment);
            before = &entry.after;
        }
        moments
    }

    fn name(&self, what: Occurrence) -> Option<String> {
        Some(match what {
            Occurrence::Move(action) => self.game.task.name_move(action).to_string(),
            Occurrence::Intervention(id) => self.game.plot.as_ref()?[id].name.clone(),
            Occurrence::Alteration => "facts were set".to_owned(),
        })
    }

    fn is_dead(&self, position: &Position) -> bool {
        self.game.end(position) == Some(End::DeadEnd)
    }

    fn is_safe(&self, position: &Position) -> Option<bool> {
        self.game.is_safe(position, Side::Player)
    }

    fn value(&mut self, position: &Position, to_move: Side) -> f64 {
        let work_out = || self.valuer.rough_value(position, to_move, SIMULATIONS);
        100.0 * *self.values.entry((position.clone(), to_move)).or_insert_with(work_out)
    }

    fn explain(&mut self, before: &Position, entry: &Entry) -> String {
        let Occurrence::Move(action) = entry.what else { return purpose(entry.reason).to_owned() };
        let saves_the_player =
            self.is_safe(before) == Some(false) && self.is_safe(&entry.after) == Some(true);
        let mut text = entry.purpose.clone().unwrap_or_else(|| purpose(entry.reason).to_owned());
        if saves_the_player {
            text += " Without it, the player could have forced a dead-end.";
        }
        if self.is_exact(std::slice::from_ref(entry)) && before.is_within_proofs() {
            let value = self.value(&entry.after, Side::Player);
            let if_passing = self.value(before, Side::Player);
            text += &format!(" The value is {value:.1}, against {if_passing:.1} for passing.");
        }
        for motive in self.game.task.motives(&before.state, action) {
            let aims = motive.chain.join(", for ").replace('`', "");
            text += &format!(" {} wants {aims}.", motive.character);
        }
        text
    }
}

fn purpose(reason: Option<Reason>) -> &'static str {
    match reason {
        None => "It is a step of the plan being replayed.",
        Some(Reason::NextInPlan) => "It is the next step of its plan.",
        Some(Reason::BestSafeValue) => "It is the best safe move.",
        Some(Reason::BestEstimate) => "Its search rates this highest.",
        Some(Reason::Guarding) => "It guards against a dead-end.",
        Some(Reason::BetterStory { .. } | Reason::TargetDistribution) => {
            "It expects a better story with this than without."
        }
        Some(Reason::NextPlotPoint) => "It leads to the next plot point.",
        Some(Reason::StandingIntervention) => "It follows from an earlier intervention.",
        Some(Reason::OwnRole) => "It follows from the character's own role.",
        Some(Reason::TakingPlace) => "The character walks to where its role starts.",
        Some(Reason::Recorded) => "It was made before this game was resumed.",
    }
}
