//! What a manager does with its turn, and why.

use aem_engine::ActionId;

use crate::plot::InterventionId;
use crate::{Choice, Hint};

/// Decisions, in the order in which they take effect. With none, the manager passes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub decisions: Vec<Decision>,
}

impl Reply {
    /// One move, or a pass.
    pub fn of(option: Option<Choice>, reason: Reason) -> Self {
        let mut reply = Self::default();
        if let Some(choice) = option {
            reply.push(ReplyEvent::Move(choice), reason);
        }
        reply
    }

    pub fn push(&mut self, event: ReplyEvent, reason: Reason) {
        self.decisions.push(Decision { event, reason });
    }

    pub fn moves(&self) -> impl Iterator<Item = Choice> {
        self.decisions.iter().filter_map(|decision| match decision.event {
            ReplyEvent::Move(choice) => Some(choice),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub event: ReplyEvent,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReplyEvent {
    Move(Choice),
    /// It steers the plot from now on.
    Intervene(InterventionId),
    /// It bears on the player's next choice only.
    Hint(Hint),
    /// The player's next choice cannot be this.
    Deny(ActionId),
    /// It changes nothing, but is part of the story.
    Incident(RoleId, Incident),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    NextInPlan,
    BestSafeValue,
    BestEstimate,
    /// A shield made it, to keep the player from a dead-end.
    Guarding,
    /// The expected quality of the story, with this and without.
    BetterStory {
        quality: f64,
        otherwise: f64,
    },
    /// It was drawn so that, over many games, the stories come as often as the author wants each.
    TargetDistribution,
    NextPlotPoint,
    /// An earlier intervention is still in force.
    StandingIntervention,
    /// A character chose it for itself.
    OwnRole,
    /// A character walks to where its role starts.
    TakingPlace,
    /// A game that is resumed has it so in its record, and the manager would now choose otherwise.
    Recorded,
}

/// A role, by its place in the story file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoleId(pub usize);

/// What a character does or meets with, besides its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incident {
    Chooses {
        method: usize,
    },
    GivesUp {
        method: usize,
    },
    /// An action that changes nothing, and so is no move.
    Performs(ActionId),
    Fails(ActionId),
    Waits(ActionId),
    /// What the player did has made another method of an open task apply.
    Reconsiders,
    /// Its whole role has failed. It will try again later.
    Despairs,
}
