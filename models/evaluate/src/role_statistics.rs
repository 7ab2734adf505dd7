//! What characters did in their roles, in one story and over many.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aem_game::{Decision, End, Incident, ReplyEvent, RoleId};
use itertools::Itertools;

use crate::arena::Record;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MethodUse {
    pub chosen: usize,
    pub failed: usize,
}

/// Of one story.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MethodTally {
    /// By role and by the method's schema.
    uses: BTreeMap<(RoleId, usize), MethodUse>,
    replans: usize,
}

impl MethodTally {
    pub(crate) fn note(&mut self, decision: &Decision) {
        let ReplyEvent::Incident(role, incident) = decision.event else { return };
        match incident {
            Incident::Chooses { method } => {
                self.uses.entry((role, method)).or_default().chosen += 1
            }
            Incident::GivesUp { method } => {
                self.uses.entry((role, method)).or_default().failed += 1
            }
            Incident::Fails(_) => self.replans += 1,
            _ => {}
        }
    }

    /// Each method that each role chose, with whether it ever gave it up.
    fn gist(&self) -> Vec<((RoleId, usize), bool)> {
        self.uses.iter().map(|(&key, uses)| (key, uses.failed > 0)).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RoleStatistics {
    pub story_count: usize,
    /// The share of each, commonest first.
    pub endings: Vec<(End, f64)>,
    /// Stories differ in their ends, or in which methods each character chose or gave up.
    pub distinct: usize,
    /// How often in a story an action fails, on average.
    pub replans: f64,
    /// By schema, over all the stories.
    pub methods: BTreeMap<usize, MethodUse>,
}

impl RoleStatistics {
    pub fn new(records: &[Record]) -> Self {
        let mut methods: BTreeMap<usize, MethodUse> = BTreeMap::new();
        for (&(_, method), uses) in records.iter().flat_map(|it| &it.methods.uses) {
            let total = methods.entry(method).or_default();
            total.chosen += uses.chosen;
            total.failed += uses.failed;
        }
        let mut endings = Vec::from_iter(records.iter().map(|it| it.end).counts());
        endings.sort_by_key(|&(end, times)| (Reverse(times), end));
        let per_story = |times: usize| times as f64 / records.len() as f64;
        Self {
            story_count: records.len(),
            endings: endings.into_iter().map(|(end, times)| (end, per_story(times))).collect(),
            distinct: records.iter().map(|it| (it.end, it.methods.gist())).unique().count(),
            replans: per_story(records.iter().map(|it| it.methods.replans).sum()),
            methods,
        }
    }
}
