//! Fits one network to its lessons.

use aem_managers::model::{Head, Network, NetworkId};
use tch::nn::{AdamW, Optimizer, OptimizerConfig, VarStore};
use tch::{Device, Kind, Reduction, Tensor};

use crate::lessons::{Lessons, NO_OPTION};
use crate::tensors::Parameters;

/// The logit of a move that is not open.
const MASKED: f64 = -1e4;

pub(crate) struct Learner {
    pub(crate) id: NetworkId,
    parameters: Parameters,
    optimiser: Optimizer,
}

impl Learner {
    pub(crate) fn new(id: NetworkId, network: &Network, device: Device) -> anyhow::Result<Self> {
        let store = VarStore::new(device);
        let parameters = Parameters::upload(network, device)
            .map(|tensor| store.root().var_copy(&store.len().to_string(), tensor));
        let optimiser = AdamW { beta2: 0.99, ..AdamW::default() }.build(&store, 0.0)?;
        Ok(Self { id, parameters, optimiser })
    }

    /// Gives a mean of its weights along the way, which is far steadier than where it ends.
    pub(crate) fn fit(&mut self, batches: impl Iterator<Item = Lessons>, rate: f64) -> Parameters {
        self.optimiser.set_lr(rate);
        let mut mean = self.parameters.map(|tensor| tensor.detach().copy());
        for (batch, steps) in batches.zip((1..).map(f64::from)) {
            let loss = self.loss(&batch);
            self.optimiser.backward_step(&loss);
            for (mean, now) in mean.tensors.iter_mut().zip(&self.parameters.tensors) {
                drop(mean.lerp_(&now.detach(), 2.0 / (steps + 1.0)));
            }
        }
        mean
    }

    fn loss(&self, Lessons { rows, outputs, targets }: &Lessons) -> Tensor {
        let outputs = self.parameters.forward(rows, outputs);
        if self.id.head == Head::Value {
            return outputs.mse_loss(targets, Reduction::Mean);
        }
        let is_closed = targets.eq(f64::from(NO_OPTION));
        let logs = outputs.masked_fill(&is_closed, MASKED).log_softmax(1, Kind::Float);
        -(logs * targets.relu()).sum(Kind::Float) / rows.size()[0] as f64
    }
}
