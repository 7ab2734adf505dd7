//! Trees to a typed, span-free world.
//!
//! There are two steps. [`lower`] reads one piece of one file (a domain's declarations, an action,
//! a problem) knowing nothing but the domain's [`Signature`], so that an edit to one piece leaves
//! the others as they were. [`link`] puts the pieces together, and settles what no piece can by
//! itself: undeclared names, unused ones, and who the player is.

pub mod amend;
mod cast;
pub mod claims;
mod document;
pub mod drama;
mod edits;
pub mod export;
mod formula;
pub mod ids;
pub mod ledger;
pub mod link;
pub mod lower;
pub mod narrative;
pub mod network;
mod notes;
pub mod numbers;
mod predicate;
mod quantities;
mod signature;
pub mod travel;
pub mod wording;
mod world;

pub use aem_syntax::Name;
pub use cast::{Cast, Ownership, PlayerSource, Side};
pub use document::{Document, DocumentKind, Header, directive};
pub use formula::Formula;
pub use link::requirements::REQUIREMENTS;
pub use notes::{Notes, Occurrence, Role, Symbol, SymbolKind};
pub use predicate::Predicate;
pub use quantities::{Cost, Reward, Strength, Weight};
pub use signature::{Hierarchy, Signature};
pub use world::{
    Action, Atom, Axiom, Effect, Ending, Formalism, Object, ObjectId, Parameter, SchemaId, Term,
    Types, Variable, World,
};
