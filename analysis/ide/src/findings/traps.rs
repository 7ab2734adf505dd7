//! `trap`.

use aem_diagnostics::wording::{code, series};
use aem_diagnostics::{Diagnostic, Rule};
use aem_engine::report::{Forfeit, PointOfNoReturn};
use itertools::Itertools;

use super::{Findings, prose};

impl Findings<'_> {
    /// For each action, the first point of no return that costs something, and one more for each other
    /// ending or plot point at stake. Locking each of many rooms is one thing to know.
    pub(super) fn traps(&self, points: &[PointOfNoReturn]) -> Vec<Diagnostic> {
        let stakes = |point: &PointOfNoReturn| {
            let mut stakes = point.forfeits.clone();
            stakes.retain(|it| !matches!(it, Forfeit::Place(_)));
            (point.schema, self.forfeits(&stakes))
        };
        let costly = points.iter().filter(|point| !point.forfeits.is_empty());
        costly.unique_by(|point| stakes(point)).map(|point| self.trap(point)).collect()
    }

    fn trap(&self, point: &PointOfNoReturn) -> Diagnostic {
        let step = &point.witness[point.witness.len() - 1];
        let message = format!("`{step}` closes off {} for good", self.forfeits(&point.forfeits));
        Diagnostic {
            witness: Some(self.witness(&point.witness)),
            formula: Some(point.trap.as_written().to_string()),
            ..Diagnostic::new(Rule::Trap, self.action(point.schema), message)
        }
    }

    fn forfeits(&self, forfeits: &[Forfeit]) -> String {
        let mut named = Vec::new();
        let mut places = Vec::new();
        for forfeit in forfeits {
            match forfeit {
                Forfeit::Goal => named.push("the goal".to_owned()),
                Forfeit::Ending(index) => {
                    named.push(format!("the ending {}", code(&self.world.endings[*index].name)));
                }
                Forfeit::PlotPoint(index) => {
                    let name = code(&self.world.drama.points[*index].name);
                    named.push(format!("the plot point {name}"));
                }
                Forfeit::Place(place) => places.push(place),
            }
        }
        if !places.is_empty() {
            named.push(series(prose::folded(&places), "and"));
        }
        prose::abridged(named, "and")
    }
}
