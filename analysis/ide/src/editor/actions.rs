//! Code actions.

use aem_diagnostics::{Change, Diagnostic, Edit, FileId, Span, Witness};
use aem_syntax::{TextRange, TextSize};
use itertools::Itertools;

use super::Editor;
use crate::replay::Shown;
use crate::{WorldFiles, config, fix};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action<'d> {
    pub title: String,
    pub kind: ActionKind,
    pub diagnostic: Option<&'d Diagnostic>,
    pub edits: Vec<Edit>,
    /// A file to make and show.
    pub opens: Option<NewFile>,
    pub deletes: Option<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    SafeFix,
    Other,
    FixAll,
}

/// A file named like `beside`, with `suffix` in place of its extension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewFile {
    pub beside: FileId,
    pub suffix: String,
    pub text: String,
}

impl Editor<'_> {
    /// The actions for a range, given the workspace's current `diagnostics`.
    pub fn actions<'d>(&self, span: Span, diagnostics: &'d [Diagnostic]) -> Vec<Action<'d>> {
        let in_file = || diagnostics.iter().filter(|diagnostic| diagnostic.span.file == span.file);
        let touched =
            in_file().filter(|diagnostic| diagnostic.span.range.intersect(span.range).is_some());
        let mut actions = touched.flat_map(|diagnostic| self.remedies(diagnostic)).collect_vec();
        let plain = |title: &str, kind, edits, opens| Action {
            title: title.to_owned(),
            kind,
            diagnostic: None,
            edits,
            opens,
            deletes: None,
        };

        let goal = self
            .lowered(span.file)
            .and_then(|it| it.problem)
            .filter(|it| it.file == span.file)
            .and_then(|it| it.goal.as_ref());
        let goal =
            goal.map(|goal| goal.ranges.iter().copied().fold(goal.keyword, TextRange::cover));
        if goal.is_some_and(|goal| goal.intersect(span.range).is_some()) {
            let plans = self.lenses(span.file).into_iter().filter_map(|lens| lens.plan).take(1);
            actions.extend(plans.map(|plan| {
                plain("Open a winning plan", ActionKind::Other, Vec::new(), Some(plan))
            }));
        }
        let (count, edits) = fix::compatible_edits(&in_file().cloned().collect_vec());
        if count > 0 {
            actions.push(plain(
                "Apply this file's safe fixes",
                ActionKind::FixAll,
                edits.into_values().concat(),
                None,
            ));
        }
        actions
    }

    fn remedies<'d>(&self, diagnostic: &'d Diagnostic) -> Vec<Action<'d>> {
        let action = |title: String, kind, edits, opens| Action {
            title,
            kind,
            diagnostic: Some(diagnostic),
            edits,
            opens,
            deletes: None,
        };
        let fixes = diagnostic.fixes.iter().map(|fix| {
            let kind = if fix.is_safe { ActionKind::SafeFix } else { ActionKind::Other };
            let mut action = action(fix.title.clone(), kind, Vec::new(), None);
            match fix.change.clone() {
                Change::Edits(edits) => action.edits = edits,
                Change::NewFile { beside, extension, text } => {
                    action.opens = Some(NewFile { beside, suffix: format!(".{extension}"), text });
                }
                Change::DeleteFile(file) => action.deletes = Some(file),
            }
            action
        });
        let mut actions = fixes.collect_vec();
        if let Some(witness) = &diagnostic.witness
            && let Some(world) = self.world(witness.problem)
        {
            let plan = self.witness_file(world, Shown::Finding(diagnostic.rule), witness);
            actions.push(action(
                "Open the witness as a plan".to_owned(),
                ActionKind::Other,
                Vec::new(),
                plan,
            ));
        }
        if config::can_be_silenced(diagnostic.rule) {
            let by =
                diagnostic.mistake.as_ref().map(|it| format!(" by `{it}`")).unwrap_or_default();
            let title = format!("Allow this `{}`{by}", diagnostic.rule.code());
            actions.push(action(
                title,
                ActionKind::Other,
                vec![self.suppression(diagnostic)],
                None,
            ));
        }
        actions
    }

    fn suppression(&self, diagnostic: &Diagnostic) -> Edit {
        let Span { file, range } = diagnostic.span;
        let line = self.workspace.line_at(file, range.start());
        let text = &self.workspace.text(file)[line];
        let margin = TextRange::up_to(
            TextSize::of(text) - TextSize::of(text.trim_start_matches([' ', '\t'])),
        );
        let allowed = match &diagnostic.mistake {
            Some(mistake) => format!("{} {mistake}", diagnostic.rule.code()),
            None => diagnostic.rule.code().to_owned(),
        };
        let ending = self.workspace.line_ending(file);
        Edit::insert(
            file,
            line.start(),
            format!("{}; aem: allow({allowed}){ending}", &text[margin]),
        )
    }

    pub(super) fn plan_file(&self, world: WorldFiles, steps: &[String]) -> Option<NewFile> {
        Some(NewFile {
            beside: world.problem?,
            suffix: ".plan".to_owned(),
            text: self.workspace.plan_text(world, steps),
        })
    }

    pub(super) fn witness_file(
        &self,
        world: WorldFiles,
        shown: Shown,
        witness: &Witness,
    ) -> Option<NewFile> {
        let steps = witness.steps.iter().map(|step| step.text.clone()).collect_vec();
        Some(NewFile {
            beside: world.problem?,
            suffix: format!("-{}.plan", shown.name()),
            text: self.workspace.witness_text(world, shown, &steps),
        })
    }
}
