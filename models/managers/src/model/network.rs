//! Small dense networks, and their forward pass.

use std::collections::BTreeMap;
use std::fmt;

use aem_game::Random;
use aem_semantics::Side;
use rand::Rng;

use super::Vocabulary;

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

/// Runs networks on a batch of rows, and gives a row for each.
pub trait Evaluator {
    fn evaluate(&self, id: NetworkId, rows: &[f32]) -> Vec<f32>;
}

impl Evaluator for Networks {
    fn evaluate(&self, id: NetworkId, rows: &[f32]) -> Vec<f32> {
        self[&id].forward(rows)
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

    /// Most inputs are zero: the facts that do not hold, and what the rectifier has cut off.
    fn forward(&self, rows: &[f32]) -> Vec<f32> {
        let inputs = self.input_count();
        let outputs = self.biases.len();
        let mut results = self.biases.repeat(rows.len() / inputs);
        for (row, result) in rows.chunks_exact(inputs).zip(results.chunks_exact_mut(outputs)) {
            for (&input, weights) in row.iter().zip(self.weights.chunks_exact(outputs)) {
                if input > 0.0 {
                    for (sum, weight) in result.iter_mut().zip(weights) {
                        *sum += input * weight;
                    }
                }
            }
        }
        results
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

/// Layers with a rectifier between each and the next. No input is negative.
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

    fn forward(&self, rows: &[f32]) -> Vec<f32> {
        self.0[1..].iter().fold(self.0[0].forward(rows), |rows, layer| layer.forward(&rows))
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
