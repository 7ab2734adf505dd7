//! The findings that a repair can be for.

use aem_diagnostics::{Diagnostic, Rule};
use aem_engine::Move;
use aem_engine::report::WayIn;

use crate::examination::Examination;

#[derive(Clone, Debug)]
pub struct Fault {
    pub finding: Diagnostic,
    /// The ways into a dead-end that have its cause. A story that cannot be won has none.
    pub(crate) cause: Vec<WayIn>,
}

impl Fault {
    /// Without what the author has allowed. The one that play can meet soonest comes first.
    pub(crate) fn all(world: &Examination) -> Vec<Self> {
        let mut faults = Vec::new();
        for finding in world.findings.iter().filter(|it| it.rule == Rule::UnreachableGoal) {
            faults.push(Self { finding: finding.clone(), cause: Vec::new() });
        }
        for cause in world.report.causes() {
            let mut cause: Vec<WayIn> = cause.ways_in.into_iter().cloned().collect();
            cause.retain(|way_in| !world.accepted.iter().any(|it| shows(it, way_in)));
            let is_its = |it: &&Diagnostic| cause.iter().any(|way_in| shows(it, way_in));
            if let Some(finding) = world.findings.iter().find(is_its) {
                faults.push(Self { finding: finding.clone(), cause });
            }
        }
        faults.sort_by_key(|it| it.cause.iter().map(|way_in| way_in.witness.len()).min());
        faults
    }

    /// Whether the other, of a later version of the world, is this one again.
    pub(crate) fn recurs_as(&self, other: &Self) -> bool {
        let recurs = |own: &WayIn| other.cause.iter().any(|it| own.shares_a_cause_with(it));
        self.finding.message == other.finding.message || self.cause.iter().any(recurs)
    }
}

fn shows(finding: &Diagnostic, way_in: &WayIn) -> bool {
    let steps = finding.witness.iter().flat_map(|witness| &witness.steps);
    finding.formula.is_some()
        && steps.map(|step| step.text.clone()).eq(way_in.witness.iter().map(Move::to_string))
}
