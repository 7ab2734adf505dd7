//! Networks as libtorch tensors.

use std::collections::BTreeMap;

use aem_managers::model::{Evaluator, Layer, Network, NetworkId, Networks};
use tch::{Device, Tensor};

/// The weights and the biases of each layer in turn.
pub(crate) struct Parameters(pub(crate) Vec<Tensor>);

impl Parameters {
    pub(crate) fn of(network: &Network, device: Device) -> Self {
        let tensors = |layer: &Layer| {
            [
                matrix(&layer.weights, layer.biases.len(), device),
                Tensor::from_slice(&layer.biases).to(device),
            ]
        };
        Self(network.0.iter().flat_map(tensors).collect())
    }

    pub(crate) fn to_network(&self) -> Network {
        let layer =
            |pair: &[Tensor]| Layer { weights: numbers(&pair[0]), biases: numbers(&pair[1]) };
        Network(self.0.chunks_exact(2).map(layer).collect())
    }

    pub(crate) fn forward(&self, rows: &Tensor) -> Tensor {
        let mut layers = self.0.chunks_exact(2);
        let linear = |rows: &Tensor, pair: &[Tensor]| pair[1].addmm(rows, &pair[0]);
        let first = linear(rows, layers.next().expect("a network has a layer"));
        layers.fold(first, |mut rows, pair| linear(&rows.relu_(), pair))
    }
}

pub(crate) fn matrix<T: tch::kind::Element>(rows: &[T], width: usize, device: Device) -> Tensor {
    Tensor::from_slice(rows).view([-1, width as i64]).to(device)
}

fn numbers(tensor: &Tensor) -> Vec<f32> {
    let mut numbers = vec![0.0; tensor.numel()];
    tensor.copy_data(&mut numbers, tensor.numel());
    numbers
}

/// One thread's copy of a model's networks.
pub(crate) struct DeviceNetworks(BTreeMap<NetworkId, Parameters>);

impl DeviceNetworks {
    pub(crate) fn new(networks: &Networks, device: Device) -> Self {
        Self(networks.iter().map(|(&id, network)| (id, Parameters::of(network, device))).collect())
    }
}

impl Evaluator for DeviceNetworks {
    fn evaluate(&self, id: NetworkId, rows: &[f32]) -> Vec<f32> {
        if rows.is_empty() {
            return Vec::new();
        }
        let parameters = &self.0[&id];
        let first = &parameters.0[0];
        numbers(&parameters.forward(&matrix(rows, first.size()[0] as usize, first.device())))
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
        let mut random = aem_game::random_stream(1, 0);
        let mut draw =
            |count: usize| (0..count).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f32>>();
        let layers = [(37, 16), (16, 24), (24, 9)];
        let network = Network(
            layers
                .map(|(inputs, outputs)| Layer {
                    weights: draw(inputs * outputs),
                    biases: draw(outputs),
                })
                .into(),
        );
        let rows: Vec<f32> = draw(37 * 50).into_iter().map(|it| it.max(0.0)).collect();
        assert_eq!(Parameters::of(&network, Device::Cpu).to_network(), network);

        let id = NetworkId { side: Side::Manager, head: Head::Policy };
        let networks = Networks::from([(id, network)]);
        let (native, torch) = (
            networks.evaluate(id, &rows),
            DeviceNetworks::new(&networks, Device::Cpu).evaluate(id, &rows),
        );
        assert_eq!((native.len(), torch.len()), (9 * 50, 9 * 50));
        assert!(native.iter().any(|it| it.abs() > 1.0));
        assert!(native.iter().zip(torch).all(|(native, torch)| (native - torch).abs() < 1e-4));
    }
}
