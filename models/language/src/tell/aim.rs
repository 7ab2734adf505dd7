//! What the player is after, and what the characters are.

use aem_diagnostics::wording::series;
use aem_semantics::{Atom, Formula, Name, Term};
use itertools::Itertools;

use super::{Narrator, sentence, spaced};
use crate::relations::Relation;

/// Of a longer goal, only so many parts are told.
const MAX_PARTS: usize = 6;

impl Narrator {
    /// The story file's, or else what its roles, its goal and its winning endings say.
    pub fn aim(&self) -> String {
        if let Some(aim) = &self.wording.aim {
            return aim.clone();
        }
        let world = &self.geography.task.source;
        let mut said = Vec::new();
        if let Some(lead) = world.network.casting.roles.first() {
            let wish = self.task(&lead.task, &lead.character);
            said.push(sentence(&format!("{} wants to {wish}", self.noun(&lead.character))));
        }
        let goal = world.goal.clone().map(Formula::And);
        let endings =
            world.endings.iter().filter(|it| it.reward.wins()).map(|it| it.condition.clone());
        let ways =
            goal.into_iter().chain(endings).map(|it| self.errand(&it)).filter(|it| !it.is_empty());
        match ways.unique().join("; or ") {
            ways if ways.is_empty() => said.push("Find an ending.".to_owned()),
            ways => said.push(format!("Your aim: {ways}.")),
        }
        said.join(" ")
    }

    /// What to do to make it hold. It is empty where that cannot be said simply.
    fn errand(&self, condition: &Formula) -> String {
        let all = |parts: &[Formula], conjunction: &str| {
            let mut parts = parts
                .iter()
                .map(|it| self.errand(it))
                .filter(|it| !it.is_empty())
                .unique()
                .collect_vec();
            if parts.len() > MAX_PARTS {
                parts.truncate(MAX_PARTS);
                parts.push("more".to_owned());
            }
            series(parts, conjunction)
        };
        let Some((atom, is_wanted)) = condition.as_literal() else {
            return match condition {
                Formula::And(parts) => all(parts, "and"),
                Formula::Or(parts) => all(parts, "or"),
                _ => String::new(),
            };
        };
        let task = &self.geography.task;
        let is_so_at_first = task.truth_in(&task.initial_state(), condition) == Some(true);
        let deeds = self
            .achievers(atom, is_wanted)
            .iter()
            .map(|it| self.command_for(it))
            .unique()
            .collect_vec();
        match (self.geography.relation(atom), &deeds[..]) {
            (Relation::At { thing: None, place }, _) if is_wanted => {
                format!("reach {}", self.noun(&place))
            }
            (Relation::Holds { who: None, thing }, _) if is_wanted => {
                format!("have {}", self.noun(&thing))
            }
            (_, [deed]) if !is_so_at_first && self.wording.phrasing(atom).is_none() => deed.clone(),
            _ => format!("see to it that {}", self.fact(atom, is_wanted, None)),
        }
    }

    /// As what someone wants to do: "court Noor".
    fn task(&self, task: &Atom, who: &Name) -> String {
        self.phrased(task, true, None).unwrap_or_else(|| {
            let others = task.arguments.iter().map(Term::name).filter(|it| *it != who);
            let name = spaced(task.predicate.name());
            match self.list(others, "and") {
                // `get-gift` has its object already.
                Some(others) if name.contains(' ') && !name.ends_with(" to") => {
                    format!("{name} ({others})")
                }
                Some(others) => format!("{name} {others}"),
                None => name,
            }
        })
    }

    /// `tasks` are those that a character has open, the outermost first.
    pub fn purpose(&self, who: &Name, tasks: &[Atom]) -> Option<String> {
        let wishes =
            tasks.iter().rev().map(|it| self.task(it, who)).unique().join(", in order to ");
        (!wishes.is_empty()).then(|| sentence(&format!("{} wants to {wishes}", self.noun(who))))
    }
}
