//! The definitions of `docs/concepts.md`, carried out as literally as possible.

use std::collections::{BTreeSet, HashMap};

use aem_syntax::{List, Sexp};
use itertools::Itertools;

use crate::generate::{Formula, Typed, World, objects_of};

pub(crate) type State = BTreeSet<String>;
type Binding<'a> = Vec<(&'a str, &'static str)>;

pub(crate) struct Edge {
    pub(crate) step: String,
    pub(crate) schema: usize,
    pub(crate) is_players: bool,
    pub(crate) to: usize,
}

#[derive(Default)]
pub(crate) struct Solved {
    pub(crate) states: Vec<State>,
    pub(crate) depth: Vec<usize>,
    pub(crate) edges: Vec<Vec<Edge>>,
    /// For the terminal states.
    pub(crate) rewards: Vec<Option<i32>>,
    pub(crate) is_dead: Vec<bool>,
    /// The schemas that are applicable somewhere.
    pub(crate) applicable: BTreeSet<usize>,
}

fn bindings(variables: &[Typed]) -> impl Iterator<Item = Binding<'_>> {
    let choices = variables
        .iter()
        .map(|(name, own)| objects_of(own).into_iter().map(move |it| (name.as_str(), it)));
    choices.multi_cartesian_product()
}

fn ground(words: &[String], binding: &Binding) -> Vec<String> {
    let value =
        |word: &String| binding.iter().rfind(|(name, _)| name == word).map(|it| it.1.to_owned());
    words.iter().map(|word| value(word).unwrap_or_else(|| word.clone())).collect()
}

fn extended<'a>(binding: &Binding<'a>, variable: &'a Typed) -> impl Iterator<Item = Binding<'a>> {
    bindings(std::slice::from_ref(variable)).map(move |more| [binding.clone(), more].concat())
}

pub(crate) fn holds<'a>(formula: &'a Formula, state: &State, binding: &Binding<'a>) -> bool {
    match formula {
        Formula::Atom(words) if words[0] == "=" => ground(&words[1..], binding).iter().all_equal(),
        Formula::Atom(words) => state.contains(&ground(words, binding).join(" ")),
        Formula::Not(inner) => !holds(inner, state, binding),
        Formula::And(parts) => parts.iter().all(|part| holds(part, state, binding)),
        Formula::Or(parts) => parts.iter().any(|part| holds(part, state, binding)),
        Formula::Exists(variable, body) => {
            extended(binding, variable).any(|it| holds(body, state, &it))
        }
        Formula::Forall(variable, body) => {
            extended(binding, variable).all(|it| holds(body, state, &it))
        }
        Formula::When(..) => panic!("`when` in a condition"),
    }
}

fn changes<'a>(
    effect: &'a Formula,
    state: &State,
    binding: &Binding<'a>,
    adds: bool,
) -> Vec<(bool, String)> {
    match effect {
        Formula::Atom(words) => vec![(adds, ground(words, binding).join(" "))],
        Formula::Not(inner) => changes(inner, state, binding, false),
        Formula::And(parts) => {
            parts.iter().flat_map(|part| changes(part, state, binding, true)).collect()
        }
        Formula::Forall(variable, body) => {
            extended(binding, variable).flat_map(|it| changes(body, state, &it, true)).collect()
        }
        Formula::When(condition, body) if holds(condition, state, binding) => {
            changes(body, state, binding, true)
        }
        _ => Vec::new(),
    }
}

fn derive(world: &World, mut state: State) -> State {
    state.retain(|fact| !fact.starts_with("warm") && fact != "calm");
    for stratum in world.axioms.chunk_by(|left, right| left.0 == right.0) {
        for (name, parameters, body) in stratum.iter().cycle().take(4 * stratum.len()) {
            for binding in bindings(parameters) {
                if holds(body, &state, &binding) {
                    state
                        .insert([*name].into_iter().chain(binding.iter().map(|it| it.1)).join(" "));
                }
            }
        }
    }
    state
}

/// Reads a ground formula over `and`, `or` and `not`.
pub(crate) fn read_formula(text: &str) -> Formula {
    fn read(list: List) -> Formula {
        let mut parts = list.lists().map(read).collect_vec();
        let word = |item: Sexp| item.as_word().expect("an atom has only words").text().to_owned();
        match list.head().expect("a formula has a head").text() {
            "and" => Formula::And(parts),
            "or" => Formula::Or(parts),
            "not" => Formula::Not(Box::new(parts.remove(0))),
            _ => Formula::Atom(list.items().map(word).collect()),
        }
    }
    read(aem_syntax::parse(text).root().lists().next().expect("a formula is a list"))
}

impl Solved {
    /// `None` where the world has more than `limit` states.
    pub(crate) fn new(world: &World, limit: usize) -> Option<Self> {
        let start = derive(world, world.init.iter().cloned().collect());
        let mut numbers = HashMap::from([(start.clone(), 0)]);
        let mut this = Self { states: vec![start], depth: vec![0], ..Self::default() };
        while let Some(state) = this.states.get(this.edges.len()).cloned() {
            if this.states.len() > limit {
                return None;
            }
            let endings = world
                .endings
                .iter()
                .filter(|(it, _)| holds(it, &state, &Vec::new()))
                .map(|it| it.1);
            let reward = endings.chain(holds(&world.goal, &state, &Vec::new()).then_some(1)).max();
            let mut edges = Vec::new();
            for (schema, action) in world.actions.iter().enumerate().filter(|_| reward.is_none()) {
                for binding in bindings(&action.parameters)
                    .filter(|it| holds(&action.precondition, &state, it))
                {
                    this.applicable.insert(schema);
                    let mut next = state.clone();
                    for (adds, fact) in
                        changes(&action.effect, &state, &binding, true).into_iter().sorted()
                    {
                        let _ = if adds { next.insert(fact) } else { next.remove(&fact) };
                    }
                    let next = derive(world, next);
                    if next == state {
                        continue;
                    }
                    let to = *numbers.entry(next.clone()).or_insert_with(|| {
                        this.states.push(next);
                        this.depth.push(this.depth[this.edges.len()] + 1);
                        this.states.len() - 1
                    });
                    let step =
                        format!("({} {})", action.name, binding.iter().map(|it| it.1).join(" "));
                    edges.push(Edge { is_players: !step.contains("maid"), step, schema, to });
                }
            }
            this.edges.push(edges);
            this.rewards.push(reward);
        }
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
        let mut lost = self.is_dead.clone();
        for turns in 1.. {
            let has_no_reply =
                |state: usize| self.is_dead[state] || self.options(state, false).all(|it| lost[it]);
            let next =
                self.all().map(|state| self.options(state, true).any(has_no_reply)).collect_vec();
            if next[0] || next == lost {
                return next[0].then_some(turns);
            }
            lost = next;
        }
        None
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
