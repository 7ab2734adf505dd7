//! Finishes a world that uses more than classical PDDL.

use aem_diagnostics::{Diagnostic, Rule, Span, wording};
use itertools::Itertools;

use super::Linker;
use crate::narrative::triggers::{self, Causes, Disorder, MAX_TRIGGERS};
use crate::narrative::{Constraint, expressions};
use crate::{World, ledger};

impl<'a> Linker<'a> {
    /// Those of the domain, and then of the problem. Each adds a part to the goal.
    pub(super) fn constraints(&self) -> impl Iterator<Item = (&'a Constraint, Span)> + use<'a> {
        let files = [(self.domain.file, &self.domain.declarations.constraints)].into_iter();
        let files = files.chain(self.problem.map(|it| (it.file, &it.constraints)));
        files.flat_map(|(file, all)| {
            all.iter().map(move |(it, range)| (it, Span::new(file, *range)))
        })
    }

    /// `None` where it turns out that the world cannot be analysed.
    pub(super) fn finish(&mut self, mut world: World) -> Option<World> {
        if let Err((construct, span)) = self.rewrite(&mut world) {
            self.report(super::unsupported(&construct, span));
            return None;
        }
        // Only now do the endings have the constraints in them.
        let tests = self.sources.story.iter().flat_map(|story| &story.tests);
        world.tests = tests.map(|test| world.spell_out(&test.claim)).collect();
        let mut world = self.with_network(world);
        let read = ledger::open(&mut world, &self.problem?.values, self.signature);
        let doubts = self
            .files()
            .flat_map(|(_, notes)| &notes.doubts)
            .filter(|(function, _)| read.contains(function));
        let doubts: Vec<Diagnostic> = doubts
            .map(|it| it.1.clone())
            .unique_by(|it| (it.rule == Rule::Conflict).then_some(it.span))
            .collect();
        self.diagnostics.extend_from_slice(&doubts);
        doubts.is_empty().then_some(world)
    }

    fn rewrite(&self, world: &mut World) -> Result<(), (String, Span)> {
        let at = |range| Span::new(self.domain.file, range);
        if expressions::expand(world, self.domain.declarations.delegatable.as_ref()).is_err() {
            let construct = format!(
                "an `expression` with over {} values (`:delegatable` narrows them)",
                wording::grouped(expressions::MAX_LITERALS)
            );
            return Err((construct, at(self.sources.domain.1.title.focus())));
        }
        if let Some(extra) = self.domain.triggers.get(MAX_TRIGGERS) {
            return Err((
                format!("more than {} `:axiom`s", wording::grouped(MAX_TRIGGERS)),
                at(extra.name),
            ));
        }
        let mut spans = self.domain.triggers.iter().map(|it| at(it.name)).collect_vec();
        let written = world.triggers.clone();
        let order = triggers::sort(world);
        for (constraint, span) in self.constraints() {
            constraint.impose(world);
            spans.resize(world.triggers.len(), span);
        }
        let causes = Causes::new(world);
        let mut all = written.iter().chain(&world.triggers[written.len()..]);
        if let Some(index) = all.position(|it| causes.reads_recursion(it)) {
            let construct = "a recursive derived predicate in an `:axiom` or a constraint";
            return Err((construct.to_owned(), spans[index]));
        }
        let (construct, index) = match order {
            Ok(()) => return Ok(()),
            Err(Disorder::Circle(at)) => ("`:axiom`s that may set each other off in a circle", at),
            Err(Disorder::Race(at)) => ("`:axiom`s of which each may switch another off", at),
            Err(Disorder::Clash(at)) => {
                ("an `:axiom` that may change one fluent in two ways at once", at)
            }
        };
        Err((construct.to_owned(), spans[index]))
    }
}
