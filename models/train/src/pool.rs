//! Puts the queries of many tables to the networks as one.
//!
//! A GPU starts its kernels one after another, whichever thread asks, and starting one takes longer than
//! running it. So the tables search on many threads and leave their queries, and one thread sends them all.

use std::cell::RefCell;
use std::collections::BTreeMap;

use aem_managers::model::{Evaluator, NetworkId, Query};
use itertools::Itertools;
use tch::Tensor;

use crate::tensors::Handles;

/// Where one table leaves its queries, and later finds the answers.
#[derive(Default)]
pub(crate) struct Tray {
    queries: RefCell<BTreeMap<NetworkId, Query>>,
    answers: RefCell<BTreeMap<NetworkId, Vec<f32>>>,
}

impl Evaluator for Tray {
    type Pending = NetworkId;

    fn submit(&self, id: NetworkId, query: &Query) -> NetworkId {
        self.queries.borrow_mut().insert(id, query.clone());
        id
    }

    fn collect(&self, id: NetworkId) -> Vec<f32> {
        self.answers.borrow_mut().remove(&id).expect("the answers are delivered first")
    }
}

/// What one network is working on.
pub(crate) struct Order {
    id: NetworkId,
    outputs: Tensor,
    /// The trays that asked, each with how many positions.
    askers: Vec<(usize, usize)>,
}

/// Empties the trays, and does not wait for the device.
pub(crate) fn send(trays: &mut [&mut Tray], networks: &Handles) -> Vec<Order> {
    let mut by_network: BTreeMap<NetworkId, Vec<(usize, Query)>> = BTreeMap::new();
    for (index, tray) in trays.iter_mut().enumerate() {
        for (id, query) in tray.queries.take() {
            by_network.entry(id).or_default().push((index, query));
        }
    }
    let order = |(id, queries): (NetworkId, Vec<(usize, Query)>)| Order {
        id,
        askers: queries.iter().map(|(tray, query)| (*tray, query.len)).collect(),
        outputs: networks.submit(id, &joined(queries.into_iter().map(|it| it.1).collect())),
    };
    by_network.into_iter().map(order).collect()
}

/// Each position gets as many outputs as the one that wants most.
fn joined(queries: Vec<Query>) -> Query {
    let width = queries.iter().map(|it| it.outputs.len() / it.len).max().unwrap_or(0);
    let mut all = Query::default();
    all.rows.reserve(queries.iter().map(|it| it.rows.len()).sum());
    for query in queries {
        all.rows.extend(&query.rows);
        for (_, outputs) in query.parts() {
            all.outputs.extend(outputs.iter().copied().pad_using(width, |_| 0));
        }
        all.len += query.len;
    }
    all
}

/// Waits for the device.
pub(crate) fn deliver(orders: Vec<Order>, trays: &mut [&mut Tray], networks: &Handles) {
    for Order { id, outputs, askers } in orders {
        let width = outputs.size()[1] as usize;
        let mut outputs = networks.collect(outputs).into_iter();
        for (tray, positions) in askers {
            trays[tray]
                .answers
                .get_mut()
                .insert(id, outputs.by_ref().take(positions * width).collect());
        }
    }
}
