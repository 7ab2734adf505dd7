//! The puzzle dependency chart: what must come before what.
//!
//! One thing can have to come before another only if it does so in every play that is known. Each such pair
//! is put to the [`Inquiry`], which either proves it or finds a play that clears many others too.

mod feats;

use aem_semantics as lifted;
use aem_semantics::claims::End;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use self::feats::Feat;
use crate::claims::Inquiry;
use crate::task::Formula;
use crate::{ActionId, Budget, Cancel, Move, Settings, Task};

/// The whole chart's budget, and the most for one question, in checks.
const EFFORT: f64 = 2.0;
const PAIR_SHARE: f64 = 0.03;
const END_SHARE: f64 = 0.3;
/// More than this is no picture.
pub const MAX_FEATS: usize = 300;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chart {
    pub steps: Vec<Step>,
    /// The second never comes before the first. Those that others imply are left out.
    pub arrows: Vec<(usize, usize)>,
    /// What play can bring about, and no action on a way to a win asks for.
    pub unneeded: Vec<lifted::Formula>,
    /// How many steps and arrows may be missing.
    pub open_questions: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    End(End),
    Feat {
        /// They always come to hold together.
        facts: Vec<lifted::Formula>,
        /// One move that brings them about.
        by: Option<ActionId>,
        /// The wins that need it.
        needed_by: Vec<End>,
        /// Whether it can help, and each win is known to be possible without it.
        is_optional: bool,
    },
}

struct Node {
    condition: Formula,
    end: Option<End>,
    /// A way to it, once it is known to belong on the chart.
    way: Option<Vec<Move>>,
    earlier: FixedBitSet,
}

struct Charter<'t> {
    inquiry: Inquiry<'t>,
    nodes: Vec<Node>,
    /// For each of the inquiry's plays, the number of moves after which each node first holds.
    times: Vec<Vec<Option<usize>>>,
    open_questions: usize,
}

/// The `plans` win. `None` where there is too much to draw.
pub fn chart(
    task: &Task,
    plans: &[Vec<Move>],
    settings: Settings,
    cancel: Cancel,
) -> Option<Chart> {
    let feats = feats::all(task);
    if feats.iter().filter(|feat| feat.is_of_use).count() > MAX_FEATS {
        return None;
    }
    let mut budget = Budget::new(settings.effort, cancel);
    budget.top_up(EFFORT);
    let mut charter = Charter::new(task, &feats, settings);
    for plan in plans {
        charter.inquiry.remember(plan);
    }
    // The ways to the ends pass through most of the feats, so they come first.
    let of_use = feats.iter().positions(|feat| feat.is_of_use);
    let mut pending = (feats.len()..charter.nodes.len()).chain(of_use).collect_vec();
    while !pending.is_empty() {
        pending.retain(|&node| charter.reach(node, &mut budget));
        pending.sort_by_key(|&node| charter.nodes[node].way.as_ref().map(Vec::len));
        for &node in &pending {
            charter.find_what_precedes(node, &mut budget);
        }
        let earlier = pending.iter().flat_map(|&node| charter.nodes[node].earlier.ones());
        pending = earlier.filter(|&node| charter.nodes[node].way.is_none()).unique().collect();
    }
    Some(charter.finish(&feats))
}

impl<'t> Charter<'t> {
    fn new(task: &'t Task, feats: &[Feat], settings: Settings) -> Self {
        let feats = feats.iter().map(|feat| (Formula::is(feat.fact), None));
        let all =
            feats.chain(task.source.ends().map(|it| (task.ending_in(it), Some(it)))).collect_vec();
        let earlier = FixedBitSet::with_capacity(all.len());
        let node = |(condition, end)| Node { condition, end, way: None, earlier: earlier.clone() };
        Self {
            inquiry: Inquiry::new(task, settings),
            nodes: all.into_iter().map(node).collect(),
            times: Vec::new(),
            open_questions: 0,
        }
    }

    fn reach(&mut self, node: usize, budget: &mut Budget) -> bool {
        let Node { condition, end, way, .. } = &mut self.nodes[node];
        let share = if end.is_some() { END_SHARE } else { PAIR_SHARE };
        match budget.share(share, |budget| self.inquiry.way(condition, &Formula::FALSE, budget)) {
            Ok(found) => *way = found,
            Err(_) => self.open_questions += 1,
        }
        way.is_some()
    }

