//! Networks as libtorch tensors, which stay on their device. A position is sent there as the numbers of the
//! facts that hold, and only the outputs that are wanted are worked out.

use std::collections::BTreeMap;

use aem_managers::model::{
    CLOCK_HEIGHT, CLOCKS, Evaluator, Layer, NO_FACT, Network, NetworkId, Networks, Query,
};
use parking_lot::Mutex;
use tch::{Device, Kind, Tensor};

/// In facts, or in moves.
const SMALL: i64 = 256;
const SMALL_ON_A_GPU: i64 = 4096;

/// The weights and the biases of each layer in turn. The last layer's weights have a row for each output.
pub(crate) struct Parameters {
    pub(crate) tensors: Vec<Tensor>,
    /// How fast each clock decays.
    rates: Tensor,
}

impl Parameters {
    pub(crate) fn upload(network: &Network, device: Device) -> Self {
        let mut tensors = Vec::new();
        for layer in &network.0 {
            tensors.push(matrix(&layer.weights, layer.input_count(), device));
            tensors.push(Tensor::from_slice(&layer.biases).to(device));
        }
        transpose_last_layer(&mut tensors);
        Self { tensors, rates: matrix(&CLOCKS.map(|pace| -1.0 / pace), 1, device) }
    }

    pub(crate) fn download(&self) -> Network {
        let mut tensors = self.map(Tensor::shallow_clone).tensors;
        transpose_last_layer(&mut tensors);
        let layer =
            |pair: &[Tensor]| Layer { weights: numbers(&pair[0]), biases: numbers(&pair[1]) };
        Network(tensors.chunks_exact(2).map(layer).collect())
    }

    pub(crate) fn map(&self, change: impl FnMut(&Tensor) -> Tensor) -> Self {
        Self {
            tensors: self.tensors.iter().map(change).collect(),
            rates: self.rates.shallow_clone(),
        }
    }

    /// The `rows` and the `outputs` are those of a [`Query`], with a row for each position.
    pub(crate) fn forward(&self, rows: &Tensor, outputs: &Tensor) -> Tensor {
        let [first_weights, first_biases, middle @ .., last_weights, last_biases] =
            &self.tensors[..]
        else {
            unreachable!("a network has two layers")
        };
        let clocks = (rows.narrow(1, 0, 1) * &self.rates).exp() * f64::from(CLOCK_HEIGHT);
        let facts = rows.slice(1, 1, None, 1);
        let mut hidden = first_layer(first_weights, first_biases, &clocks, &facts).relu_();
        for pair in middle.chunks_exact(2) {
            hidden = pair[1].addmm(&hidden, &pair[0]).relu_();
        }
        last_layer(last_weights, last_biases, &hidden, outputs)
    }
}

/// Whether multiplying by all the rows of some weights is quicker than picking out those that count.
fn is_small(weights: &Tensor) -> bool {
    weights.size()[0] <= if weights.device().is_cuda() { SMALL_ON_A_GPU } else { SMALL }
}

fn first_layer(weights: &Tensor, biases: &Tensor, clocks: &Tensor, facts: &Tensor) -> Tensor {
    let (count, variables) = (facts.size()[0], facts.size()[1]);
    if is_small(weights) {
        let mut inputs = Tensor::zeros([count, weights.size()[0]], (Kind::Float, clocks.device()));
        drop(inputs.scatter_value_(1, &facts.to_kind(Kind::Int64), 1.0));
        inputs.narrow(1, 0, CLOCKS.len() as i64).copy_(clocks);
        return biases.addmm(&inputs, weights);
    }
    let facts = facts.reshape(-1);
    let firsts =
        Tensor::arange_start_step(0, count * variables, variables, (Kind::Int, facts.device()));
    let holds = facts.ne(i64::from(NO_FACT)).to_kind(Kind::Float);
    let (sums, ..) =
        Tensor::embedding_bag(weights, &facts, &firsts, false, 0, false, Some(holds), false);
    biases.addmm(clocks, &weights.narrow(0, 0, CLOCKS.len() as i64)) + sums
}

fn last_layer(weights: &Tensor, biases: &Tensor, hidden: &Tensor, outputs: &Tensor) -> Tensor {
    if is_small(weights) {
        return hidden.linear(weights, Some(biases)).gather(
            1,
            &outputs.to_kind(Kind::Int64),
            false,
        );
    }
    let wanted = outputs.view(-1);
    let own_weights =
        weights.index_select(0, &wanted).view([hidden.size()[0], -1, hidden.size()[1]]);
    let sums = (own_weights * hidden.unsqueeze(1)).sum_dim_intlist(2, false, None);
    sums + biases.index_select(0, &wanted).view_as(outputs)
}

