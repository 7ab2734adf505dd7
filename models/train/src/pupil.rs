//! Fits one network to lessons.

use aem_managers::Random;
use aem_managers::learned::{Head, Network, Role, Searcher};
use itertools::Itertools;
use rand::seq::SliceRandom;
use tch::nn::{AdamW, Optimizer, OptimizerConfig, VarStore};
use tch::{Device, Kind, Reduction, Tensor};

use crate::self_play::Lesson;
use crate::tensors::{Parameters, matrix};

const BATCH: usize = 256;
/// The logit of a move that is not open.
const MASKED: f32 = -1e4;

pub(crate) struct Pupil {
    pub(crate) role: Role,
    parameters: Parameters,
    optimiser: Optimizer,
    device: Device,
}

impl Pupil {
    pub(crate) fn new(role: Role, network: &Network, device: Device) -> anyhow::Result<Self> {
        let store = VarStore::new(device);
        let initial = Parameters::of(network, device).0.into_iter().enumerate();
        let parameters = Parameters(
            initial.map(|(index, it)| store.root().var_copy(&index.to_string(), &it)).collect(),
        );
        let optimiser = AdamW { beta2: 0.99, ..AdamW::default() }.build(&store, 0.0)?;
        Ok(Self { role, parameters, optimiser, device })
    }

    /// Gives a mean of its weights along the way, which is far steadier than where it ends.
    pub(crate) fn study(
        &mut self,
        lessons: &[Lesson],
        searcher: &Searcher<'_>,
        rate: f64,
        random: &mut Random,
    ) -> Network {
        let is_useful = |it: &&Lesson| {
            self.role.head == Head::Value || it.to_move == self.role.side && it.policy.len() > 1
        };
        let mut lessons = lessons.iter().filter(is_useful).collect_vec();
        self.optimiser.set_lr(rate);
        let mut mean = Parameters(self.parameters.0.iter().map(|it| it.detach().copy()).collect());
        lessons.shuffle(random);
        for (batch, steps) in lessons.chunks(BATCH).zip((1..).map(f64::from)) {
            let loss = self.loss(batch, searcher);
            self.optimiser.backward_step(&loss);

            for (mean, now) in mean.0.iter_mut().zip(&self.parameters.0) {
                drop(mean.lerp_(&now.detach(), 2.0 / (steps + 1.0)));
            }
        }
        mean.to_network()
    }

    fn loss(&self, batch: &[&Lesson], searcher: &Searcher<'_>) -> Tensor {
        let (encoder, side, mut rows) = (searcher.encoder(), self.role.side, Vec::new());
        batch.iter().for_each(|lesson| encoder.push(&lesson.position, &mut rows));
        let outputs = self.parameters.forward(&matrix(&rows, encoder.width(), self.device));
        let pick = |columns: &[i64], width: usize| {
            outputs.gather(1, &matrix(columns, width, self.device), false)
        };
        if self.role.head == Head::Value {
            let columns = batch.iter().map(|it| it.to_move as i64).collect_vec();
            let targets = batch
                .iter()
                .map(|it| searcher.to_output(side, it.values[side as usize]))
                .collect_vec();
            return pick(&columns, 1).mse_loss(&matrix(&targets, 1, self.device), Reduction::Mean);
        }
        let width = batch.iter().map(|it| it.policy.len()).max().unwrap_or(1);
        let padded = batch.iter().flat_map(|lesson| {
            let open =
                lesson.policy.iter().map(|&(column, chance)| (i64::from(column), chance, 0.0));
            open.pad_using(width, |_| (0, 0.0, MASKED))
        });
        let (columns, chances, mask): (Vec<i64>, Vec<f32>, Vec<f32>) = padded.multiunzip();
        let logs =
            (pick(&columns, width) + matrix(&mask, width, self.device)).log_softmax(1, Kind::Float);
        -(logs * matrix(&chances, width, self.device)).sum(Kind::Float) / batch.len() as f64
    }
}
