//! Finishes a world that uses more than classical PDDL.

use aem_diagnostics::{Diagnostic, Rule, Span, wording};
use itertools::Itertools;

use super::Linker;
use crate::World;
use crate::narrative::{Constraint, expressions, triggers};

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
        let mut world = self.with_network(world);
        let read = world.functions_that_matter();
        let doubts = self
            .files()
            .flat_map(|(_, notes)| &notes.doubts)
            .filter(|(function, _)| read.contains(function));
        let doubts: Vec<Diagnostic> = doubts
            .map(|it| it.1.clone())
            .unique_by(|it| (it.rule == Rule::Conflict).then_some(it.span))
            .collect();
        let values = self
            .problem
            .iter()
            .flat_map(|it| &it.values)
            .filter(|(fluent, _)| read.contains(&fluent.predicate));
        world.values = values.map(|(fluent, value)| (fluent.clone(), value.clone())).collect();
        world.keep_assignments_to(&read);
        self.diagnostics.extend_from_slice(&doubts);
        doubts.is_empty().then_some(world)
    }

    fn rewrite(&self, world: &mut World) -> Result<(), (String, Span)> {
        let at = |range| Span::new(self.domain.file, range);
        let recursion = |span| {
            ("a recursive derived predicate in an `:axiom` or a constraint".to_owned(), span)
        };
        if expressions::expand(world, self.domain.declarations.delegatable.as_ref()).is_err() {
            let construct = format!(
                "an `expression` with over {} values (`:delegatable` narrows them)",
                wording::grouped(expressions::MAX_LITERALS)
            );
            return Err((construct, at(self.sources.domain.1.title.focus())));
        }
        if let Some(index) =
            world.triggers.iter().position(|it| triggers::reads_recursion(world, it))
        {
            return Err(recursion(at(self.domain.triggers[index].name)));
        }
        let circle = |index: usize| {
            (
                "`:axiom`s that may set each other off in a circle".to_owned(),
                at(self.domain.triggers[index].name),
            )
        };
        triggers::sort(world).map_err(circle)?;
        for (constraint, span) in self.constraints() {
            let before = world.triggers.len();
            constraint.impose(world);
            if world.triggers[before..].iter().any(|it| triggers::reads_recursion(world, it)) {
                return Err(recursion(span));
            }
        }
        Ok(())
    }
}
