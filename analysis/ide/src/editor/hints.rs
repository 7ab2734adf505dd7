//! What is shown among the code: each action's owner, each world's verdict, and each test's answer.

use std::collections::BTreeSet;

use aem_diagnostics::wording::{count, series};
use aem_diagnostics::{FileId, Rule};
use aem_engine::Task;
use aem_engine::report::{DeadEnds, Goal, Verdict};
use aem_semantics::{Name, SchemaId, Side, Types};
use aem_syntax::{TextRange, TextSize};
use itertools::Itertools;

use super::Editor;
use super::actions::NewFile;
use crate::replay::Shown;
use crate::workspace::Lowered;
use crate::{Analysis, TestResult, WorldFiles};

/// A domain with more problems has lenses for only the first few.
const MAX_LENSES: usize = 5;
/// How many of an action's moves are asked who makes them.
const SAMPLE_SIZE: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub offset: TextSize,
    pub label: String,
    /// Plain text.
    pub tooltip: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    pub world: WorldFiles,
    pub range: TextRange,
    pub title: String,
    /// What a click opens.
    pub plan: Option<NewFile>,
}

impl Editor<'_> {
    pub fn hints(&self, file: FileId, within: TextRange) -> Vec<Hint> {
        let worlds = self
            .layout
            .worlds_of(file)
            .filter(|world| world.domain == file && world.problem.is_some());
        let Some(world) =
            worlds.min_by_key(|&it| !self.workspace.lowered(it).linked.cast.has_player())
        else {
            return Vec::new();
        };
        let actions = self.workspace.lowered(world).domain.actions.iter_enumerated();
        let hint = |(schema, offset): (SchemaId, TextSize)| {
            let (label, sentence) = self.owner(world, schema);
            let advice = "A story file can correct this, with `:player`, `:player-actions` or `:manager-actions`.";
            Hint {
                offset,
                label: label.to_owned(),
                tooltip: format!("Inferred: {sentence}. {advice}"),
            }
        };
        let ends = actions.map(|(schema, source)| (schema, source.name.end()));
        ends.filter(|(_, offset)| within.contains_inclusive(*offset)).map(hint).collect()
    }

    /// Who owns an action's moves: in a word or so, and as part of a sentence.
    pub(super) fn owner(&self, world: WorldFiles, schema: SchemaId) -> (&'static str, String) {
        let lowered = self.workspace.lowered(world);
        if !lowered.linked.cast.has_player() {
            return (
                "player, assumed",
                "no player is named, so it is assumed to be the player's".to_owned(),
            );
        }
        let analysis = self.workspace.search_result(world, self.analyses);
        let owners = match analysis.as_deref().and_then(Analysis::grounded) {
            Some((task, _)) if !task.instances(schema).is_empty() => sampled_owners(task, schema),
            _ => possible_owners(lowered, schema),
        };
        let whose = |side: Side| {
            let actors =
                owners.iter().filter(|it| it.0 == side).map(|it| it.1.as_deref()).collect_vec();
            let names = series(actors.iter().flatten().take(5), "or");
            let by = if names.is_empty() { names } else { format!(" (by {names})") };
            if actors.is_empty() { None } else { Some(format!("the {}'s{by}", side.name())) }
        };
        let [player, manager] = [Side::Player, Side::Manager].map(whose);
        let label = match (&player, &manager) {
            (Some(_), Some(_)) => "player or manager",
            (None, Some(_)) => "manager",
            (_, None) => "player",
        };
        (label, format!("a move of {}", series(player.into_iter().chain(manager), "or")))
    }

    pub fn lenses(&self, file: FileId) -> Vec<Lens> {
        let Some(document) = self.workspace.documents(file).pop() else {
            return Vec::new();
        };
        let lens = |world: WorldFiles| {
            let summary = self.workspace.summary(world, self.analyses)?;
            let steps =
                summary.goal.plan().map(|plan| plan.iter().map(ToString::to_string).collect_vec());
            let plan = steps.and_then(|steps| self.plan_file(world, &steps));
            let story = self.workspace.story_name(world).map(|name| format!(" with {name}"));
            Some(Lens {
                world,
                range: document.title.range(),
                title: format!(
                    "{}{}: {}",
                    summary.name,
                    story.unwrap_or_default(),
                    self.verdict(world)
                ),
                plan,
            })
        };
        self.layout.worlds_of(file).filter_map(lens).take(MAX_LENSES).collect()
    }

    /// Each test in the file, with its answer.
    pub fn test_lenses(&self, file: FileId) -> Vec<Lens> {
        let worlds = self
            .layout
            .worlds_of(file)
            .take(1)
            .filter(|it| it.story == Some(file) || self.is_plan(file));
        let tests =
            worlds.flat_map(|world| self.workspace.tests(world, self.layout, self.analyses));
        let lens = |test: TestResult| {
            let witness = test.evidence.witness.as_ref().filter(|it| !it.steps.is_empty());
            let shown = match test.verdict {
                Verdict::No => Shown::Finding(Rule::FailedTest),
                Verdict::Yes | Verdict::Unknown => Shown::Answer,
            };
            let title = match test.verdict {
                _ if test.is_pending => "being checked".to_owned(),
                Verdict::Yes => format!("passes: {}", test.evidence.message),
                Verdict::No => format!("fails: {}", test.evidence.message),
                Verdict::Unknown => format!("not settled: {}", test.evidence.message),
            };
            Lens {
                world: test.world,
                range: test.span.range,
                title: title.replace('`', ""),
                plan: witness.and_then(|it| self.witness_file(test.world, shown, it)),
            }
        };
        tests.filter(|test| test.span.file == file).map(lens).collect()
    }

    /// The verdicts in a line.
    pub fn verdict(&self, world: WorldFiles) -> String {
        if self.workspace.fingerprint(world).is_none() {
            return "not analysed: see the findings".to_owned();
        }
        let analysis = self.workspace.search_result(world, self.analyses);
        let open = if analysis.as_ref().is_some_and(|it| it.is_final()) {
            "unknown"
        } else {
            "being checked"
        };
        let Some((_, report)) = analysis.as_ref().and_then(|it| it.grounded()) else {
            return format!("goal {open}");
        };
        match (&report.goal, report.dead_ends) {
            (Goal::Unknown, _) if report.motives.goal.is_some() => {
                "could be finished, but a step lacks a motive".to_owned()
            }
            (Goal::Unknown, _) => format!("goal {open}"),
            (Goal::Unreachable(_), _) => "cannot be finished".to_owned(),
            (Goal::Reachable(plan), dead_ends) => {
                let dead_ends = match dead_ends {
                    DeadEnds::None => "no dead-ends".to_owned(),
                    _ if self
                        .workspace
                        .lowered(world)
                        .problem
                        .is_some_and(|it| it.htn.is_some()) =>
                    {
                        "by its `:htn`".to_owned()
                    }
                    DeadEnds::Unknown => format!("dead-ends {open}"),
                    settled => format!("dead-ends {}", settled.name()),
                };
                format!("can be finished in {}, {dead_ends}", count(plan.len(), "move"))
            }
        }
    }
}

