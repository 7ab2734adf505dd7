//! What one network is fitted to in an iteration. It goes to the device once, and batches are drawn there.

use aem_game::Random;
use aem_managers::model::{GuidedSearch, Head, NetworkId, Query};
use itertools::Itertools;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use tch::{Device, Tensor};

use crate::episode::Sample;
use crate::tensors::matrix;

/// The target of an output that only fills a policy's row.
pub(crate) const NO_OPTION: f32 = -1.0;
/// So many samples are encoded by one thread.
const CHUNK: usize = 1 << 16;

/// Each tensor has a row for each sample.
pub(crate) struct Lessons {
    pub(crate) rows: Tensor,
    pub(crate) outputs: Tensor,
    pub(crate) targets: Tensor,
}

impl Lessons {
    /// `None` where no sample is of use to the network.
    pub(crate) fn upload(
        id: NetworkId,
        samples: &[Sample],
        search: &GuidedSearch,
        device: Device,
    ) -> Option<Self> {
        let is_useful =
            |it: &&Sample| id.head == Head::Value || it.to_move == id.side && it.policy.len() > 1;
        let samples = samples.iter().filter(is_useful).collect_vec();
        let most_options = samples.iter().map(|sample| sample.policy.len()).max()?;
        let upload = |chunk: &[&Sample]| {
            let mut query = Query::default();
            let mut targets = Vec::new();
            for Sample { position, to_move, values, policy } in chunk {
                if id.head == Head::Value {
                    search.encoder().push(position, [*to_move as i32].into_iter(), &mut query);
                    targets.push(search.to_output(id.side, values[id.side as usize]));
                } else {
                    let options =
                        || policy.iter().copied().pad_using(most_options, |_| (0, NO_OPTION));
                    search.encoder().push(position, options().map(|it| it.0), &mut query);
                    targets.extend(options().map(|it| it.1));
                }
            }
            let [rows, outputs] =
                [query.rows, query.outputs].map(|it| matrix(&it, chunk.len(), device));
            (rows, outputs, matrix(&targets, chunk.len(), device))
        };
        let chunks: Vec<_> = samples.par_chunks(CHUNK).map(upload).collect();
        let (rows, outputs, targets): (Vec<_>, Vec<_>, Vec<_>) = chunks.into_iter().multiunzip();
        let [rows, outputs, targets] = [rows, outputs, targets].map(|parts| Tensor::cat(&parts, 0));
        Some(Self { rows, outputs, targets })
    }

    /// Each sample is in one.
    pub(crate) fn batches(&self, size: usize, random: &mut Random) -> impl Iterator<Item = Self> {
        let mut order = (0..self.rows.size()[0]).collect_vec();
        order.shuffle(random);
        let order = Tensor::from_slice(&order).to(self.rows.device());
        order.split(size as i64, 0).into_iter().map(|chosen| Self {
            rows: self.rows.index_select(0, &chosen),
            outputs: self.outputs.index_select(0, &chosen),
            targets: self.targets.index_select(0, &chosen),
        })
    }
}
