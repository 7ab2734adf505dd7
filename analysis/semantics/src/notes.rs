//! What lowering a piece of a file leaves behind for the linker and the editor.

use aem_diagnostics::{Category, Diagnostic, Rule};
use aem_syntax::{TextRange, TextSize};

use crate::{Name, Term, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SymbolKind {
    Domain,
    Problem,
    Type,
    Predicate,
    Function,
    Action,
    Task,
    Method,
    Object,
    Ending,
    Test,
    PlotPoint,
    Intervention,
    PlayerGoal,
    /// Told from its namesakes by where it is bound.
    Variable(TextSize),
}

impl SymbolKind {
    /// Whether only a story file can declare it.
    pub fn is_of_story(self) -> bool {
        matches!(
            self,
            Self::Ending | Self::Test | Self::PlotPoint | Self::Intervention | Self::PlayerGoal
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declaration,
    Read,
    /// In an effect, in `:init`, at the head of an axiom, or as a method's `:task`.
    Write,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub symbol: Symbol,
    pub role: Role,
    pub range: TextRange,
}

/// An object as an argument. Only the linker knows every object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ObjectUse {
    pub(crate) name: Name,
    pub(crate) range: TextRange,
    /// The predicate, and the types that it declares here, unless it takes anything.
    pub(crate) expected: Option<(Name, Types)>,
    /// Whether a `?` in front would make it a variable that is in scope.
    pub(crate) names_variable: bool,
}

/// A use of a predicate or function that the signature lacks, or has with another arity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct UndeclaredUse {
    pub(crate) symbol: Symbol,
    pub(crate) range: TextRange,
    /// With the arguments.
    pub(crate) whole: TextRange,
    pub(crate) arguments: Vec<Term>,
}

/// A variable, and where it can be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub name: Name,
    pub types: Types,
    pub range: TextRange,
    pub scope: TextRange,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    pub diagnostics: Vec<Diagnostic>,
    pub occurrences: Vec<Occurrence>,
    pub bindings: Vec<Binding>,
    pub(crate) object_uses: Vec<ObjectUse>,
    pub(crate) undeclared: Vec<UndeclaredUse>,
    /// The first use of each feature that has a requirement.
    pub(crate) features: Vec<(&'static str, TextRange)>,
    /// The first use of each construct that the analysis does not model.
    pub(crate) unsupported: Vec<(String, TextRange)>,
    /// Faults, each of which counts only if a condition depends on the function that it names.
    pub(crate) doubts: Vec<(Name, Diagnostic)>,
}

impl Notes {
    pub fn has_fault(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.rule.category() == Category::Fault)
    }

    /// Whether some text could not be read, so that a name may have uses that are not noted.
    pub(crate) fn is_partial(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.rule == Rule::Syntax)
    }

    /// Whether every name in the text is among the occurrences.
    pub fn is_exhaustive(&self) -> bool {
        !self.has_fault() && self.unsupported.is_empty()
    }

    pub fn of_kind(&self, kind: SymbolKind) -> impl Iterator<Item = &Occurrence> {
        self.occurrences.iter().filter(move |occurrence| occurrence.symbol.kind == kind)
    }

    pub fn declarations(&self, kind: SymbolKind) -> impl Iterator<Item = &Occurrence> {
        self.of_kind(kind).filter(|occurrence| occurrence.role == Role::Declaration)
    }

    /// Adds the notes of a piece that starts at `offset`.
    pub(crate) fn absorb(&mut self, piece: &Self, offset: TextSize) {
        fn moved<T: Clone>(into: &mut Vec<T>, from: &[T], shift: impl Fn(&mut T)) {
            let start = into.len();
            into.extend_from_slice(from);
            for item in &mut into[start..] {
                shift(item);
            }
        }
        moved(&mut self.diagnostics, &piece.diagnostics, |it| it.shift(offset));
        moved(&mut self.occurrences, &piece.occurrences, |it| {
            it.range += offset;
            if let SymbolKind::Variable(binder) = &mut it.symbol.kind {
                *binder += offset;
            }
        });
        moved(&mut self.bindings, &piece.bindings, |it| {
            it.range += offset;
            it.scope += offset;
        });
        moved(&mut self.object_uses, &piece.object_uses, |it| it.range += offset);
        moved(&mut self.undeclared, &piece.undeclared, |it| {
            it.range += offset;
            it.whole += offset;
        });
        moved(&mut self.doubts, &piece.doubts, |it| it.1.shift(offset));
        moved(&mut self.features, &piece.features, |it| it.1 += offset);
        moved(&mut self.unsupported, &piece.unsupported, |it| it.1 += offset);
    }
}