/// Each a side, and the character who acts, if one does.
type Owners = BTreeSet<(Side, Option<Name>)>;

fn sampled_owners(task: &Task, schema: SchemaId) -> Owners {
    let instances = task.instance_ids(schema);
    let sample = instances.clone().step_by(instances.len().div_ceil(SAMPLE_SIZE));
    let one_of_each = instances.unique_by(|&it| task.actions()[it].side);
    let moves = sample.chain(one_of_each).map(|it| task.name_move(it));
    moves.map(|it| (it.side, it.actor)).collect()
}

/// Until the world is ground: by trying each character in the first place where one fits.
fn possible_owners(lowered: Lowered<'_>, schema: SchemaId) -> Owners {
    let cast = &lowered.linked.cast;
    let action = &*lowered.domain.actions[schema].action;
    let hierarchy = &lowered.domain.declarations.signature.hierarchy;
    let fits = |name: &Name, types: &Types| {
        lowered.linked.objects.get(name).is_some_and(|it| hierarchy.fits(it, types))
    };
    let owner = |actor: &Name| {
        let arguments = vec![actor; action.parameters.len()];
        let owner = cast.owner(action, &arguments);
        (owner.side, owner.actor.filter(|it| !it.is_empty()).cloned())
    };
    for parameter in &action.parameters {
        let actors = cast.characters.iter().filter(|it| fits(it, &parameter.types));
        let owners: Owners = actors.map(owner).collect();
        if !owners.is_empty() {
            return owners;
        }
    }
    Owners::from([owner(&Name::default())])
}
