//! Small dense networks, and their forward pass.

use std::collections::BTreeMap;
use std::fmt;

use aem_game::Random;
use aem_semantics::Side;
use rand::Rng;

use super::{CLOCK_HEIGHT, CLOCKS, NO_FACT, Query, Vocabulary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Head {
    /// A logit for passing and for each move.
    Policy,
    /// What a position is worth to the side, with the player to move and with the manager to move.
    Value,
}

/// Which of a model's networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NetworkId {
    pub side: Side,
    pub head: Head,
}

impl NetworkId {
    pub fn of(side: Side) -> [Self; 2] {
        [Head::Policy, Head::Value].map(|head| Self { side, head })
    }

    pub(super) fn output_count(self, vocabulary: &Vocabulary) -> usize {
        if self.head == Head::Policy { vocabulary.option_count() } else { 2 }
    }
}

impl fmt::Display for NetworkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = if self.head == Head::Policy { "policy" } else { "value" };
        write!(f, "{}.{head}", self.side.name())
    }
}

pub type Networks = BTreeMap<NetworkId, Network>;

/// Runs networks. On another device that goes on while the caller does something else.
pub trait Evaluator {
    type Pending;

    /// For a query of at least one position.
    fn submit(&self, id: NetworkId, query: &Query) -> Self::Pending;

    /// Waits for the outputs that were wanted.
    fn collect(&self, pending: Self::Pending) -> Vec<f32>;
}

impl Evaluator for Networks {
    type Pending = Vec<f32>;

    fn submit(&self, id: NetworkId, query: &Query) -> Vec<f32> {
        self[&id].forward(query)
    }

    fn collect(&self, outputs: Vec<f32>) -> Vec<f32> {
        outputs
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// A row for each input.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

impl Layer {
    pub fn input_count(&self) -> usize {
        self.weights.len() / self.biases.len()
    }

    /// Replaces `sums` with all its outputs, given the inputs that are not zero.
    fn forward(&self, inputs: impl Iterator<Item = (usize, f32)>, sums: &mut Vec<f32>) {
        sums.clone_from(&self.biases);
        for (input, strength) in inputs {
            let weights = &self.weights[input * self.biases.len()..];
            for (sum, weight) in sums.iter_mut().zip(weights) {
                *sum += strength * weight;
            }
        }
    }

    fn output(&self, inputs: impl Iterator<Item = (usize, f32)>, output: usize) -> f32 {
        let weight = |input: usize| self.weights[input * self.biases.len() + output];
        self.biases[output] + inputs.map(|(input, strength)| strength * weight(input)).sum::<f32>()
    }

    /// A layer with these of our inputs and outputs. A new one starts with no effect.
    fn select(&self, inputs: &[Option<usize>], outputs: &[Option<usize>]) -> Self {
        let weight =
            |(input, output): (usize, usize)| self.weights[input * self.biases.len() + output];
        let pairs = itertools::iproduct!(inputs, outputs).map(|(input, output)| input.zip(*output));
        Self {
            weights: pairs.map(|pair| pair.map_or(0.0, weight)).collect(),
            biases: outputs.iter().map(|it| it.map_or(0.0, |it| self.biases[it])).collect(),
        }
    }
}

/// At least two layers, with a rectifier between each and the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Network(pub Vec<Layer>);

impl Network {
    /// One that has no opinion yet: every output is zero.
    pub(super) fn new(
        id: NetworkId,
        vocabulary: &Vocabulary,
        hidden: &[usize],
        random: &mut Random,
    ) -> Self {
        let mut inputs = vocabulary.input_count();
        let mut layer = |outputs: usize, gain: f32| {
            let bound = gain * (6.0 / inputs as f32).sqrt();
            let weights =
                (0..inputs * outputs).map(|_| bound * random.random_range(-1.0..1.0)).collect();
            inputs = outputs;
            Layer { weights, biases: vec![0.0; outputs] }
        };
        let mut layers: Vec<Layer> = hidden.iter().map(|&width| layer(width, 1.0)).collect();
        layers.push(layer(id.output_count(vocabulary), 0.0));
        Self(layers)
    }

    fn forward(&self, query: &Query) -> Vec<f32> {
        let [first, middle @ .., last] = &self.0[..] else { unreachable!("it has two layers") };
        let mut results = Vec::with_capacity(query.outputs.len());
        let mut sums = Vec::new();
        let mut active = Vec::new();
        for (row, outputs) in query.parts() {
            let clocks = CLOCKS.map(|pace| CLOCK_HEIGHT * libm::expf(-(row[0] as f32) / pace));
            let facts = row[1..].iter().filter(|&&it| it != NO_FACT).map(|&it| (it as usize, 1.0));
            first.forward(clocks.into_iter().enumerate().chain(facts), &mut sums);
            for layer in middle {
                rectify(&sums, &mut active);
                layer.forward(active.iter().copied(), &mut sums);
            }
            rectify(&sums, &mut active);
            results
                .extend(outputs.iter().map(|&it| last.output(active.iter().copied(), it as usize)));
        }
        results
    }

    /// Keeps what it knows of the facts and moves that both vocabularies have.
    pub(super) fn translate(&mut self, id: NetworkId, from: &Vocabulary, to: &Vocabulary) {
        let all = |count: usize| (0..count).map(Some).collect::<Vec<_>>();
        self.0[0] = self.0[0].select(&to.inputs_in(from), &all(self.0[0].biases.len()));
        if let (Head::Policy, Some(last)) = (id.head, self.0.last_mut()) {
            *last = last.select(&all(last.input_count()), &to.options_in(from));
        }
    }
}

/// Replaces `active` with the sums that are positive, each with its position.
fn rectify(sums: &[f32], active: &mut Vec<(usize, f32)>) {
    active.clear();
    active.extend(sums.iter().copied().enumerate().filter(|&(_, sum)| sum > 0.0));
}
