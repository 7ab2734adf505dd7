//! The true dead-ends among those that a want of motive explains.
//!
//! A way in is judged by its witness, so one whose witness lacks only a motive may also lead where nothing
//! could win. Such places are the dead-ends of the world with intentions ignored. So that world is solved,
//! and a way is sought into each of its dead-ends that passes through none of the others.

use itertools::Itertools;

use crate::report::{Defence, Shortfall, WayIn};
use crate::task::Formula;
use crate::{Budget, Move, Report, Settings, Task, ladder};

pub(super) fn uncover(
    task: &Task,
    free: &Task,
    report: &mut Report,
    settings: Settings,
    budget: &mut Budget,
) {
    let truth = budget.keeping(0.4, |budget| ladder::climb(free, &[], settings, budget, &|_| {}));
    let mut is_settled = truth.shortfall.is_none_or(|it| it.found_every_way_in)
        && truth.ways_in.iter().all(|it| it.is_covered);
    let (unmotivated, plain): (Vec<&WayIn>, Vec<&WayIn>) =
        report.ways_in.iter().partition(|it| it.missing_motive.is_some());
    let unmotivated_states = any_of(task, &unmotivated);
    let reported = any_of(task, &plain);
    let mut found: Vec<WayIn> = Vec::new();
    for real in &truth.ways_in {
        let is_dead = any_of(task, &[real]);
        let target = Formula::all([is_dead, unmotivated_states.clone()]);
        let avoided = Formula::all([
            Formula::any([unmotivated_states.clone(), reported.clone()]),
            target.negated(),
        ]);
        let question = task.reach_avoid(&target, &avoided);
        match budget.keeping(0.5, |budget| ladder::shortest_plan(&question, budget)) {
            Ok(Some(witness)) => found.extend(through(task, witness, real, &report.ways_in)),
            Ok(None) => {}
            Err(_) => is_settled = false,
        }
    }
    for way_in in found {
        if !report
            .ways_in
            .iter()
            .any(|it| it.missing_motive.is_none() && it.fatal() == way_in.fatal())
        {
            report.ways_in.push(way_in);
        }
    }
    report.ways_in.sort_by_key(|way_in| way_in.schema);
    if !is_settled {
        report.shortfall.get_or_insert(Shortfall::BARE).found_every_way_in = false;
    }
}

fn any_of(task: &Task, ways_in: &[&WayIn]) -> Formula {
    Formula::any(ways_in.iter().filter_map(|it| task.number_formula(&it.formula)))
}

/// The way into a `real` dead-end by a witness. What the manager can do is what it can against the `known`
/// ways in of the same action, whose other witnesses say nothing of how.
fn through(task: &Task, witness: Vec<Move>, real: &WayIn, known: &[WayIn]) -> Option<WayIn> {
    let fatal = witness.last()?;
    let end = task.follow(&witness);
    let is_its = |it: &&WayIn| {
        it.schema == fatal.schema
            && it.fatal().side == fatal.side
            && task.holds(&end, &any_of(task, &[it]))
    };
    let defences = known.iter().filter(is_its).map(|it| &it.defence).collect_vec();
    let is_foiled = !defences.is_empty() && defences.iter().all(|it| it.foils_the_player());
    let defence = match Defence::unsettled(&task.world.cast, fatal.side) {
        Defence::Unproved if is_foiled => Defence::Possible,
        unsettled => unsettled,
    };
    Some(WayIn {
        schema: fatal.schema,
        witness,
        defence,
        instances: Some(0),
        is_blamed: true,
        ..real.clone()
    })
}
