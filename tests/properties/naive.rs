//! The definitions of `docs/concepts.md`, carried out as literally as possible.

use std::collections::{BTreeSet, HashMap};

use aem_semantics::SchemaId;
use itertools::Itertools;

use crate::adventures::ENOUGH_COINS;
use crate::interpreter::{Interpreter, State};

pub(crate) struct Edge {
    pub(crate) step: String,
    pub(crate) schema: SchemaId,
    pub(crate) is_players: bool,
    pub(crate) to: usize,
}

#[derive(Default)]
pub(crate) struct Solved {
    pub(crate) world: Interpreter,
    /// Whether the coins have been cut off at what is enough.
    pub(crate) is_endless: bool,
    pub(crate) states: Vec<State>,
    pub(crate) depth: Vec<usize>,
    pub(crate) edges: Vec<Vec<Edge>>,
    /// For the terminal states.
    pub(crate) rewards: Vec<Option<i64>>,
    pub(crate) is_dead: Vec<bool>,
    /// The schemas that are applicable somewhere.
    pub(crate) applicable: BTreeSet<SchemaId>,
}

impl Solved {
    /// `None` where the world has more than `limit` states.
    pub(crate) fn new(files: &[(&str, String)], limit: usize) -> Option<Self> {
        let world = Interpreter::new(files);
        let mut numbers = HashMap::from([(world.start(), 0)]);
        let mut this = Self { states: vec![world.start()], depth: vec![0], ..Self::default() };
        while let Some(state) = this.states.get(this.edges.len()).cloned() {
            if this.states.len() > limit {
                return None;
            }
            let reward = world.reward(&state);
            let mut edges = Vec::new();
            for action in
                world.actions.iter().filter(|it| reward.is_none() && it.precondition.holds(&state))
            {
                this.applicable.insert(action.schema);
                let mut next = world.take(action, &state);
                if next == state {
                    continue;
                }
                if let Some(coins) = world.slot_of("coins").filter(|&it| next[it] > ENOUGH_COINS) {
                    next[coins] = ENOUGH_COINS;
                    this.is_endless = true;
                }
                let to = *numbers.entry(next.clone()).or_insert_with(|| {
                    this.states.push(next);
                    this.depth.push(this.depth[this.edges.len()] + 1);
                    this.states.len() - 1
                });
                let step = action.step.clone();
                let schema = action.schema;
                edges.push(Edge { is_players: !step.contains("maid"), step, schema, to });
            }
            this.edges.push(edges);
            this.rewards.push(reward);
        }
        this.world = world;
        let is_live = this.least(|state, live| {
            this.is_win(state) || this.edges[state].iter().any(|it| live[it.to])
        });
        this.is_dead =
            this.all().map(|state| !is_live[state] && this.rewards[state].is_none()).collect();
        Some(this)
    }

    pub(crate) fn all(&self) -> std::ops::Range<usize> {
        0..self.states.len()
    }

    /// For each state, whether a formula holds in it.
    pub(crate) fn judge(&self, formula: &impl ToString) -> Vec<bool> {
        self.world.judge(&formula.to_string(), &self.states)
    }

    pub(crate) fn reachable_from(&self, start: usize) -> BTreeSet<usize> {
        let mut reached = BTreeSet::new();
        let mut open = vec![start];
        while let Some(state) = open.pop() {
            if reached.insert(state) {
                open.extend(self.edges[state].iter().map(|edge| edge.to));
            }
        }
        reached
    }

    pub(crate) fn is_win(&self, state: usize) -> bool {
        self.rewards[state].is_some_and(|reward| reward >= 0)
    }

    fn least(&self, step: impl Fn(usize, &[bool]) -> bool) -> Vec<bool> {
        let mut set = vec![false; self.states.len()];
        loop {
            let next = self.all().map(|state| step(state, &set)).collect_vec();
            if next == set {
                return set;
            }
            set = next;
        }
    }

    /// Where one side can take the story, by a move or by passing.
    pub(crate) fn options(&self, state: usize, player: bool) -> impl Iterator<Item = usize> {
        self.edges[state]
            .iter()
            .filter(move |it| it.is_players == player)
            .map(|it| it.to)
            .chain([state])
    }

    /// The moves from a live state into a dead-end.
    pub(crate) fn falls(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let edges = self
            .all()
            .filter(|&it| !self.is_dead[it])
            .flat_map(|it| self.edges[it].iter().map(move |edge| (it, edge)));
        edges.filter(|(_, edge)| self.is_dead[edge.to])
    }

    /// The fewest turns in which the player forces a dead-end.
    pub(crate) fn forced_in(&self) -> Option<usize> {
        self.turns_to_dead_end()[0]
    }

    /// The same from each state, with the player to move.
    pub(crate) fn turns_to_dead_end(&self) -> Vec<Option<usize>> {
        let mut fewest = self.is_dead.iter().map(|dead| dead.then_some(0)).collect_vec();
        for turns in 1.. {
            let has_no_reply = |state: usize| {
                self.is_dead[state] || self.options(state, false).all(|it| fewest[it].is_some())
            };
            let falls = |&state: &usize| {
                fewest[state].is_none() && self.options(state, true).any(has_no_reply)
            };
            let fallen = self.all().filter(falls).collect_vec();
            if fallen.is_empty() {
                break;
            }
            for state in fallen {
                fewest[state] = Some(turns);
            }
        }
        fewest
    }

    /// The safe region: with the manager to move, and with the player.
    pub(crate) fn safe(&self) -> [Vec<bool>; 2] {
        let mut safe = [0, 1].map(|_| self.is_dead.iter().map(|dead| !dead).collect_vec());
        loop {
            let manager_hopes = |state: usize, hopeful: &[bool]| {
                safe[0][state]
                    && (self.is_win(state) || self.options(state, false).any(|it| hopeful[it]))
            };
            let hopeful = self.least(|state, set| {
                safe[1][state]
                    && (self.is_win(state)
                        || self.options(state, true).any(|it| manager_hopes(it, set)))
            });
            let is_over = |state: usize| self.rewards[state].is_some();
            let is_held = |state: usize| self.options(state, true).all(|it| safe[0][it]);
            let next = [
                self.all().map(|it| is_over(it) || manager_hopes(it, &hopeful)).collect_vec(),
                self.all().map(|it| is_over(it) || (hopeful[it] && is_held(it))).collect_vec(),
            ];
            if next == safe {
                return safe;
            }
            safe = next;
        }
    }

    pub(crate) fn dead_ends(&self) -> &'static str {
        match () {
            () if !self.is_dead.contains(&true) => "none",
            () if self.is_dead[0] => "reachable",
            () if self.forced_in().is_some() => "forced",
            () if self.safe()[1][0] => "avoidable",
            () => "stalled",
        }
    }

    /// The states along the steps, each of which must be a move.
    pub(crate) fn replay(&self, steps: impl IntoIterator<Item = impl ToString>) -> Vec<usize> {
        let mut states = vec![0];
        for step in steps.into_iter().map(|step| step.to_string()) {
            let edge = self.edges[states[states.len() - 1]].iter().find(|edge| edge.step == step);
            states.push(edge.unwrap_or_else(|| panic!("{step} is no move")).to);
        }
        states
    }
}
