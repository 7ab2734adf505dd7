//! What the characters did, in one story and over many.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Incident;
use crate::End;
use crate::arena::Record;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uses {
    pub chosen: usize,
    pub failed: usize,
}

/// Of one story.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// By part and method.
    methods: BTreeMap<(usize, usize), Uses>,
    replans: usize,
}

impl Tally {
    pub(crate) fn note(&mut self, part: usize, incident: Incident) {
        match incident {
            Incident::Chooses(method) => {
                self.methods.entry((part, method)).or_default().chosen += 1
            }
            Incident::GivesUp(method) => {
                self.methods.entry((part, method)).or_default().failed += 1
            }
            Incident::Fails(_) => self.replans += 1,
            _ => {}
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reviews {
    /// The share of each, commonest first.
    pub endings: Vec<(End, f64)>,
    /// Stories differ in their ends, or in which methods each character chose or gave up.
    pub distinct: usize,
    /// How often in a story an action fails, on average.
    pub replans: f64,
    /// By schema, over all the stories.
    pub methods: BTreeMap<usize, Uses>,
}

impl Reviews {
    pub fn new(records: &[Record]) -> Self {
        let (count, mut methods) = (records.len() as f64, BTreeMap::<usize, Uses>::new());
        for (&(_, method), uses) in records.iter().flat_map(|it| &it.tally.methods) {
            let total = methods.entry(method).or_default();
            *total =
                Uses { chosen: total.chosen + uses.chosen, failed: total.failed + uses.failed };
        }
        let outline = |it: &Record| {
            (
                it.end,
                it.tally.methods.iter().map(|(&key, uses)| (key, uses.failed > 0)).collect_vec(),
            )
        };
        let endings = records
            .iter()
            .map(|it| it.end)
            .counts()
            .into_iter()
            .sorted_by_key(|&(end, times)| (usize::MAX - times, end));
        Self {
            endings: endings.map(|(end, times)| (end, times as f64 / count)).collect(),
            distinct: records.iter().map(outline).unique().count(),
            replans: records.iter().map(|it| it.tally.replans).sum::<usize>() as f64 / count,
            methods,
        }
    }
}