fn transpose_last_layer(tensors: &mut [Tensor]) {
    if let [.., weights, _] = tensors {
        *weights = weights.tr().contiguous();
    }
}

/// It does not wait for the device.
pub(crate) fn matrix<T: tch::kind::Element>(numbers: &[T], rows: usize, device: Device) -> Tensor {
    Tensor::from_slice(numbers).view([rows as i64, -1]).to_device_(device, T::KIND, true, false)
}

fn numbers(tensor: &Tensor) -> Vec<f32> {
    let mut numbers = vec![0.0; tensor.numel()];
    tensor.copy_data(&mut numbers, tensor.numel());
    numbers
}

/// A model's networks. Threads share the weights, but each needs handles of its own to them.
pub(crate) struct Weights(Mutex<Handles>);

pub(crate) struct Handles(BTreeMap<NetworkId, Parameters>);

impl Weights {
    pub(crate) fn upload(networks: &Networks, device: Device) -> Self {
        networks.iter().map(|(&id, network)| (id, Parameters::upload(network, device))).collect()
    }

    pub(crate) fn download(&self) -> Networks {
        self.0.lock().0.iter().map(|(&id, parameters)| (id, parameters.download())).collect()
    }

    pub(crate) fn handles(&self) -> Handles {
        let own = self.0.lock();
        Handles(own.0.iter().map(|(&id, it)| (id, it.map(Tensor::shallow_clone))).collect())
    }

    /// These, with the `chosen` networks of the `others` in their place.
    pub(crate) fn with(&self, others: &Self, chosen: impl Fn(NetworkId) -> bool) -> Self {
        let replacements = others.handles().0.into_iter().filter(|(id, _)| chosen(*id));
        let mut all = self.handles();
        all.0.extend(replacements);
        Self(Mutex::new(all))
    }
}

impl FromIterator<(NetworkId, Parameters)> for Weights {
    fn from_iter<I: IntoIterator<Item = (NetworkId, Parameters)>>(networks: I) -> Self {
        Self(Mutex::new(Handles(networks.into_iter().collect())))
    }
}

impl Evaluator for Handles {
    type Pending = Tensor;

    fn submit(&self, id: NetworkId, query: &Query) -> Tensor {
        let parameters = &self.0[&id];
        let upload = |numbers| matrix(numbers, query.len, parameters.rates.device());
        parameters.forward(&upload(&query.rows), &upload(&query.outputs))
    }

    fn collect(&self, outputs: Tensor) -> Vec<f32> {
        numbers(&outputs)
    }
}

#[cfg(test)]
mod tests {
    use aem_managers::model::Head;
    use aem_semantics::Side;
    use rand::Rng;

    use super::*;

    #[test]
    fn libtorch_and_the_native_forward_pass_agree() {
        assert_agreement(37, 9);
        assert_agreement(SMALL as usize + 1, SMALL as usize + 1);
    }

    fn assert_agreement(inputs: usize, outputs: usize) {
        let mut random = aem_game::random_stream(1, 0);
        let mut draw =
            |count: usize| (0..count).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f32>>();
        let layer =
            |(inputs, outputs)| Layer { weights: draw(inputs * outputs), biases: draw(outputs) };
        let network = Network([(inputs, 16), (16, 24), (24, outputs)].map(layer).into());
        let id = NetworkId { side: Side::Manager, head: Head::Policy };
        let networks = Networks::from([(id, network)]);
        let weights = Weights::upload(&networks, Device::Cpu);
        assert_eq!(weights.download(), networks);

        let mut query = Query { len: 50, ..Query::default() };
        for row in 0..50 {
            query.rows.extend([row, 5 + row % 7, if row % 2 == 0 { NO_FACT } else { 20 }, 36]);
            query.outputs.extend([0, row % 9, 8]);
        }
        let handles = weights.handles();
        let (native, torch) =
            (networks.submit(id, &query), handles.collect(handles.submit(id, &query)));
        assert_eq!((native.len(), torch.len()), (150, 150));
        assert!(native.iter().any(|it| it.abs() > 1.0));
        assert!(native.iter().zip(torch).all(|(native, torch)| (native - torch).abs() < 1e-4));
    }
}
