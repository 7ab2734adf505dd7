//! A repair that has been verified, and what can be said of it.

use aem_diagnostics::wording::{code, count, series};
use aem_engine::Move;
use aem_semantics::amend::Amendment;
use aem_semantics::{Name, Side};

#[derive(Clone, Debug)]
pub struct Repair {
    pub amendments: Vec<Amendment>,
    /// What it does, as an order.
    pub title: String,
    pub toll: Toll,
    /// The actions that could run before it, and no longer can.
    pub lost_actions: Vec<Name>,
    pub assurance: Assurance,
    pub benefit: Benefit,
    /// How many other worlds of the domain it changes. They were checked too.
    pub other_worlds: usize,
    /// The goal and the endings to which no way was found even before it, in words.
    pub unchecked_ends: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Benefit {
    /// The story can be won, which it could not. There may be dead-ends.
    Winnable,
    /// Each way into a dead-end that is left belongs to another finding.
    FindingGone,
    NoDeadEnd,
}

/// The moves that a repair forbids.
#[derive(Clone, Debug, PartialEq)]
pub enum Toll {
    Nothing,
    /// Only those that lead into a dead-end, among all that there are or among those that were tried.
    FatalMoves(Assurance),
    /// Also this `share` of the other uses of an action. They are the player's if any is.
    HarmlessMoves {
        share: f64,
        example: Move,
    },
}

/// From the weaker to the stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assurance {
    /// Nothing to the contrary was found within the budget.
    Searched,
    Proved,
}

impl Assurance {
    pub(crate) fn proved_if(is_proved: bool) -> Self {
        if is_proved { Self::Proved } else { Self::Searched }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Searched => "searched",
            Self::Proved => "proved",
        }
    }
}

impl Repair {
    /// What it takes away, in a few words.
    pub fn brief_toll(&self) -> String {
        match &self.toll {
            _ if !self.lost_actions.is_empty() => {
                format!("{} never runs", series(self.lost_actions.iter().map(code), "or"))
            }
            Toll::Nothing => "forbids no move".to_owned(),
            Toll::FatalMoves(_) => "forbids only fatal moves".to_owned(),
            Toll::HarmlessMoves { example, .. } => format!("also forbids a harmless `{example}`"),
        }
    }

    /// The same in full.
    pub fn describe_toll(&self) -> String {
        let mut text = match &self.toll {
            Toll::Nothing => "It forbids no move.".to_owned(),
            Toll::FatalMoves(Assurance::Proved) => {
                "It forbids only moves that lead into a dead-end.".to_owned()
            }
            Toll::FatalMoves(Assurance::Searched) => {
                "Of the moves that were tried, it forbids only those that lead into a dead-end."
                    .to_owned()
            }
            Toll::HarmlessMoves { share, example } => {
                let whose = if example.side == Side::Player { "the player's" } else { "the" };
                let percent = (share * 100.0).ceil();
                format!(
                    "It also forbids about {percent}% of {whose} other uses of `{}`, such as a harmless `{example}`.",
                    example.name
                )
            }
        };
        if !self.lost_actions.is_empty() {
            let actions = series(self.lost_actions.iter().map(code), "and");
            text += &format!(" With it, {actions} can never run.");
        }
        text
    }

    /// What was made sure of, and how.
    pub fn describe_assurance(&self) -> String {
        let mut text = match (self.assurance, self.benefit) {
            (Assurance::Proved, Benefit::Winnable) => "Proved: the story can be won.",
            (Assurance::Proved, Benefit::NoDeadEnd) => "Proved: no dead-end is left.",
            (Assurance::Proved, Benefit::FindingGone) => {
                "Proved: this finding is gone, and there is no new dead-end."
            }
            (Assurance::Searched, Benefit::Winnable) => {
                "The story can be won. Searched, not proved: no other world is the worse for it."
            }
            (Assurance::Searched, _) => {
                "Searched, not proved: neither this finding nor a new dead-end was found."
            }
        }
        .to_owned();
        if !self.unchecked_ends.is_empty() {
            let ends = series(&self.unchecked_ends, "or");
            text +=
                &format!(" No way to {ends} was found even without it, so that is not checked.");
        }
        if self.other_worlds > 0 {
            let worlds = count(self.other_worlds, "other world");
            text += &format!(" It changes {worlds} of the domain, where it adds no dead-end.");
        }
        text
    }
}
