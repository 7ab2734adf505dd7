//! Whether a move would make the story unwinnable.

use aem_engine::ActionId;
use aem_game::End;
use aem_managers::methods::Planner;
use anyhow::{Context, ensure};
use serde::Serialize;

use super::{Outcome, Session};

/// `Yes` and `No` are proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Yes,
    No,
    Unknown,
}

impl Session {
    /// Whether no win could be reached after a move of anyone's, which is not made.
    pub fn would_be_unwinnable(&mut self, action: ActionId) -> anyhow::Result<Answer> {
        ensure!(!self.is_over(), "The story is over. You can undo.");
        let game = self.setup.game.clone();
        let mut ahead = self.playthrough().clone();
        let choice = game.any_choice(ahead.position(), action).context("That is no move now.")?;
        ahead.impose(&game, choice);
        let after = ahead.position();
        let is_stuck = self.outcome() == Outcome::DeadEnd;
        Ok(match ahead.end().or_else(|| game.end_anywhere(after)) {
            _ if is_stuck => Answer::Yes,
            // A number can no longer be followed.
            Some(End::Draw) => Answer::Unknown,
            Some(end) if game.is_win(end) => Answer::No,
            Some(_) => Answer::Yes,
            None if !after.is_within_proofs() => Answer::Unknown,
            None if game.is_proved_winnable(after) => Answer::No,
            None => {
                let plan = self.planner.get_or_insert_with(|| Planner::new(&game)).plan(after);
                if plan.is_some() { Answer::No } else { Answer::Unknown }
            }
        })
    }
}
