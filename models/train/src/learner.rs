//! Fits one network to samples.

use aem_game::Random;
use aem_managers::model::{GuidedSearch, Head, Network, NetworkId};
use itertools::Itertools;
use rand::seq::SliceRandom;
use tch::nn::{AdamW, Optimizer, OptimizerConfig, VarStore};
use tch::{Device, Kind, Reduction, Tensor};

use crate::self_play::Sample;
use crate::tensors::{Parameters, matrix};

const BATCH: usize = 256;
/// The logit of a move that is not open.
const MASKED: f32 = -1e4;

pub(crate) struct Learner {
    pub(crate) id: NetworkId,
    parameters: Parameters,
    optimiser: Optimizer,
    device: Device,
}

impl Learner {
    pub(crate) fn new(id: NetworkId, network: &Network, device: Device) -> anyhow::Result<Self> {
        let store = VarStore::new(device);
        let initial = Parameters::of(network, device).0.into_iter().enumerate();
        let parameters = Parameters(
            initial.map(|(index, it)| store.root().var_copy(&index.to_string(), &it)).collect(),
        );
        let optimiser = AdamW { beta2: 0.99, ..AdamW::default() }.build(&store, 0.0)?;
        Ok(Self { id, parameters, optimiser, device })
    }

    /// Gives a mean of its weights along the way, which is far steadier than where it ends.
    pub(crate) fn fit(
        &mut self,
        samples: &[Sample],
        search: &GuidedSearch,
        rate: f64,
        random: &mut Random,
    ) -> Network {
        let is_useful = |it: &&Sample| {
            self.id.head == Head::Value || it.to_move == self.id.side && it.policy.len() > 1
        };
        let mut samples = samples.iter().filter(is_useful).collect_vec();
        self.optimiser.set_lr(rate);
        let mut mean = Parameters(self.parameters.0.iter().map(|it| it.detach().copy()).collect());
        samples.shuffle(random);
        for (batch, steps) in samples.chunks(BATCH).zip((1..).map(f64::from)) {
            let loss = self.loss(batch, search);
            self.optimiser.backward_step(&loss);

            for (mean, now) in mean.0.iter_mut().zip(&self.parameters.0) {
                drop(mean.lerp_(&now.detach(), 2.0 / (steps + 1.0)));
            }
        }
        mean.to_network()
    }

    fn loss(&self, batch: &[&Sample], search: &GuidedSearch) -> Tensor {
        let encoder = search.encoder();
        let side = self.id.side;
        let mut rows = Vec::new();
        for sample in batch {
            encoder.push(&sample.position, &mut rows);
        }
        let outputs = self.parameters.forward(&matrix(&rows, encoder.width(), self.device));
        let pick = |columns: &[i64], width: usize| {
            outputs.gather(1, &matrix(columns, width, self.device), false)
        };
        if self.id.head == Head::Value {
            let columns = batch.iter().map(|it| it.to_move as i64).collect_vec();
            let targets = batch
                .iter()
                .map(|it| search.to_output(side, it.values[side as usize]))
                .collect_vec();
            return pick(&columns, 1).mse_loss(&matrix(&targets, 1, self.device), Reduction::Mean);
        }
        let width = batch.iter().map(|it| it.policy.len()).max().unwrap_or(1);
        let padded = batch.iter().flat_map(|sample| {
            let open =
                sample.policy.iter().map(|&(column, chance)| (i64::from(column), chance, 0.0));
            open.pad_using(width, |_| (0, 0.0, MASKED))
        });
        let (columns, chances, mask): (Vec<i64>, Vec<f32>, Vec<f32>) = padded.multiunzip();
        let logs =
            (pick(&columns, width) + matrix(&mask, width, self.device)).log_softmax(1, Kind::Float);
        -(logs * matrix(&chances, width, self.device)).sum(Kind::Float) / batch.len() as f64
    }
}