    /// Whether one comes no later than the other in every play that is known.
    fn may_precede(&mut self, first: usize, second: usize) -> bool {
        let task = self.inquiry.task;
        for play in &self.inquiry.plays[self.times.len()..] {
            let time =
                |node: &Node| play.states.iter().position(|it| task.holds(it, &node.condition));
            self.times.push(self.nodes.iter().map(time).collect());
        }
        self.times.iter().all(|times| match times[second] {
            Some(later) => times[first].is_some_and(|earlier| earlier <= later),
            None => true,
        })
    }

    /// The latest are tried first, since all that precedes one of them needs no proof.
    fn find_what_precedes(&mut self, later: usize, budget: &mut Budget) {
        let mut feats = self.nodes.iter().positions(|node| node.end.is_none()).collect_vec();
        feats.sort_by_key(|&it| self.nodes[it].way.as_ref().map(Vec::len));
        for earlier in feats.into_iter().rev() {
            if earlier == later
                || self.nodes[later].earlier[earlier]
                || !self.may_precede(earlier, later)
            {
                continue;
            }
            let [target, avoided] = [later, earlier].map(|it| &self.nodes[it].condition);
            match budget.share(PAIR_SHARE, |budget| self.inquiry.way(target, avoided, budget)) {
                Ok(None) => {
                    let implied = self.nodes[earlier].earlier.clone();
                    self.nodes[later].earlier.extend(implied.ones().chain([earlier]));
                }
                Ok(Some(_)) => {}
                Err(_) => self.open_questions += 1,
            }
        }
    }

    fn close_transitively(&mut self) {
        for between in 0..self.nodes.len() {
            let implied = self.nodes[between].earlier.clone();
            for node in self.nodes.iter_mut().filter(|node| node.earlier[between]) {
                node.earlier.union_with(&implied);
            }
        }
    }

    /// The nodes that belong on the chart, with those that always come together as one.
    fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for node in self.nodes.iter().positions(|node| node.way.is_some()) {
            let is_its = |group: &&mut Vec<usize>| {
                self.nodes[node].earlier[group[0]] && self.nodes[group[0]].earlier[node]
            };
            match groups.iter_mut().find(is_its) {
                Some(group) => group.push(node),
                None => groups.push(vec![node]),
            }
        }
        groups
    }

    fn step(&mut self, group: &[usize], feats: &[Feat]) -> Step {
        let task = self.inquiry.task;
        let first = group[0];
        if let Some(end) = self.nodes[first].end {
            return Step::End(end);
        }
        let is_a_win = |node: &Node| {
            node.way.is_some() && node.end.is_some_and(|end| task.source.is_a_win(end))
        };
        let wins = self.nodes.iter().positions(is_a_win).collect_vec();
        let is_optional = group.iter().any(|&it| feats[it].is_of_use)
            && !wins.is_empty()
            && wins.iter().all(|&win| !self.may_precede(first, win));
        let needing = wins.iter().map(|&win| &self.nodes[win]).filter(|win| win.earlier[first]);
        let way = task.number_path(self.nodes[first].way.as_deref().unwrap_or_default());
        Step::Feat {
            facts: group.iter().map(|&it| task.name_formula(&self.nodes[it].condition)).collect(),
            by: way.last().copied(),
            needed_by: needing.filter_map(|win| win.end).collect(),
            is_optional,
        }
    }

    fn finish(mut self, feats: &[Feat]) -> Chart {
        self.close_transitively();
        let groups = self.groups();
        let steps = groups.iter().map(|group| self.step(group, feats)).collect();
        let precedes = |first: usize, second: usize| {
            first != second && self.nodes[groups[second][0]].earlier[groups[first][0]]
        };
        let is_direct = |&(first, second): &(usize, usize)| {
            precedes(first, second)
                && !(0..groups.len()).any(|it| precedes(first, it) && precedes(it, second))
        };
        let unneeded = feats.iter().zip(&self.nodes);
        let unneeded = unneeded.filter(|(feat, node)| !feat.is_of_use && node.way.is_none());
        Chart {
            steps,
            arrows: (0..groups.len())
                .cartesian_product(0..groups.len())
                .filter(is_direct)
                .collect(),
            unneeded: unneeded
                .map(|(_, it)| self.inquiry.task.name_formula(&it.condition))
                .collect(),
            open_questions: self.open_questions,
        }
    }
}
