//! A world's tests with their answers: the claims of its story file, and the plans that say where they end.

use std::collections::BTreeSet;

use aem_diagnostics::{Category, Diagnostic, FileId, Level, Rule, Span};
use aem_engine::report::{Answer, Verdict};
use aem_engine::{Cancel, Task};
use aem_semantics::DocumentKind;
use itertools::Itertools;

use crate::findings::Findings;
use crate::{Analyses, Analysis, Layout, Workspace, WorldFiles};

/// The story file in which a claim is asked. It is never written.
const CLAIM_FILE: &str = "<claim>.story";

#[derive(Clone, Debug)]
pub struct TestResult {
    pub world: WorldFiles,
    pub name: String,
    pub span: Span,
    /// As it is written.
    pub claim: String,
    pub verdict: Verdict,
    /// Whether the engine has yet to come to it.
    pub is_pending: bool,
    /// What shows the verdict to be so. Only its words and its witness mean anything where the test passes.
    pub evidence: Diagnostic,
}

impl Workspace {
    pub fn tests(
        &self,
        world: WorldFiles,
        layout: &Layout,
        analyses: &Analyses,
    ) -> Vec<TestResult> {
        let analysis = self.search_result(world, analyses);
        let is_pending =
            self.fingerprint(world).is_some() && !analysis.as_ref().is_some_and(|it| it.is_final());
        let grounded = analysis.as_deref().and_then(Analysis::grounded);
        let answers = grounded.map_or(&[][..], |(_, report)| &report.tests);
        let mut results = self.story_tests(world, grounded.map(|(task, _)| task), answers);
        for result in &mut results {
            result.is_pending = is_pending && answers.is_empty();
        }
        for &(file, _) in layout.plans.iter().filter(|(_, of)| *of == world) {
            let Some((ending, range)) = &self.plan(file).ending else { continue };
            let span = Span::new(file, *range);
            let outcome = grounded.and_then(|(task, _)| self.ending_reached(file, task));
            let (verdict, evidence) = outcome.unwrap_or((Verdict::Unknown, unanalysed(span)));
            results.push(TestResult {
                world,
                name: self.path(file).file_name().unwrap_or_default().display().to_string(),
                span,
                claim: format!(";;!ending: {ending}"),
                verdict,
                is_pending: is_pending && grounded.is_none(),
                evidence,
            });
        }
        results
    }

    /// So that accepting a construct that aem does not model does not let them pass.
    pub(crate) fn unanalysed_tests(&self, world: WorldFiles) -> Vec<Diagnostic> {
        if self.fingerprint(world).is_some() {
            return Vec::new();
        }
        self.story_tests(world, None, &[]).into_iter().map(|test| test.evidence).collect()
    }

    fn story_tests(
        &self,
        world: WorldFiles,
        task: Option<&Task>,
        answers: &[Answer],
    ) -> Vec<TestResult> {
        let Some(story) = self.lowered(world).story else { return Vec::new() };
        let findings = Findings::new(self, world);
        let mut results = Vec::new();
        for (index, test) in story.tests.iter().enumerate() {
            let span = Span::new(story.file, test.name_range);
            let answer = answers.get(index).cloned().unwrap_or_default();
            let evidence = findings.as_ref().and_then(|it| it.answer(task, index, &answer));
            results.push(TestResult {
                world,
                name: test.name.to_string(),
                span,
                claim: test.claim.to_string(),
                verdict: answer.verdict,
                is_pending: false,
                evidence: evidence.unwrap_or_else(|| unanalysed(span)),
            });
        }
        results
    }

    /// Answers one claim, as if it were the story's only test. The error has what is wrong with it.
    pub fn ask(
        &mut self,
        world: WorldFiles,
        claim: &str,
        avoided: Option<&str>,
    ) -> Result<TestResult, Vec<Diagnostic>> {
        let file = self.story_that_asks(world, claim, avoided);
        let asked = WorldFiles { story: Some(file), ..world };
        let layout =
            Layout { worlds: vec![asked], files: BTreeSet::from([file]), ..Layout::default() };
        let mut faults = self.check(&layout, &Analyses::default()).diagnostics;
        faults.retain(|it| it.level == Level::Error || it.rule.category() == Category::Fault);
        let task = self.ground(asked).filter(|_| faults.is_empty()).ok_or(faults)?.ok();
        let answers = task.as_ref().map(|task| {
            let plans = self.walkthroughs_of(world, task);
            aem_engine::answer_tests(task, &plans, self.settings(asked), Cancel::default())
        });
        let results = self.story_tests(asked, task.as_deref(), &answers.unwrap_or_default());
        results.into_iter().exactly_one().map_err(|_| {
            vec![Diagnostic::new(Rule::Syntax, Span::start_of(file), "expected just one claim")]
        })
    }

    /// The world's story file, with this in place of its tests. The claim has a line to itself, for an error to show.
    fn story_that_asks(&mut self, world: WorldFiles, claim: &str, avoided: Option<&str>) -> FileId {
        let mut text = format!("(define (story asked) (:test asked\n  {claim}\n");
        text.extend(avoided.map(|it| format!("  :avoiding {it}\n")));
        text += ")\n";
        if let Some(story) = world.story
            && let Some(document) = self.document(story, DocumentKind::Story)
        {
            for section in document.sections().filter(|it| !it.is_headed(":test")) {
                text += &format!("  {}\n", &self.text(story)[section.range()]);
            }
        }
        let path = self.path(world.problem.unwrap_or(world.domain)).with_file_name(CLAIM_FILE);
        self.set_file(&path, Ok(text + ")\n"))
    }
}

fn unanalysed(span: Span) -> Diagnostic {
    Diagnostic::new(Rule::UnsettledTest, span, "the world was not analysed: see its findings")
}
