//! What a repair must leave working: the author's walkthroughs, the goal and every ending.

use aem_diagnostics::FileId;
use aem_diagnostics::wording::count;
use aem_engine::task::Formula;
use aem_engine::{ActionId, Budget, Move, Outcome, Report, Task};
use aem_ide::{Excerpt, WorldFiles};
use aem_semantics::claims::End;
use itertools::Itertools;

use crate::examination::end_of;

/// The most of a check's budget that one search for an ending may have.
const SEARCH_SHARE: f64 = 0.15;

#[derive(Clone)]
struct Story {
    moves: Vec<Move>,
    ends: Vec<End>,
    /// The plan file, of one that the author wrote down.
    walkthrough: Option<FileId>,
}

/// The author's walkthroughs, and a way to each end that they leave out.
#[derive(Clone, Default)]
pub(crate) struct Stories {
    all: Vec<Story>,
    /// The ends that were neither reached nor proved out of reach, in words.
    pub(crate) missed: Vec<String>,
}

impl Stories {
    pub(crate) fn written(excerpt: &Excerpt, world: WorldFiles, task: &Task) -> Self {
        let mut stories = Self::default();
        stories.read(excerpt, world, task);
        stories
    }

    /// Adds those of the plan files that come to an end. A witness does not, and is meant to stop working.
    pub(crate) fn read(&mut self, excerpt: &Excerpt, world: WorldFiles, task: &Task) {
        for &(file, of) in &excerpt.layout.plans {
            if of.problem == world.problem
                && self.all.iter().all(|story| story.walkthrough != Some(file))
                && let Ok(path) = excerpt.workspace.plan_actions(file, task)
            {
                self.add(task, &path, Some(file));
            }
        }
    }

    /// Adds the plan, and looks for the ends that are still missing.
    pub(crate) fn complete(&mut self, task: &Task, report: &Report, budget: &mut Budget) {
        let path = task.retrace(report.goal.plan().unwrap_or_default());
        if task.ends_at(&end_of(task, &path)).iter().any(|&end| !self.reaches(end)) {
            self.add(task, &path, None);
        }
        for end in task.source.ends() {
            let is_ruled_out = report.solution.is_unwinnable() && task.source.is_a_win(end);
            if !self.reaches(end) && !is_ruled_out && self.seek(task, end, budget).is_none() {
                self.missed.push(match end {
                    End::Goal => "the goal".to_owned(),
                    End::Ending(index) => {
                        format!("the ending `{}`", task.source.endings[index].name)
                    }
                });
            }
        }
    }

    /// The same in an edited world, unless one of them no longer works. A walkthrough must work as it is.
    pub(crate) fn carried_over(
        &self,
        excerpt: &Excerpt,
        task: &Task,
        budget: &mut Budget,
    ) -> Option<Self> {
        let mut stories = Self { all: Vec::new(), missed: self.missed.clone() };
        for story in &self.all {
            let path = match story.walkthrough {
                Some(file) => excerpt.workspace.plan_actions(file, task).ok()?,
                None => task.retrace(&story.moves),
            };
            let is_as_it_was =
                path.len() == story.moves.len() && task.ends_at(&end_of(task, &path)) == story.ends;
            if story.walkthrough.is_some() && !is_as_it_was {
                return None;
            }
            stories.add(task, &path, story.walkthrough);
        }
        for &end in self.all.iter().flat_map(|story| &story.ends) {
            if !stories.reaches(end) && stories.seek(task, end, budget) != Some(true) {
                return None;
            }
        }
        Some(stories)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[Move]> {
        self.all.iter().map(|story| &story.moves[..])
    }

    pub(crate) fn winning(&self, task: &Task) -> Vec<Vec<Move>> {
        let wins =
            |moves: &&[Move]| task.outcome(&end_of(task, &task.retrace(moves))) == Outcome::Win;
        self.iter().filter(wins).map(<[Move]>::to_vec).collect()
    }

    /// As in "the goal", "2 endings" and "1 walkthrough".
    pub(crate) fn describe(&self) -> Vec<String> {
        let ends = self.all.iter().flat_map(|story| &story.ends).unique();
        let endings = ends.filter(|&&end| end != End::Goal).count();
        let walkthroughs = self.all.iter().filter(|story| story.walkthrough.is_some()).count();
        let mut parts = Vec::from_iter(self.reaches(End::Goal).then(|| "the goal".to_owned()));
        for (number, noun) in [(endings, "ending"), (walkthroughs, "walkthrough")] {
            if number > 0 {
                parts.push(count(number, noun));
            }
        }
        parts
    }

    fn reaches(&self, end: End) -> bool {
        self.all.iter().any(|story| story.ends.contains(&end))
    }

    fn add(&mut self, task: &Task, path: &[ActionId], walkthrough: Option<FileId>) {
        let ends = task.ends_at(&end_of(task, path));
        if !ends.is_empty() {
            self.all.push(Story { moves: task.name_path(path), ends, walkthrough });
        }
    }

    /// Whether there is a way to an end, if that can be found out. Endings share most of their way, so it
    /// branches off late from a known story before it starts afresh.
    fn seek(&mut self, task: &Task, end: End, budget: &mut Budget) -> Option<bool> {
        let known = self.all.first().map(|story| task.retrace(&story.moves)).unwrap_or_default();
        let mut lengths = vec![known.len() * 2 / 3, known.len() / 3, 0];
        lengths.dedup();
        for length in lengths {
            let past = &known[..length];
            let found = budget.share(SEARCH_SHARE, |budget| {
                let from = end_of(task, past);
                aem_engine::find_way(task, &from, &task.ending_in(end), &Formula::FALSE, budget)
            });
            match found {
                Ok(Some(sequel)) => {
                    let path = task.retrace(&[task.name_path(past), sequel].concat());
                    self.add(task, &path, None);
                    return Some(true);
                }
                Ok(None) if length == 0 => return Some(false),
                _ => {}
            }
        }
        None
    }
}
